// Where threads were found to be.
#pragma once

#include "events/event.h"

namespace spanprof::events {

struct ExecutionSample {
  static constexpr Type kType = {.id = 100,
                                 .name = "jdk.ExecutionSample",
                                 .label = "Method Profiling Sample",
                                 .description = "One interval of a thread's CPU time",
                                 .category = {"Java Virtual Machine", "Profiling"}};

  uint64_t start = 0;
  ThreadRef thread = {};
  StackRef stack = {};
  ThreadState state = {};

  constexpr void Fields(auto&& field) {
    field(start, kStartTime);
    field(thread, kSampledThread);
    field(stack, kStackTrace);
    field(state, kState);
  }
};
REGISTER_EVENT(ExecutionSample);

// The JDK marks this and the next experimental, which would hide them in JMC.
struct CpuTimeSample {
  static constexpr Type kType = {.id = 101,
                                 .name = "jdk.CPUTimeSample",
                                 .label = "CPU Time Sample",
                                 .description = "A thread's CPU time since its previous sample",
                                 .category = {"Java Virtual Machine", "Profiling"}};

  uint64_t start = 0;
  StackRef stack = {};
  ThreadRef thread = {};
  bool failed = false;
  uint64_t period = 0;
  bool biased = false;

  constexpr void Fields(auto&& field) {
    field(start, kStartTime);
    field(stack, kStackTrace);
    field(thread, kEventThread);
    field(failed, Field{"failed", "Failed"});
    field(period, Field{"samplingPeriod", "CPU Time Sampling Period", Content::kUnsignedTicks});
    field(biased, Field{"biased", "Biased"});
  }
};
REGISTER_EVENT(CpuTimeSample);

struct CpuTimeSamplesLost {
  static constexpr Type kType = {.id = 102,
                                 .name = "jdk.CPUTimeSamplesLost",
                                 .label = "CPU Time Samples Lost",
                                 .category = {"Java Virtual Machine", "Profiling"}};

  uint64_t start = 0;
  uint32_t count = 0;
  ThreadRef thread = {};

  constexpr void Fields(auto&& field) {
    field(start, kStartTime);
    field(count, Field{"lostSamples", "Lost Samples"});
    field(thread, kEventThread);
  }
};
REGISTER_EVENT(CpuTimeSamplesLost);

struct WallClockSample {
  static constexpr Type kType = {
      .id = 112,
      .name = "profiler.WallClockSample",
      .label = "Wall Clock Sample",
      .description = "Intervals of elapsed time that a thread spent in one place"};

  uint64_t start = 0;
  ThreadRef thread = {};
  StackRef stack = {};
  ThreadState state = {};
  uint32_t samples = 0;
  uint64_t time_span = 0;  // from the first of them to the last

  constexpr void Fields(auto&& field) {
    field(start, kStartTime);
    field(thread, kSampledThread);
    field(stack, kStackTrace);
    field(state, kState);
    field(samples, Field{"samples", "Samples", Content::kUnsigned});
    field(time_span, Field{"timeSpan", "Time Span", Content::kTicks});
  }
};
REGISTER_EVENT(WallClockSample);

}  // namespace spanprof::events
