#include "cli/timeline/stops.h"

#include <algorithm>
#include <span>
#include <utility>

#include "cli/profile/parallel.h"
#include "cli/profile/safepoint_facts.h"
#include "cli/timeline/frame_roles.h"

namespace spanprof {
namespace {

// By process, in order. Only within the sampler's delays, since there may be millions of spans.
std::map<size_t, std::vector<int64_t>> TimesSeenRunning(const ActivityProfile& profile) {
  const auto& delays = profile.activity.sampler_delays_by_process;
  std::map<size_t, std::vector<int64_t>> times;
  if (delays.empty()) return times;
  PerWorker<std::vector<std::pair<size_t, int64_t>>> seen;
  const auto note = [&](size_t worker, ThreadId thread, int64_t time) {
    const auto found = delays.find(profile.threads.ProcessOf(thread));
    if (thread == 0 || found == delays.end()) return;
    const auto delay = std::ranges::upper_bound(found->second, time, {}, &Interval::end);
    if (delay != found->second.end() && delay->start < time)
      seen[worker].emplace_back(found->first, time);
  };
  for (const Observation& one : profile.activity.observations) {
    if (one.seen == ObservedState::kOnCpu || one.seen == ObservedState::kRunning)
      note(0, one.thread, one.start);
  }
  ReadProgress progress;
  profile.spans->ForEach(progress, [&](size_t worker, std::span<const Span> spans) {
    for (const Span& span : spans) note(worker, span.thread, span.end);
  });
  for (const auto& [process, time] : std::move(seen).Concatenate()) times[process].push_back(time);
  for (auto& [process, of_process] : times) std::ranges::sort(of_process);
  return times;
}

Interval LongestGap(Interval within, std::span<const int64_t> times) {
  Interval longest{within.start, within.start};
  for (auto next = std::ranges::upper_bound(times, within.start);; within.start = *next++) {
    const int64_t end = next == times.end() ? within.end : std::min(*next, within.end);
    if (end - within.start > longest.end - longest.start) longest = {within.start, end};
    if (end == within.end) return longest;
  }
}

// Adds what of `added`, which are in order, lies outside `stops` and lasts at least `shortest`.
void AddOutsideStops(std::span<const Stop> added, int64_t shortest, std::vector<Stop>& stops) {
  std::vector<Stop> parts;
  for (const Stop& one : added) {
    int64_t from = one.time.start;
    const auto add_until = [&](int64_t to) {
      if (to - from < shortest) return;
      Stop& part = parts.emplace_back(Stop{{from, to}, one.kind});
      if (one.kind == Stop::Kind::kSafepoint) part.whole = one.time;
    };
    auto other =
        std::ranges::upper_bound(stops, from, {}, [](const Stop& stop) { return stop.time.end; });
    for (; other != stops.end() && other->time.start < one.time.end; from = other++->time.end)
      add_until(other->time.start);
    add_until(one.time.end);
  }
  stops.insert(stops.end(), parts.begin(), parts.end());
  std::ranges::sort(stops, {}, [](const Stop& stop) { return stop.time.start; });
}

// Of a storm of short ones, only some are recorded. Those are left to the wall-clock samples, which
// stand for the others too.
std::vector<Stop> TimedSafepoints(const JvmStopFacts& jvm, int64_t wall_interval) {
  std::vector<Stop> timed;
  for (const Safepoint& one : jvm.safepoints) {
    if (one.time.end - one.time.start >= wall_interval || (one.exact && !one.in_storm))
      timed.push_back({one.time, Stop::Kind::kSafepoint});
  }
  return timed;
}

}  // namespace

// A late sampler may be the only thread that went without a CPU. CPU samples and the ends of spans
// do not depend on it, so the process was frozen only where they are missing too.
std::map<size_t, std::vector<Stop>> FindStops(const ActivityProfile& profile) {
  constexpr int64_t kShortestFreeze = 20'000'000;
  constexpr int64_t kShortestSafepoint = 1'000'000;
  const Activity& activity = profile.activity;
  // How much CPU time a thread can have without being seen to run.
  const int64_t unseen =
      activity.cpu_interval != 0 ? activity.cpu_interval : activity.wall_interval;
  std::map<size_t, std::vector<Stop>> stops;
  for (const auto& [process, pauses] : activity.gc_pauses_by_process) {
    for (const Interval& pause : pauses) stops[process].push_back({pause, Stop::Kind::kGcPause});
  }
  std::map<size_t, std::vector<int64_t>> running = TimesSeenRunning(profile);
  for (const auto& [process, delays] : activity.sampler_delays_by_process) {
    std::vector<Stop> freezes;
    for (const Interval& delay : delays) {
      const Interval gap = LongestGap(delay, running[process]);
      if (gap.end - gap.start >= std::max(kShortestFreeze, 2 * unseen))
        freezes.push_back({gap, Stop::Kind::kFreeze});
    }
    AddOutsideStops(freezes, 1, stops[process]);
  }
  for (const auto& [process, jvm] : profile.safepoints->by_process)
    AddOutsideStops(TimedSafepoints(jvm, activity.wall_interval), kShortestSafepoint,
                    stops[process]);
  return stops;
}

bool AwaitsHeldOffGc(const Observation& samples, bool is_unknown_wait,
                     const ActivityProfile& profile) {
  const auto jvm = profile.safepoints->by_process.find(profile.threads.ProcessOf(samples.thread));
  if (samples.samples == 0 || jvm == profile.safepoints->by_process.end()) return false;
  // The agent looks for the holders just before it samples, and the thread wakes after the pause.
  const int64_t interval = profile.activity.wall_interval;
  const std::span<const PostponedGc> near =
      FactsWithin(jvm->second.postponed, {samples.start - interval, samples.end});
  if (near.empty()) return false;
  const PostponedGc& gc = near.size() > 1 && near[0].time.end < samples.start ? near[1] : near[0];
  const auto lies_mostly_before = [&](int64_t end) {
    const int64_t shared = std::min(samples.end, end) - std::max(samples.start, gc.time.start);
    return shared >= (samples.end - samples.start) / 3 * 2;
  };
  if (samples.thread == gc.waiter) return lies_mostly_before(gc.time.end);
  const StackTable& table = profile.stacks;
  const Frames frames = table.stacks[samples.stack].frames;
  if (!is_unknown_wait || frames.empty() || !IsJava(table, frames[0])) return false;
  const std::string& leaf = table.texts[table.methods[table.frames[frames[0]].method].name];
  return !leaf.starts_with("park") && !leaf.starts_with("wait") &&
         lies_mostly_before(gc.time.end + interval);
}

}  // namespace spanprof
