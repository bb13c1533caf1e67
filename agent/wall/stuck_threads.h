#pragma once

#include <chrono>
#include <cstdint>
#include <vector>

#include "agent/wall/wait_sampler.h"

namespace spanprof::agent {

// Reports the Java threads that are in no known span but may hang: those that have not run since
// the recording began, whose spans may be older than it, and those that wait long for a lock.
// It goes round them slowly. An unmounted virtual thread has no CPU clock, so it is among them only
// if it has waited for a lock, with one holder, since the recording began.
// Belongs to the wall sampler's thread.
class StuckThreads {
 public:
  StuckThreads(ThreadInspector& jvm, Kernel& kernel, WaitSampler& sampler, const WaitLog& log,
               std::chrono::nanoseconds interval);

  // These two belong into a round of the WaitSampler.
  void VisitSome();
  // Also reports those that have not been stuck for long. False if the buffers have no room for
  // all, and it should be called again.
  bool VisitAll();

  // Has all that are stuck reported anew.
  void Renew() { ++generation_; }

 private:
  struct Entry {
    ThreadKey thread = 0;
    uint64_t since = 0;
    std::chrono::nanoseconds cpu_time{};
    uintptr_t monitor = 0;
    uint64_t contending_since = 0;
    bool from_the_start = false;
    bool was_without_lock = false;
    bool was_notified = false;
    uint64_t reported_in = 0;  // a generation
  };

  struct UnmountedEntry : Entry {
    std::vector<Frame> stack;
    ThreadKey holder = 0;
  };

  void FindUnmounted();
  bool VisitUnmounted(UnmountedEntry& entry, bool at_any_age);
  bool Add(const SampledThread& sampled, Entry& entry, const ObservedWait& seen,
           const std::optional<AwaitedLock>& lock);
  void Withdraw(const Entry& entry) const;
  bool Visit(size_t index, bool at_any_age);
  bool Report(const SampledThread& sampled, Entry& entry);
  [[nodiscard]] bool IsInSpan(const SampledThread& sampled) const;

  ThreadInspector& jvm_;
  Kernel& kernel_;
  WaitSampler& sampler_;
  const WaitLog& log_;
  const SampleTarget& target_;
  const std::chrono::nanoseconds interval_;
  std::vector<Entry> entries_;  // as in the ThreadTable
  std::optional<std::vector<UnmountedEntry>> unmounted_;
  double owed_visits_ = 0;
  size_t next_ = 0;
  uint64_t generation_ = 1;
};

}  // namespace spanprof::agent
