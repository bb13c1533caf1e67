#pragma once

#include <jni.h>

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "agent/hotspot/continuations.h"
#include "agent/recording/jvm.h"
#include "agent/signal/vm_walker.h"
#include "agent/waits/polling_budget.h"
#include "agent/waits/wait_batch.h"

namespace spanprof {

// Samples the virtual threads that are unmounted inside a span, by reading their frozen frames.
// That asks nothing of the JVM or of the threads. Where it would be dear or not exact enough, it
// turns on the JVM's mount events for a while, and threads report their own waits to WaitEvents.
// A wait that is under way passes from the one to the other.
//
// Belongs to the wall sampler's thread, which it attaches to the JVM when it first has work.
class UnmountedSampler {
 public:
  // Without a walker there is no polling.
  UnmountedSampler(Jvm& jvm, const WaitLog& log, const VmWalker* walker, uint64_t interval,
                   uint32_t max_depth);
  UnmountedSampler(const UnmountedSampler&) = delete;
  UnmountedSampler& operator=(const UnmountedSampler&) = delete;
  ~UnmountedSampler();

  // `mounted` are ids that need no look. `requests` counts those that virtual threads have begun.
  // If the tick is `delayed`, a wait that it is the first to see gets only one of the `intervals`.
  void Tick(uint64_t intervals, bool delayed, std::span<const int64_t> mounted, uint32_t requests);

 private:
  struct Batch : WaitBatch {
    uint64_t boundary = 0;
  };
  struct Census {
    uint64_t polled = 0;
    uint64_t reporting = 0;
  };

  // Visits the threads that are in a span, and neither mounted nor reporting.
  Census ForEachWaiting(std::span<const int64_t> mounted,
                        absl::FunctionRef<void(int64_t, VirtualThreadState&)> visit);
  void Observe(int64_t java_id, VirtualThreadState& state, uint64_t intervals, bool delayed);
  void ObserveBlindly(int64_t java_id, VirtualThreadState& state, uint64_t intervals);
  void Begin(int64_t java_id, Batch& batch, const VirtualThreadState& state, uint64_t now,
             const Walk& walk, std::span<const Frame> stack);
  void Extend(Batch& batch, const VirtualThreadState& state, uint64_t now,
              uint64_t intervals) const;
  std::optional<Walk> Look(jobject thread, std::vector<Frame>& room);
  void ChooseWay(const Census& census, uint32_t requests);
  void HandOver() const;
  bool Attach();

  Jvm& jvm_;
  OpenSpans& open_spans_;
  const Clock& clock_;
  const WaitLog& log_;
  const VmWalker* walker_;
  const uint64_t interval_;

  JNIEnv* env_ = nullptr;
  uint64_t next_attach_ = 0;
  std::optional<Continuations> continuations_;
  std::vector<AddressRange> chunks_;
  std::vector<Frame> room_;
  std::vector<Frame> second_room_;
  absl::flat_hash_map<int64_t, Batch> batches_;
  uint64_t tick_ = 0;

  PollingBudget budget_;
  uint32_t requests_ = 0;
  bool sees_lock_wait_ = false;  // at this tick
  uint64_t events_until_ = 0;
};

}  // namespace spanprof
