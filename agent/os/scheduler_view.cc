#include "agent/os/scheduler_view.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdint>

#include "absl/strings/str_cat.h"

namespace spanprof {
namespace {

// The number that follows this many spaces, or 0.
int64_t NumberAfter(std::string_view text, int spaces) {
  const auto* field =
      std::ranges::find_if(text, [&](char letter) { return letter == ' ' && --spaces == 0; });
  int64_t number = 0;
  if (field != text.end()) std::from_chars(field + 1, text.end(), number);
  return number;
}

}  // namespace

std::optional<int> SchedulerView::CpuWantedBy(pid_t tid) {
  // The name is the second field, and may hold any character. The CPU is the 39th.
  std::string_view stat = Read(stat_, tid, "stat");
  stat.remove_prefix(std::min(stat.rfind(')'), stat.size()));
  if (!stat.starts_with(") R")) return std::nullopt;
  return static_cast<int>(NumberAfter(stat, 39 - 2));
}

std::chrono::nanoseconds SchedulerView::TimeQueued(pid_t tid) {
  return std::chrono::nanoseconds(NumberAfter(Read(schedstat_, tid, "schedstat"), 1));
}

std::string_view SchedulerView::Read(OpenFiles& files, pid_t tid, std::string_view name) {
  OpenFile& file = files[tid % files.size()];
  const auto read = [&] { return pread(file.descriptor.get(), text_.data(), text_.size(), 0); };
  // The file of an ended thread stays unreadable, even if another gets its id.
  ssize_t size = file.tid == tid ? read() : -1;
  if (size <= 0) {
    const std::string path = absl::StrCat("/proc/self/task/", tid, "/", name);
    file = {.tid = tid, .descriptor = FileDescriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC))};
    size = read();
  }
  return {text_.data(), static_cast<size_t>(std::max<ssize_t>(size, 0))};
}

}  // namespace spanprof
