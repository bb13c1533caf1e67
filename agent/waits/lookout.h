#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <vector>

#include "agent/waits/frozen_probe.h"
#include "agent/waits/kernel_probe.h"
#include "agent/waits/lock_finder.h"
#include "agent/waits/look_budget.h"
#include "agent/waits/wait_batches.h"

namespace spanprof {

// Samples the threads that it is told to, and those that hold the locks which they wait for.
// No batch can reach across the start or the end of a span. Belongs to the wall sampler's thread.
class Lookout {
 public:
  Lookout(SamplerAccess& access, const WaitLog& log, const LookBudget& budget, uint32_t max_depth);

  // The calls below lie between these two.
  void BeginRound();
  void EndRound(std::chrono::nanoseconds busy_time);

  void Observe(const Subject& subject, uint32_t stride);
  // A holder is sampled whether or not it is in a span, and may itself be waiting for a lock.
  void ObserveHolder(const Subject& waiter, const Subject& holder, uint64_t time);

  // Whether a virtual thread was found to be waiting still for a lock of java.util.concurrent.
  [[nodiscard]] bool saw_unmounted_lock_wait() const { return saw_unmounted_lock_wait_; }

  KernelProbe& kernel() { return kernel_; }
  FrozenProbe& frozen() { return frozen_; }
  LockFinder& locks() { return locks_; }
  WaitBatches& batches() { return batches_; }

 private:
  struct Look {
    ThreadKey thread;
    uint64_t time;
    bool seen_before;
    std::optional<AwaitedLock> lock;
  };

  // Nothing if it is not waiting, or has been looked at in this round.
  std::optional<Look> Visit(const Subject& subject, uint32_t stride, bool is_holder);
  void FollowHolders(Subject waiter, Look look, bool is_sampled);
  std::optional<Look> LookAtKernelThread(const Subject& subject, WaitBatch& batch);
  std::optional<Look> LookAtUnmounted(const Subject& subject, WaitBatch& batch, bool is_holder);
  std::optional<Sighting> SeeBlindly(const WaitBatch& batch, bool same_span);

  SamplerAccess& access_;
  const WaitLog& log_;
  const SampleTarget& target_;
  const LookBudget& budget_;
  KernelProbe kernel_;
  FrozenProbe frozen_;
  LockFinder locks_;
  WaitBatches batches_;
  uint64_t round_ = 0;
  std::vector<Look> looks_;
  Frame marker_{};
  bool saw_unmounted_lock_wait_ = false;
};

}  // namespace spanprof
