#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstdint>
#include <optional>
#include <vector>

namespace spanprof::agent {

// What the samplers ask the kernel about this process's threads, their CPU clocks and their timers.
// It has no state, so any thread may call it. Tests override it.
class Kernel {
 public:
  using Nanos = std::chrono::nanoseconds;

  virtual ~Kernel() = default;

  virtual std::vector<pid_t> ListThreads();
  // Far quicker. 0 if it is unknown.
  virtual size_t CountThreads();
  virtual bool IsAlive(pid_t tid);

  // Under gVisor they are not: on each tick, the clocks of the threads that run then gain a whole
  // tick. So a thread may have run though its clock stands still, and its clock may well be 0.
  virtual bool CpuClocksAreExact();
  // 0 once the thread has ended.
  virtual Nanos CpuTimeOf(pid_t tid);
  virtual Nanos OwnCpuTime();
  // The kernel adds up all threads for this.
  virtual Nanos ProcessCpuTime();

  // How often the kernel looks at CPU timers.
  virtual Nanos SchedulerTick();
  // How many more timers may be made. Each takes a place in its user's queue of signals
  // (ulimit -i), and with that full, the JVM cannot even wake a thread whose channel is closed.
  virtual int64_t SpareTimers();

  // A periodic timer on one thread's CPU clock that signals that thread.
  struct TimerSetting {
    int signal;
    uintptr_t value;  // arrives in si_value
    Nanos first_expiry;
    Nanos interval;
  };
  using TimerId = int;
  // Fails if the thread has ended or the user's RLIMIT_SIGPENDING is used up.
  virtual std::optional<TimerId> StartTimer(pid_t tid, const TimerSetting& setting);
  virtual void DeleteTimer(TimerId timer);
};

}  // namespace spanprof::agent
