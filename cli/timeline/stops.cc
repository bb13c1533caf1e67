#include "cli/timeline/stops.h"

#include <algorithm>
#include <span>
#include <utility>

#include "cli/profile/parallel.h"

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

void AddOutsidePauses(Interval frozen, std::span<const Interval> pauses, std::vector<Stop>& stops) {
  auto pause = std::ranges::upper_bound(pauses, frozen.start, {}, &Interval::end);
  for (; pause != pauses.end() && pause->start < frozen.end; frozen.start = pause++->end) {
    if (frozen.start < pause->start) stops.push_back({{frozen.start, pause->start}, false});
  }
  if (frozen.start < frozen.end) stops.push_back({frozen, false});
}

}  // namespace

// A late sampler may be the only thread that went without a CPU. CPU samples and the ends of spans
// do not depend on it, so the process was frozen only where they are missing too.
std::map<size_t, std::vector<Stop>> FindStops(const ActivityProfile& profile) {
  constexpr int64_t kShortestFreeze = 20'000'000;
  const Activity& activity = profile.activity;
  // How much CPU time a thread can have without being seen to run.
  const int64_t unseen =
      activity.cpu_interval != 0 ? activity.cpu_interval : activity.wall_interval;
  std::map<size_t, std::vector<Stop>> stops;
  std::map<size_t, std::vector<Interval>> pauses = activity.gc_pauses_by_process;
  for (const auto& [process, of_process] : pauses) {
    for (const Interval& pause : of_process) stops[process].push_back({pause, true});
  }
  std::map<size_t, std::vector<int64_t>> running = TimesSeenRunning(profile);
  for (const auto& [process, delays] : activity.sampler_delays_by_process) {
    for (const Interval& delay : delays) {
      const Interval gap = LongestGap(delay, running[process]);
      if (gap.end - gap.start >= std::max(kShortestFreeze, 2 * unseen))
        AddOutsidePauses(gap, pauses[process], stops[process]);
    }
    std::ranges::sort(stops[process], {}, [](const Stop& stop) { return stop.time.start; });
  }
  return stops;
}

}  // namespace spanprof
