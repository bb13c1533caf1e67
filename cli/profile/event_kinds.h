// Which JFR events are samples of which kind, and what each weighs.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "cli/jfr/metadata.h"
#include "cli/profile/profile.h"

namespace spanprof {

inline constexpr std::string_view kSpanEvent = "profiler.Span";
inline constexpr std::string_view kOpenSpanEvent = "spanprof.OpenSpan";
inline constexpr std::string_view kMethodTraceEvent = "jdk.MethodTrace";
inline constexpr std::string_view kOperationEvent = "spanprof.Operation";
inline constexpr std::string_view kActivationEvent = "spanprof.Activation";
// It is read as an activation with no thread.
inline constexpr std::string_view kOperationNoteEvent = "spanprof.OperationNote";
inline constexpr std::string_view kLinkEvent = "spanprof.Link";
inline constexpr std::string_view kExecutionSampleEvent = "jdk.ExecutionSample";
inline constexpr std::string_view kCpuTimeSampleEvent = "jdk.CPUTimeSample";
inline constexpr std::string_view kWallSampleEvent = "profiler.WallClockSample";
inline constexpr std::string_view kParkEvent = "jdk.ThreadPark";
inline constexpr std::string_view kMonitorEvent = "jdk.JavaMonitorEnter";
inline constexpr std::string_view kLockHolderEvent = "spanprof.LockHolder";
inline constexpr std::string_view kGcPauseEvent = "spanprof.GcPause";
inline constexpr std::string_view kSamplerDelayEvent = "spanprof.SamplerDelay";
inline constexpr std::string_view kJdkGcPauseEvent = "jdk.GCPhasePause";

// In place of an event: all that tells where time went, read into Profile::activity.
inline constexpr std::string_view kAllTime = "[all_time]";

enum class Weighing : uint8_t {
  kCount,     // nothing more is known
  kInterval,  // the sampling interval, times the field if there is one
  kPeriod,    // the field, a timespan; counts as that many intervals
  kDuration,  // the field, a timespan
  kBytes,     // the field
};

struct SampleRule {
  std::string_view kind;
  std::string_view type;
  Weighing weighing;
  std::string_view field = {};
  // Two ranks of one kind measure the same thing twice. Of those in a chunk, the lowest counts.
  int rank = 0;
};

// The kinds that `--event` takes, beside the names of JFR types.
std::span<const std::string_view> SampleKinds();

// The rules for a kind, or for the one type that `event` names, in any letter case and with or
// without its "jdk." prefix.
std::vector<SampleRule> RulesFor(std::string_view event, const jfr::Metadata& metadata);

Unit UnitOf(Weighing weighing);

// Whether an ExecutionSample in this state is of the kind. async-profiler also uses that event for
// wall-clock samples.
bool StateBelongsTo(std::string_view kind, std::string_view state, bool runnable_is_wall);

}  // namespace spanprof
