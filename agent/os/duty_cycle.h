#pragma once

#include <algorithm>
#include <chrono>

#include "agent/os/clock.h"

namespace spanprof::agent {

// Keeps a recurring job to a share of one core, by resting in proportion to the CPU time it took.
// For one thread.
class DutyCycle {
 public:
  using Nanos = std::chrono::nanoseconds;

  struct Limits {
    int rest_per_work;
    Nanos longest_rest = std::chrono::hours(1);
    Nanos burst_allowance{};  // this much time without the job pays for several runs in a row
  };

  explicit DutyCycle(const Limits& limits) : limits_(limits) {}

  [[nodiscard]] bool IsDue() const { return std::chrono::steady_clock::now() >= due_; }

  template <typename Job>
  void Run(const Job& job) {
    const uint64_t before = ReadClockNanos(CLOCK_THREAD_CPUTIME_ID);
    job();
    const Nanos work(ReadClockNanos(CLOCK_THREAD_CPUTIME_ID) - before);
    const auto now = std::chrono::steady_clock::now();
    due_ = std::clamp(due_, now - limits_.burst_allowance, now) +
           std::min(limits_.rest_per_work * work, limits_.longest_rest);
  }

  void Postpone(Nanos rest) { due_ = std::chrono::steady_clock::now() + rest; }

 private:
  const Limits limits_;
  std::chrono::steady_clock::time_point due_;
};

}  // namespace spanprof::agent
