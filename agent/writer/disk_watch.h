#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <thread>

#include "absl/cleanup/cleanup.h"
#include "agent/os/log.h"
#include "agent/os/wakeup.h"

namespace spanprof::agent {

// Logs one warning for each episode of trouble with the disk. A writer that is stuck in a call
// cannot report that itself, so a thread looks on for as long as this lives.
class DiskWatch {
 public:
  // Keeps `stalled` true while a call has been stuck for kDiskTimeout.
  DiskWatch(std::string file, const Log& log, std::atomic<bool>& stalled);
  DiskWatch(const DiskWatch&) = delete;
  DiskWatch& operator=(const DiskWatch&) = delete;
  ~DiskWatch();

  // Returns `use_disk()`. For one thread, and not nested.
  template <typename Function>
  auto During(const Function& use_disk) {
    ++calls_;
    const absl::Cleanup end = [this] {
      ++calls_;
      stalled_ = false;
    };
    return use_disk();
  }

  void Report(std::string_view trouble);
  // An episode ends after a minute without a report.
  [[nodiscard]] bool InTrouble() const {
    return std::chrono::steady_clock::now() < episode_end_.load();
  }

 private:
  void Run();

  const std::string file_;
  const Log& log_;
  std::atomic<bool>& stalled_;
  std::atomic<uint64_t> calls_{0};  // odd during a call
  std::atomic<std::chrono::steady_clock::time_point> episode_end_{};
  std::atomic<bool> stopping_{false};
  Wakeup wakeup_;
  std::thread thread_;
};

}  // namespace spanprof::agent
