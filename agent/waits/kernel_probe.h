#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <vector>

#include "agent/os/scheduler_view.h"
#include "agent/signal/sample_handler.h"
#include "agent/waits/sampler_access.h"
#include "agent/waits/sighting.h"

namespace spanprof {

// Looks at a thread that the kernel knows, from outside.
//
// It sends no signal, which would cut a blocking call short. A thread that is off the CPU has a
// stack that holds still, and its CPU clock shows whether it really stayed off during the walk.
// Belongs to the wall sampler's thread.
class KernelProbe {
 public:
  KernelProbe(SamplerAccess& access, const SampleTarget& target, uint32_t max_depth);

  // Nothing if its CPU clock has moved on from `cpu_time`; its timer samples it then.
  std::optional<Sighting> Look(const Subject& subject, std::chrono::nanoseconds cpu_time);

  // On a busy machine, this thread has pushed another off its CPU, which would seem to wait at
  // every tick. Of those that were seen waiting for this CPU since the last call, it gives the ones
  // that did only for that reason. `busy_time` is how long this thread has had the CPU.
  std::vector<ThreadKey> TakeDisplaced(std::chrono::nanoseconds busy_time);

 private:
  struct Suspect {
    RunningThread running;
    pid_t tid;
    uint64_t time;
    std::chrono::nanoseconds cpu_time;
    std::chrono::nanoseconds time_queued;
  };

  Walk WalkFrom(const Subject& subject, const std::optional<FaultSite>& fault);
  bool IsStoppedByJvm(const JvmWait& wait, const Frame& innermost);

  SamplerAccess& access_;
  const SampleTarget& target_;
  const bool waits_for_classes_in_jvm_;
  SchedulerView scheduler_;
  std::vector<Frame> room_;
  std::vector<Suspect> suspects_;
};

}  // namespace spanprof
