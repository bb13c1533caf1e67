// The part of ProfileBuilder that fills in Profile::activity.
#include <algorithm>
#include <iterator>
#include <tuple>

#include "cli/profile/profile_builder.h"
#include "cli/profile/sample_weights.h"
#include "common/lock_classes.h"

namespace spanprof {
namespace {

Seen SeenInState(std::string_view state) {
  if (state == "STATE_SLEEPING") return Seen::kSleeping;
  if (state == "STATE_BLOCKED") return Seen::kBlocked;
  if (state == "STATE_STOPPED") return Seen::kStopped;
  if (state == "STATE_PAGE_FAULT") return Seen::kPageFault;
  return state == "STATE_WAITING_FOR_CPU" ? Seen::kWaitingForCpu : Seen::kRunning;
}

Seen SeenIn(std::string_view type, uint64_t qualifier, const ThreadStates& states,
            StackResolver& stacks) {
  if (type == kMonitorEvent) return Seen::kLockWait;
  if (type == kParkEvent)
    return IsLockClass(stacks.ClassName(qualifier)) ? Seen::kLockWait : Seen::kPark;
  const bool by_wall_clock = type == kWallSampleEvent ||
                             (type == kExecutionSampleEvent && states.BelongsTo("wall", qualifier));
  return by_wall_clock ? SeenInState(states.Name(qualifier)) : Seen::kOnCpu;
}

std::vector<Interval> Unite(std::vector<Interval> intervals) {
  std::ranges::sort(intervals, {}, &Interval::start);
  std::vector<Interval> united;
  for (const Interval& interval : intervals) {
    if (united.empty() || interval.start > united.back().end) united.push_back(interval);
    united.back().end = std::max(united.back().end, interval.end);
  }
  return united;
}

// The take that the chunk goes on with, or begins.
size_t TakeOf(const jfr::Chunk& chunk, size_t process, Activity& activity) {
  constexpr int64_t kLongestBreak = 100'000'000;
  const int64_t start = chunk.header.start_nanos;
  const auto [last, is_first] = activity.last_takes.try_emplace({process, chunk.source.get()});
  if (is_first || start - activity.takes[last->second].end > kLongestBreak) {
    last->second = activity.takes.size();
    activity.takes.push_back({start, start});
  }
  activity.takes[last->second].end = std::min(start + chunk.header.duration_nanos, jfr::kMaxNanos);
  return last->second;
}

// Leaves the last report of each that was never withdrawn. The agent would have said if it had
// ended, so it lasts as long as its take: also if that was cut short by a kill.
void KeepUnended(std::vector<Standstill>& reports, std::span<const Interval> takes) {
  const auto key = [](const Standstill& one) { return std::pair(one.thread, one.start_ticks); };
  std::ranges::sort(reports, {}, [&](const Standstill& one) {
    return std::tuple(key(one), !one.ended, -one.time.end, ~one.take);
  });
  reports.erase(std::ranges::unique(reports, {}, key).begin(), reports.end());
  std::erase_if(reports, [](const Standstill& one) { return one.ended || one.thread == 0; });
  for (Standstill& one : reports) one.time.end = std::max(one.time.end, takes[one.take].end);
}

}  // namespace

void ProfileBuilder::AddActivity(Context& context, const std::vector<SampleGroup>& groups,
                                 const ChunkNotes& notes) {
  Activity& activity = activity_;
  activity.cpu_interval = std::max(activity.cpu_interval, notes.cpu_interval);
  activity.wall_interval = std::max(activity.wall_interval, notes.wall_interval);
  const size_t take = TakeOf(*notes.chunk, context.process, activity);
  const auto resolve = [&](const RawStandstill& raw) -> Standstill {
    const int64_t start = context.clock.ToNanos(raw.ticks);
    return {.time = {start, std::max(start, context.clock.ToNanos(raw.ticks + raw.duration))},
            .start_ticks = raw.ticks,
            .take = take,
            .thread = context.threads->Find(raw.thread),
            .stack = context.stacks.StackOf(raw.stack),
            .seen = SeenInState(raw.state),
            .handed_off = raw.handed_off,
            .ended = raw.ended};
  };
  std::ranges::transform(notes.open_spans, std::back_inserter(activity.open_spans), resolve);
  std::ranges::transform(notes.stuck_threads, std::back_inserter(activity.stuck_threads), resolve);
  bool has_cpu_periods = false;
  for (const SampleGroup& group : groups) {
    const std::string_view type = group.rule.type;
    has_cpu_periods |= type == kCpuTimeSampleEvent && !group.samples.empty();
    if (type == kLockHolderEvent || type == kMonitorEvent) {
      for (const RawSample& raw : group.samples) {
        if (const ThreadId holder = context.threads->Find(raw.qualifier)) {
          activity.holdings.push_back(
              {context.clock.ToNanos(raw.ticks), context.threads->Find(raw.thread), holder});
        }
      }
    }
    const auto add_intervals = [&](std::map<size_t, std::vector<Interval>>& by_process) {
      const Scale scale(group, notes, context.clock);
      for (const RawSample& raw : group.samples) {
        const int64_t start = context.clock.ToNanos(raw.ticks);
        by_process[context.process].push_back(
            {start, std::min(start + scale.Weigh(raw).value, jfr::kMaxNanos)});
      }
    };
    if (type == kGcPauseEvent || type == kJdkGcPauseEvent) {
      activity.records_gc |= type == kGcPauseEvent || !group.samples.empty();
      add_intervals(activity.gc_pauses_by_process);
    } else if (type == kSamplerDelayEvent) {
      // Only our agent declares it, and only our agent's wall sampler tells such waits apart.
      activity.records_cpu_waits |= notes.wall_interval != 0;
      add_intervals(activity.sampler_delays_by_process);
    } else if (type != kLockHolderEvent && (type != kExecutionSampleEvent || !has_cpu_periods)) {
      AddObservations(context, group, notes);
    }
  }
}

void ProfileBuilder::AddObservations(Context& context, const SampleGroup& group,
                                     const ChunkNotes& notes) {
  // Bounds what a damaged file can add up to.
  constexpr int64_t kHeaviest = 86'400'000'000'000;
  const Scale scale(group, notes, context.clock);
  const ThreadStates states(group, notes, context.constants);
  const bool exact = group.rule.weighing == Weighing::kDuration;
  // A thinned sample stands for many intervals, and yet has no extent.
  const bool has_extent = group.fields.field(SampleGroup::kExtent) != nullptr;
  absl::flat_hash_map<uint64_t, Seen> seen_by_qualifier;
  for (const RawSample& raw : group.samples) {
    const auto [entry, added] = seen_by_qualifier.try_emplace(raw.qualifier);
    if (added) entry->second = SeenIn(group.rule.type, raw.qualifier, states, context.stacks);
    const Seen seen = entry->second;
    Weight weight = scale.Weigh(raw);
    if (group.rule.type == kExecutionSampleEvent && seen != Seen::kOnCpu)
      weight.value = notes.wall_interval;
    weight = {.count = std::max<int64_t>(weight.count, 1),
              .value = std::min(weight.value, kHeaviest)};
    if (weight.value == 0) continue;
    int64_t length = exact ? weight.value : weight.value - (weight.value / weight.count);
    if (weight.count > 1 && has_extent) {
      length = jfr::ClampNanos(static_cast<double>(raw.extent) * context.clock.nanos_per_tick);
    }
    const int64_t start = context.clock.ToNanos(raw.ticks);
    activity_.observations.push_back({.start = start,
                                      .end = std::min(start + length, jfr::kMaxNanos),
                                      .weight = weight.value,
                                      .samples = exact ? 0 : static_cast<uint32_t>(weight.count),
                                      .thread = context.threads->Find(raw.thread),
                                      .stack = context.stacks.StackOf(raw.stack),
                                      .seen = seen});
  }
}

void ProfileBuilder::FinishActivity() {
  Activity& activity = activity_;
  std::ranges::sort(activity.observations, {}, [](const Observation& one) {
    return std::tuple(one.thread, one.start, one.seen, one.stack);
  });
  std::ranges::sort(activity.holdings, {}, [](const LockHolding& holding) {
    return std::tuple(holding.waiter, holding.time, holding.holder);
  });
  KeepUnended(activity.open_spans, activity.takes);
  KeepUnended(activity.stuck_threads, activity.takes);
  for (auto& [process, delays] : activity.sampler_delays_by_process)
    delays = Unite(std::move(delays));
  // The JDK's recorder and our agent may both have seen a pause.
  for (auto& [process, pauses] : activity.gc_pauses_by_process) pauses = Unite(std::move(pauses));
  for (const auto& [process, pauses] : activity.gc_pauses_by_process)
    activity.gc_pauses.insert(activity.gc_pauses.end(), pauses.begin(), pauses.end());
  activity.gc_pauses = Unite(std::move(activity.gc_pauses));
}

}  // namespace spanprof
