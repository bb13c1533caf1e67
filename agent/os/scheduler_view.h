#pragma once

#include <sys/types.h>

#include <array>
#include <chrono>
#include <optional>
#include <string_view>

#include "common/file.h"

namespace spanprof {

// What the kernel's scheduler says of this process's threads. For one thread.
//
// Opening a file of /proc costs more than reading it, so those of a few threads stay open.
class SchedulerView {
 public:
  static constexpr size_t kOpenThreads = 16;

  // The CPU that the thread runs on, or waits for. Nothing if it waits for something else.
  std::optional<int> CpuWantedBy(pid_t tid);

  // How long it has waited for a CPU in all, up to the last time it got one. 0 if the kernel keeps
  // no such count.
  std::chrono::nanoseconds TimeQueued(pid_t tid);

 private:
  struct OpenFile {
    pid_t tid = 0;
    FileDescriptor descriptor;
  };
  using OpenFiles = std::array<OpenFile, kOpenThreads>;

  // Valid until the next call. Empty once the thread has ended.
  std::string_view Read(OpenFiles& files, pid_t tid, std::string_view name);

  OpenFiles stat_;
  OpenFiles schedstat_;
  std::array<char, 2048> text_{};
};

}  // namespace spanprof
