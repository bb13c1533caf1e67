#include "agent/os/tasks.h"

#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "common/file.h"

namespace spanprof::agent {

pid_t CurrentTid() { return static_cast<pid_t>(syscall(SYS_gettid)); }

std::string TaskName(pid_t tid) {
  if (tid == CurrentTid()) {
    std::array<char, 17> name{};
    prctl(PR_GET_NAME, name.data());
    return name.data();
  }
  return std::string(
      absl::StripSuffix(ReadKernelFile(absl::StrCat("/proc/self/task/", tid, "/comm")), "\n"));
}

}  // namespace spanprof::agent
