#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <vector>

#include "agent/os/scheduler_view.h"
#include "agent/probes/jvm_access.h"
#include "agent/signal/sample_handler.h"
#include "agent/wall/thread_inspector.h"

namespace spanprof::agent {

// Observes a thread that the kernel knows, from outside.
//
// It sends no signal, which would cut a blocking call short. A thread that is off the CPU has a
// stack that holds still, and its CPU clock shows whether it really stayed off during the walk.
// Belongs to the wall sampler's thread.
class KernelProbe {
 public:
  KernelProbe(JvmAccess& access, const JvmFacts& jvm, Kernel& kernel, const SampleTarget& target,
              uint32_t max_depth);

  // See ThreadInspector.
  void BeginRound(bool is_thinned) {
    trusts_jvm_ = is_thinned ? std::nullopt : std::optional(false);
  }
  std::optional<ObservedWait> Observe(const SampledThread& sampled,
                                      std::chrono::nanoseconds cpu_time);
  std::optional<ObservedWait> ObserveBlocked(const SampledThread& sampled,
                                             std::chrono::nanoseconds cpu_time);
  std::vector<ThreadKey> TakeDisplaced(std::chrono::nanoseconds busy_time);

 private:
  // A thread that waited for the CPU on which the sampler runs, which may have preempted it.
  struct Suspect {
    RunningThread running;
    pid_t tid;
    uint64_t time;
    std::chrono::nanoseconds cpu_time;
    std::chrono::nanoseconds time_queued;
  };

  bool TrustsJvm();
  [[nodiscard]] bool IsWithheld(const Walk& walk) const;
  std::optional<Walk> AskJvm(const SampledThread& sampled, const JvmWait& wait);
  Walk WalkFrom(const SampledThread& sampled, const JvmWait& wait,
                const std::optional<FaultSite>& fault);
  bool IsStoppedByJvm(const JvmWait& wait, const Frame& innermost);
  [[nodiscard]] bool IsStalledByZgc(const JvmWait& wait, pid_t tid) const;

  JvmAccess& access_;
  const JvmFacts& jvm_;
  const Monitors& monitors_;
  Kernel& kernel_;
  const SampleTarget& target_;
  const bool waits_for_classes_in_jvm_;
  const bool has_zgc_;
  const bool has_shenandoah_;
  const size_t cpus_;
  SchedulerView scheduler_;
  std::optional<bool> trusts_jvm_ = false;  // for this round
  std::vector<Frame> room_;
  std::vector<Suspect> suspects_;
};

}  // namespace spanprof::agent
