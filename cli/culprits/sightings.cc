#include "cli/culprits/sightings.h"

#include <re2/re2.h>

#include <algorithm>
#include <tuple>

#include "cli/timeline/frame_roles.h"
#include "cli/timeline/idleness.h"

namespace spanprof {
namespace {

Sighting SightingOf(const Slice& slice) {
  return {slice.thread, slice.stack, slice.kind, slice.awaits_thread, {slice.start, slice.end}};
}

int64_t DistanceTo(const std::optional<Sighting>& sighting, int64_t time) {
  if (!sighting) return jfr::kMaxNanos;
  return std::max({sighting->seen.start - time, time - sighting->seen.end, int64_t{0}});
}

// As opposed to waiting at a selector or for a connection.
bool TransfersData(const StackTable& table, StackId stack) {
  static const RE2 names("(?i)(impl|socket)?(read|write|send|rec|flush|force|sync|connect).*");
  for (const FrameId frame : table.stacks[stack].frames) {
    if (RE2::FullMatch(table.texts[table.methods[table.frames[frame].method].name], names))
      return true;
    if (OwnerOf(table, frame) >= Owner::kLibrary) break;
  }
  return false;
}

}  // namespace

Sightings::Sightings(const Timeline& timeline)
    : timeline_(timeline), period_(jfr::ClampNanos(timeline.wait_period())) {
  Classifier classifier(stacks());
  const auto add = [&](ThreadId thread, StackId stack, ObservedState seen, Interval time) {
    if (thread == 0 || stack == 0) return;
    const Classification found = classifier.Of(seen, stack);
    outside_spans_.push_back({thread, stack, found.kind, found.awaits_thread, time});
  };
  const Activity& activity = timeline.profile().activity;
  for (const Observation& one : activity.standstills)
    add(one.thread, one.stack, one.seen, {one.start, one.end});
  for (const StuckThread& one : activity.stuck_threads) {
    add(one.thread, one.stack,
        one.seen == ObservedState::kBlocked ? one.seen : ObservedState::kSleeping, one.time);
  }
  std::ranges::sort(outside_spans_, {}, [](const Sighting& one) {
    return std::tuple(one.thread, one.seen.start, one.seen.end, one.stack);
  });
  by_thread_ = ThreadIndex(outside_spans_);
  for (ThreadId thread = 0; const Sighting& one : outside_spans_) {
    reach_.push_back(one.thread == thread ? std::max(reach_.back(), one.seen.end) : one.seen.end);
    thread = one.thread;
  }
}

void Sightings::ForEachWithin(ThreadId thread, Interval window,
                              absl::FunctionRef<void(const Sighting&)> visit) const {
  for (const Slice& slice : timeline_.Near(thread, window.start, window.end)) {
    if (slice.end >= window.start) visit(SightingOf(slice));
  }
  ForEachOutsideSpans(thread, window, visit);
}

void Sightings::ForEachOutsideSpans(ThreadId thread, Interval window,
                                    absl::FunctionRef<void(const Sighting&)> visit) const {
  const auto [first, limit] = by_thread_.RangeOf(thread);
  const int64_t* const reach = reach_.data();
  for (size_t index = std::lower_bound(reach + first, reach + limit, window.start) - reach;
       index < limit && outside_spans_[index].seen.start <= window.end; ++index) {
    if (outside_spans_[index].seen.end >= window.start) visit(outside_spans_[index]);
  }
}

std::optional<Sighting> Sightings::At(ThreadId thread, int64_t time, Interval window) const {
  const int64_t interval = timeline_.interval();
  // A thread that shares its CPU is sampled that much less often.
  const int64_t reach = std::max(8 * interval, period_);
  const auto distance = [&](const std::optional<Sighting>& one) { return DistanceTo(one, time); };
  std::optional<Sighting> running;
  std::optional<Sighting> waiting;
  std::optional<Sighting> held_up;
  int cpu_samples = 0;
  ForEachWithin(thread, {std::max(window.start, time - reach), std::min(window.end, time + reach)},
                [&](const Sighting& one) {
                  if (one.stack == 0 && BlamesCode(one.kind)) return;
                  const bool runs = one.kind == TimeKind::kCpu;
                  cpu_samples += runs ? 1 : 0;
                  std::optional<Sighting>& nearest = runs                   ? running
                                                     : BlamesCode(one.kind) ? waiting
                                                                            : held_up;
                  if (distance(one) < distance(nearest)) nearest = one;
                });
  // The tick that preempts a thread samples it too, so a single sample says little.
  if (cpu_samples == 1 && (distance(running) > interval || distance(held_up) < distance(running)))
    running.reset();
  // Between two samples of waits lie none that are long, unless they were thinned.
  const bool lacked_cpu = distance(held_up) < distance(waiting);
  if (distance(waiting) > std::max(lacked_cpu ? interval : 4 * interval, period_)) waiting.reset();
  if (!running && !waiting) return distance(held_up) <= period_ ? held_up : std::nullopt;
  return distance(running) < distance(waiting) ? running : waiting;
}

std::optional<Sighting> Sightings::Nearest(ThreadId thread, int64_t time, Interval window) const {
  std::optional<Sighting> nearest;
  for (int64_t reach = timeline_.interval(); !nearest; reach *= 4) {
    const Interval part{std::max(window.start, time - reach), std::min(window.end, time + reach)};
    ForEachWithin(thread, part, [&](const Sighting& one) {
      if (DistanceTo(one, time) < DistanceTo(nearest, time)) nearest = one;
    });
    if (reach > jfr::kMaxNanos / 8 || (part.start == window.start && part.end == window.end)) break;
  }
  return nearest;
}

Interval Sightings::BusyAround(const Sighting& seen, Interval bounds) {
  constexpr int64_t kIntervalsRead = 32;
  const int64_t interval = timeline_.interval();
  bounds = {std::max(bounds.start, seen.seen.start - (kIntervalsRead * interval)),
            std::min(bounds.end, seen.seen.end + (kIntervalsRead * interval))};
  std::vector<Interval> busy;
  ForEachWithin(seen.thread, bounds, [&](const Sighting& one) {
    if (!MayBeIdle(one)) return busy.push_back(one.seen);
    if (one.seen.end <= seen.seen.start) bounds.start = std::max(bounds.start, one.seen.end);
    if (one.seen.start >= seen.seen.end) bounds.end = std::min(bounds.end, one.seen.start);
  });
  Interval all = seen.seen;
  for (const Interval& one : busy) {
    if (one.start >= bounds.start && one.end <= bounds.end)
      all = {std::min(all.start, one.start), std::max(all.end, one.end)};
  }
  return {all.start - (interval / 2), all.end + (interval / 2)};
}

void Sightings::ForEach(absl::FunctionRef<void(const Sighting&)> visit) const {
  for (const Slice& slice : timeline_.slices()) {
    if (slice.stack != 0) visit(SightingOf(slice));
  }
  for (const Sighting& one : outside_spans_) visit(one);
}

bool Sightings::IsAwaitedTask(ThreadId thread, const Span& request, int64_t time) const {
  if (thread == request.thread || !request.traced()) return false;
  const std::optional<Sighting> own = At(request.thread, time);
  if (!own || !own->WaitsForThread()) return false;
  return std::ranges::any_of(timeline_.profile().spans->traces().OwnActivations(request.operation),
                             [&](const Activation& one) {
                               return one.thread == request.thread && one.start <= time &&
                                      (time <= one.end || request.open);
                             });
}

bool Sightings::IsIdle(const Sighting& sighting) {
  if (sighting.kind == TimeKind::kCpu || !BlamesCode(sighting.kind)) return false;
  const auto [known, added] = idle_.try_emplace({sighting.stack, sighting.kind});
  if (!added) return known->second;
  // A library's own thread has no code of the application even when it is at work.
  const bool at_work =
      sighting.kind == TimeKind::kLock
          ? !AwaitsInput(stacks(), sighting.stack)
          : sighting.kind == TimeKind::kIo && TransfersData(stacks(), sighting.stack);
  known->second = !at_work && AwaitsWork(stacks(), sighting.stack);
  return known->second;
}

bool Sightings::MayBeIdle(const Sighting& sighting) {
  return IsIdle(sighting) || (sighting.awaits_thread && AwaitsInput(stacks(), sighting.stack) &&
                              LooksIdle(stacks(), sighting.stack, sighting.kind));
}

}  // namespace spanprof
