#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <vector>

#include "agent/os/kernel.h"
#include "agent/waits/wait_events.h"
#include "agent/wall/sampling_budget.h"
#include "agent/wall/thread_inspector.h"
#include "agent/wall/wait_batches.h"

namespace spanprof::agent {

// Samples the threads that it is told to, and those that hold the locks which they wait for.
// No batch can reach across the start or the end of a span. Belongs to the wall sampler's thread.
class WaitSampler {
 public:
  WaitSampler(ThreadInspector& jvm, Kernel& kernel, WaitEvents& events, const WaitLog& log,
              const SamplingBudget& budget, PeerFinder& peers);

  // The calls below lie between these two.
  void BeginRound();
  void EndRound(std::chrono::nanoseconds busy_time);

  // Gives its state if it is waiting.
  std::optional<ThreadState> Observe(const SampledThread& sampled, uint32_t stride);
  // A holder is sampled whether or not it is in a span, and may itself be waiting for a lock.
  void ObserveHolder(const SampledThread& waiter, const SampledThread& holder, uint64_t time);

  // Whether a virtual thread was found to be waiting still for a lock of java.util.concurrent.
  [[nodiscard]] bool saw_unmounted_lock_wait() const { return saw_unmounted_lock_wait_; }

  WaitBatches& batches() { return batches_; }

 private:
  struct Observation {
    ThreadKey thread;
    uint64_t time;
    bool seen_before;
    std::optional<AwaitedLock> lock;
  };

  // Nothing if it is not waiting, or has been visited in this round.
  std::optional<Observation> Visit(const SampledThread& sampled, uint32_t stride, bool is_holder);
  void FollowHolders(SampledThread waiter, Observation observation, bool is_sampled);
  std::optional<Observation> VisitKernelThread(const SampledThread& sampled, WaitBatch& batch);
  std::optional<Observation> VisitUnmounted(const SampledThread& sampled, WaitBatch& batch,
                                            bool is_holder);
  std::optional<ObservedWait> InferAtSafepoint(const WaitBatch& batch, bool same_span);

  ThreadInspector& jvm_;
  Kernel& kernel_;
  WaitEvents& events_;
  const WaitLog& log_;
  const SampleTarget& target_;
  const SamplingBudget& budget_;
  PeerFinder& peers_;
  WaitBatches batches_;
  uint64_t round_ = 0;
  std::vector<Observation> observations_;
  Frame marker_{};
  bool saw_unmounted_lock_wait_ = false;
};

}  // namespace spanprof::agent
