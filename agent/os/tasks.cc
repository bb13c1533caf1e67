#include "agent/os/tasks.h"

#include <dirent.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <memory>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "common/file.h"

namespace spanprof {

pid_t CurrentTid() { return static_cast<pid_t>(syscall(SYS_gettid)); }

std::vector<pid_t> ListTids() {
  std::vector<pid_t> tids;
  const std::unique_ptr<DIR, int (*)(DIR*)> tasks(opendir("/proc/self/task"), closedir);
  if (tasks == nullptr) return tids;
  while (const dirent* entry = readdir(tasks.get())) {
    if (pid_t tid = 0; absl::SimpleAtoi(entry->d_name, &tid)) tids.push_back(tid);
  }
  return tids;
}

size_t CountTasks() {
  // A folder has a link for each of its folders, besides its own two.
  struct stat status;
  return stat("/proc/self/task", &status) == 0 && status.st_nlink > 2 ? status.st_nlink - 2 : 0;
}

bool IsTaskAlive(pid_t tid) { return syscall(SYS_tgkill, getpid(), tid, 0) == 0 || errno != ESRCH; }

std::string TaskName(pid_t tid) {
  if (tid == CurrentTid()) {
    std::array<char, 17> name{};
    prctl(PR_GET_NAME, name.data());
    return name.data();
  }
  return std::string(
      absl::StripSuffix(ReadKernelFile(absl::StrCat("/proc/self/task/", tid, "/comm")), "\n"));
}

}  // namespace spanprof
