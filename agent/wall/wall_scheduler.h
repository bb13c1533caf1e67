#pragma once

#include <chrono>
#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "agent/options/options.h"
#include "agent/wall/bystanders.h"
#include "agent/wall/calm_watch.h"
#include "agent/wall/carrier_watch.h"
#include "agent/wall/event_budget.h"
#include "agent/wall/peer_finder.h"
#include "agent/wall/sampling_budget.h"
#include "agent/wall/stuck_threads.h"
#include "agent/wall/unmounted_bystanders.h"
#include "agent/wall/wait_sampler.h"

namespace spanprof::agent {

// What the wall sampler does at each tick: it counts the watched threads, and samples as many of
// them as its budget allows. Then it looks at the others. Belongs to that thread.
class WallScheduler {
 public:
  WallScheduler(ThreadInspector& jvm, Kernel& kernel, WaitEvents& events, const WaitLog& log,
                const Options& options);

  // `missed` ticks did not take place before this one, in which time this thread was `held_up` by
  // the JVM or for lack of a CPU.
  void Tick(uint64_t missed, bool held_up);

  void RenewReports() {
    stuck_.Renew();
    bystanders_.RestartFlush();
  }
  // False if it should be called again.
  bool Flush();
  void Finish() { sampler_.batches().Flush(); }

 private:
  using Time = std::chrono::nanoseconds;  // since the clock began

  struct Candidate {
    const ThreadRecord* record;  // null if it is unmounted
    ThreadKey thread;
    uint64_t phase;
    uint32_t period;
    uint8_t age_class;
  };

  struct Look {
    std::chrono::nanoseconds length;
    uint8_t age_class;
  };

  void MeasureLoad(Time now);
  bool HasApplicationRun(uint64_t intervals);
  void GatherKernelThreads(uint32_t parts);
  void GatherUnmounted(uint32_t least_stride);
  void Gather(const ThreadRecord* record, ThreadKey thread, uint64_t start, uint32_t period);
  void Visit(const Candidate& candidate, uint32_t stride);
  void LookAtOthers();
  void SwitchMountEvents(Time now, uint64_t intervals);

  ThreadInspector& jvm_;
  Kernel& kernel_;
  WaitEvents& events_;
  const SampleTarget& target_;
  const std::chrono::nanoseconds interval_;
  const std::chrono::nanoseconds cpu_interval_;
  const uint64_t ticks_in_interval_;
  SamplingBudget budget_;
  PeerFinder peers_;
  WaitSampler sampler_;
  StuckThreads stuck_;
  Bystanders bystanders_;
  UnmountedBystanders unmounted_bystanders_;
  CarrierWatch carrier_watch_;
  CalmWatch calm_;

  std::chrono::nanoseconds own_cpu_time_{};
  uint64_t load_intervals_;
  Time load_measured_{};
  double load_ = 0;  // of Java threads, in cores
  uint64_t java_cpu_samples_ = 0;

  // What the events of a mount and its unmount cost.
  EventBudget mount_budget_{std::chrono::microseconds(2)};
  Time mount_events_until_{};

  absl::flat_hash_set<const ThreadRecord*> carriers_;

  // These last for one tick.
  uint64_t now_ = 0;
  bool has_unpolled_ = false;
  bool has_long_wait_ = false;
  std::vector<Candidate> candidates_;
  std::vector<Look> looks_;
  std::vector<int64_t> mounted_;
  std::vector<SampledThread> carried_;
};

}  // namespace spanprof::agent
