#include "cli/profile/event_kinds.h"

#include <algorithm>
#include <array>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"

namespace spanprof {
namespace {

using enum Weighing;

constexpr auto kKinds = std::to_array<std::string_view>({"cpu", "wall", "lock", "alloc"});

constexpr auto kRules = std::to_array<SampleRule>({
    {"cpu", kCpuTimeSampleEvent, kPeriod, "samplingPeriod"},
    {"cpu", kExecutionSampleEvent, kInterval, "", 1},
    {"wall", kWallSampleEvent, kInterval, "samples"},
    {"wall", kExecutionSampleEvent, kInterval, "", 1},
    {"lock", kMonitorEvent, kDuration, "duration"},
    {"lock", kParkEvent, kDuration, "duration"},
    {"alloc", "jdk.ObjectAllocationInNewTLAB", kBytes, "tlabSize"},
    {"alloc", "jdk.ObjectAllocationOutsideTLAB", kBytes, "allocationSize"},
    {"alloc", "jdk.ObjectAllocationSample", kBytes, "weight", 1},
});

constexpr auto kAllTimeRules = std::to_array<SampleRule>({
    {kAllTime, kCpuTimeSampleEvent, kPeriod, "samplingPeriod"},
    {kAllTime, kExecutionSampleEvent, kInterval},
    {kAllTime, kWallSampleEvent, kInterval, "samples"},
    {kAllTime, kMonitorEvent, kDuration, "duration"},
    {kAllTime, kParkEvent, kDuration, "duration"},
    {kAllTime, kLockHolderEvent, kCount},
    {kAllTime, kGcPauseEvent, kDuration, "duration"},
    {kAllTime, kJdkGcPauseEvent, kDuration, "duration"},
    {kAllTime, kSamplerDelayEvent, kDuration, "duration"},
});

}  // namespace

std::span<const std::string_view> SampleKinds() { return kKinds; }

std::vector<SampleRule> RulesFor(std::string_view event, const jfr::Metadata& metadata) {
  if (event == kAllTime) return {kAllTimeRules.begin(), kAllTimeRules.end()};
  std::vector<SampleRule> rules;
  for (const SampleRule& rule : kRules) {
    if (absl::EqualsIgnoreCase(rule.kind, event)) rules.push_back(rule);
  }
  if (!rules.empty()) return rules;
  for (const jfr::Type& type : metadata.types()) {
    if (!type.is_event ||
        !(absl::EqualsIgnoreCase(type.name, event) || type.declared_name == event ||
          absl::EqualsIgnoreCase(absl::StripPrefix(type.name, "jdk."), event))) {
      continue;
    }
    SampleRule rule{.kind = "", .type = type.name, .weighing = kCount};
    if (const auto known = std::ranges::find(kRules, type.name, &SampleRule::type);
        known != kRules.end()) {
      rule.weighing = known->weighing;
      rule.field = known->field;
    }
    return {rule};
  }
  return {};
}

Unit UnitOf(Weighing weighing) {
  if (weighing == kCount) return Unit::kNone;
  return weighing == kBytes ? Unit::kBytes : Unit::kNanoseconds;
}

bool StateBelongsTo(std::string_view kind, std::string_view state, bool runnable_is_wall) {
  const bool wall = state == "STATE_SLEEPING" || (runnable_is_wall && state == "STATE_RUNNABLE");
  return wall == (kind == "wall");
}

}  // namespace spanprof
