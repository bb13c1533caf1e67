// A clock that moves only when told to, and a kernel whose threads and timers are made up.
#pragma once

#include <atomic>
#include <chrono>
#include <map>
#include <mutex>
#include <vector>

#include "agent/os/clock.h"
#include "agent/os/kernel.h"

namespace spanprof::agent {

class FakeTime {
 public:
  static Clock NewClock() {
    now_ = 1'000'000'000;
    return Clock([] {
      ++reads;
      return now_.load();
    });
  }
  static void Advance(std::chrono::nanoseconds time) { now_ += time.count(); }

  static inline std::atomic<uint64_t> reads;

 private:
  static inline std::atomic<uint64_t> now_;
};

// For any thread.
class FakeKernel final : public Kernel {
 public:
  struct Timer {
    pid_t tid;
    TimerSetting setting;
  };

  // Creates the thread if need be.
  void Run(pid_t tid, Nanos cpu_time) {
    const std::scoped_lock lock(mutex_);
    cpu_times_[tid] += cpu_time;
  }
  void End(pid_t tid) {
    const std::scoped_lock lock(mutex_);
    cpu_times_.erase(tid);
  }
  std::vector<Timer> timers() {
    const std::scoped_lock lock(mutex_);
    std::vector<Timer> all;
    for (const auto& [id, timer] : timers_) all.push_back(timer);
    return all;
  }

  std::vector<pid_t> ListThreads() override {
    const std::scoped_lock lock(mutex_);
    std::vector<pid_t> tids;
    for (const auto& [tid, time] : cpu_times_) tids.push_back(tid);
    return tids;
  }
  size_t CountThreads() override { return ListThreads().size(); }
  bool IsAlive(pid_t tid) override {
    const std::scoped_lock lock(mutex_);
    return cpu_times_.contains(tid);
  }
  bool CpuClocksAreExact() override { return has_exact_clocks; }
  Nanos CpuTimeOf(pid_t tid) override {
    const std::scoped_lock lock(mutex_);
    return cpu_times_.contains(tid) ? cpu_times_[tid] : Nanos(0);
  }
  Nanos OwnCpuTime() override { return Nanos(own_cpu_nanos); }
  Nanos ProcessCpuTime() override { return OwnCpuTime(); }
  Nanos SchedulerTick() override { return std::chrono::milliseconds(4); }
  int64_t SpareTimers() override { return timer_limit - std::ssize(timers()); }
  std::optional<TimerId> StartTimer(pid_t tid, const TimerSetting& setting) override {
    const std::scoped_lock lock(mutex_);
    if (!cpu_times_.contains(tid)) return std::nullopt;
    timers_[++last_timer_] = {tid, setting};
    return last_timer_;
  }
  void DeleteTimer(TimerId timer) override {
    const std::scoped_lock lock(mutex_);
    if (timers_.erase(timer) == 0) ++bad_deletions;
  }

  std::atomic<int64_t> own_cpu_nanos = 0;
  std::atomic<int64_t> timer_limit = 1000;
  std::atomic<int> bad_deletions = 0;
  std::atomic<bool> has_exact_clocks = true;

 private:
  std::mutex mutex_;
  std::map<pid_t, Nanos> cpu_times_;
  std::map<TimerId, Timer> timers_;
  TimerId last_timer_ = 0;
};

}  // namespace spanprof::agent
