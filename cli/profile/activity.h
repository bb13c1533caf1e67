// The events that tell where threads' time went, as they were recorded. Several may cover the same
// time.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "cli/profile/span_store.h"
#include "cli/profile/stacks.h"

namespace spanprof {

struct Interval {
  int64_t start;
  int64_t end;
};

enum class Seen : uint8_t {
  kOnCpu,
  // By a wall-clock sample.
  kRunning,
  kSleeping,
  kBlocked,
  kWaitingForCpu,
  kStopped,
  kPageFault,
  // Timed exactly.
  kLockWait,
  kPark,
};

struct Observation {
  int64_t start;
  int64_t end;
  int64_t weight;
  uint32_t samples;  // 0 if timed exactly
  ThreadId thread;
  StackId stack;
  Seen seen;
};

// From `time` on, `waiter` waited for a lock of `holder`.
struct LockHolding {
  int64_t time;
  ThreadId waiter;
  ThreadId holder;
};

struct Activity {
  std::vector<Observation> observations;  // by thread, then by start
  std::vector<LockHolding> holdings;      // by waiter, then by time
  std::vector<Interval> gc_pauses;        // of all JVMs; in order, and never overlapping
  std::map<size_t, std::vector<Interval>> gc_pauses_by_process;  // each like that
  std::map<size_t, std::vector<Interval>> sampler_delays_by_process;
  // The longest in the recording; 0 if there is no such sampling.
  int64_t cpu_interval = 0;
  int64_t wall_interval = 0;
  bool records_gc = false;
  bool records_cpu_waits = false;
};

}  // namespace spanprof
