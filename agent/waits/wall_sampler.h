#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "agent/hotspot/monitors.h"
#include "agent/os/scheduler_view.h"
#include "agent/os/wakeup.h"
#include "agent/recording/jvm.h"
#include "agent/signal/vm_walker.h"
#include "agent/waits/unmounted_sampler.h"
#include "agent/waits/wait_batch.h"
#include "agent/waits/wait_log.h"

namespace spanprof {

// Samples the watched threads that are off the CPU, from a thread of its own, while it lives.
//
// It sends no signal, which would cut a blocking call short. A thread that is off the CPU has a
// stack that holds still, and its CPU clock shows whether it really stayed off during the walk.
// For as long as that clock stands, further ticks only add to the same batch; so no batch can reach
// across the start or the end of a span.
class WallSampler {
 public:
  WallSampler(Jvm& jvm, const WaitLog& log, const VmWalker* own_walker,
              std::chrono::nanoseconds interval, uint32_t max_depth);
  WallSampler(const WallSampler&) = delete;
  WallSampler& operator=(const WallSampler&) = delete;
  ~WallSampler();

 private:
  struct Batch : WaitBatch {
    RunningThread running;
    std::chrono::nanoseconds cpu_time{};
    uint64_t walk_time = 0;
    ThreadKey holder = 0;
  };

  void Run();
  void NoteDelay(std::chrono::nanoseconds delay) const;
  void Tick(uint64_t intervals);
  [[nodiscard]] RunningThread RunningOn(const ThreadRecord& thread) const;
  void Observe(const ThreadRecord& thread, const RunningThread& running, uint64_t intervals);
  bool Begin(const ThreadRecord& thread, Batch& batch);
  [[nodiscard]] const ThreadRecord* FindHolder(const ThreadRecord& waiter, const Batch& batch);
  void ObserveHolders(uint64_t intervals);
  void DropDisplaced(std::chrono::nanoseconds tick_time);

  const WaitLog& log_;
  const SampleTarget& target_;
  const Monitors& monitors_;
  const std::chrono::nanoseconds interval_;

  std::optional<UnmountedSampler> unmounted_;
  SchedulerView scheduler_;
  std::vector<Frame> room_;
  absl::flat_hash_map<const ThreadRecord*, Batch> batches_;
  uint64_t tick_ = 0;
  pid_t tid_ = 0;
  bool held_up_ = false;  // by the JVM, during the last tick
  bool delayed_ = false;  // for lack of a CPU, since then
  // These last for one tick.
  ProbedMemory memory_;
  std::vector<int64_t> mounted_;
  std::vector<const ThreadRecord*> lock_waiters_;
  // Those that wait for this thread's CPU, each with its TimeQueued().
  std::vector<std::pair<const ThreadRecord*, std::chrono::nanoseconds>> maybe_displaced_;
  absl::flat_hash_map<uintptr_t, const ThreadRecord*> holders_;  // by monitor or Java id

  std::atomic<bool> stopping_{false};
  Wakeup wakeup_;
  std::thread thread_;
};

}  // namespace spanprof
