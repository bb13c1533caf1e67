#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <ctime>

namespace spanprof::agent {

// Lets any number of threads wake one sleeper. A wake-up that comes before the sleep is kept.
class Wakeup {
 public:
  // Never waits. Safe in a signal handler, apart from errno.
  void Notify() {
    if (notified_.load(std::memory_order_relaxed) == 0 && notified_.exchange(1) == 0) {
      syscall(SYS_futex, &notified_, FUTEX_WAKE_PRIVATE, 1);
    }
  }

  // May return early.
  void Wait(std::chrono::nanoseconds limit) {
    const timespec timeout{.tv_sec = limit.count() / 1'000'000'000,
                           .tv_nsec = limit.count() % 1'000'000'000};
    syscall(SYS_futex, &notified_, FUTEX_WAIT_PRIVATE, 0, &timeout);
    notified_.store(0);
  }

 private:
  std::atomic<uint32_t> notified_{0};
};

}  // namespace spanprof::agent
