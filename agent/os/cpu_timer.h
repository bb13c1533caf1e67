#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <optional>
#include <utility>

namespace spanprof {

// Under gVisor they are not: on each tick, the clocks of the threads that run then gain a whole
// tick. So a thread may have run though its clock stands still, and its clock may well be 0.
bool CpuClocksAreExact();

// How often the kernel looks at CPU timers.
std::chrono::nanoseconds SchedulerTick();

// The CPU time that a thread has used; 0 once it has ended.
std::chrono::nanoseconds CpuTimeOf(pid_t tid);

// How many more timers may be made. Each takes a place in its user's queue of signals (ulimit -i),
// and with that full, the JVM cannot even wake a thread whose channel is being closed.
int64_t SpareTimers();

// A periodic timer on one thread's CPU clock that signals that thread.
class CpuTimer {
 public:
  struct Setting {
    int signal;
    uintptr_t value;  // arrives in si_value
    std::chrono::nanoseconds first_expiry;
    std::chrono::nanoseconds interval;
  };

  // Fails if the thread has ended or the user's RLIMIT_SIGPENDING is used up.
  static std::optional<CpuTimer> Start(pid_t tid, const Setting& setting);

  CpuTimer(CpuTimer&& other) noexcept : id_(std::exchange(other.id_, kNone)) {}
  CpuTimer& operator=(CpuTimer&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~CpuTimer();

 private:
  static constexpr int kNone = -1;
  explicit CpuTimer(int id) : id_(id) {}

  int id_;
};

}  // namespace spanprof
