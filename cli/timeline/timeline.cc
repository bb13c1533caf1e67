#include "cli/timeline/timeline.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "cli/jfr/huge_pages.h"
#include "cli/profile/parallel.h"
#include "cli/timeline/critical_path.h"
#include "cli/timeline/holder_search.h"
#include "cli/timeline/idleness.h"
#include "cli/timeline/sampler_gaps.h"
#include "cli/timeline/stop_cost.h"

namespace spanprof {
namespace {

constexpr int64_t kUsualInterval = 10'000'000;

// Appends the parts of `slice` that are in `bounds` but in none of `holes`, which are in order.
void CutAround(const Slice& slice, Interval bounds, std::span<const Interval> holes,
               std::vector<Slice>& out) {
  auto hole = std::ranges::upper_bound(holes, slice.start, {}, &Interval::end);
  for (; hole != holes.end() && hole->start <= slice.end; ++hole) {
    if (const auto part = Cut(slice, bounds.start, hole->start, false)) out.push_back(*part);
    bounds.start = hole->end;
  }
  if (const auto part = Cut(slice, bounds.start, bounds.end, true)) out.push_back(*part);
}

// A batch stands for one step more than lies between its first sample and its last.
uint32_t StrideOf(const Observation& batch) {
  if (batch.samples <= 1 || batch.seen == ObservedState::kOnCpu) return 1;
  const int64_t interval = std::max<int64_t>(batch.weight / batch.samples, 1);
  const int64_t step = batch.weight - (batch.end - batch.start);
  // The sampler's uneven steps add up over a long batch.
  if (step < batch.weight / 20) return 1;
  return std::clamp<int64_t>((step + (interval / 4)) / interval, 1, batch.samples);
}

// A span that took much less than a freeze shows that the process did run.
bool Outlasts(const Span& span, const Interval& freeze) {
  const int64_t shared = std::min(span.end, freeze.end) - std::max(span.start, freeze.start);
  return shared >= (freeze.end - freeze.start) / 4 * 3;
}

// The part of a stop in which the span's thread stood still, as far as is known.
std::optional<Interval> StoodStill(const Span& span, const Stop& stop,
                                   std::span<const Slice> near) {
  constexpr int64_t kTimeToPoll = 1'000'000;
  Interval still{std::max(stop.time.start, span.start), std::min(stop.time.end, span.end)};
  if (stop.kind == Stop::Kind::kFreeze && !Outlasts(span, stop.time)) return std::nullopt;
  if (stop.kind != Stop::Kind::kSafepoint) return still;
  // The JVM's times include some in which threads still run, or run again.
  if (span.start > stop.whole.start + kTimeToPoll) return std::nullopt;
  // So does one that is slow to stop, or is in native code.
  const auto after = std::ranges::lower_bound(near, still.end, {}, &Slice::start);
  for (auto slice = after; slice != near.begin() && slice[-1].start >= still.start; --slice) {
    if (slice[-1].kind == TimeKind::kCpu) return Interval{slice[-1].start + 1, still.end};
  }
  return still;
}

// Only a GC pause or a freeze passes for timed exactly. A safepoint is of one cause with the stops
// that only samples show, so it takes their form.
Slice SliceOfStop(const Stop& stop, Interval time, ThreadId thread, int64_t interval) {
  const int64_t length = time.end - time.start;
  const int64_t samples = std::clamp<int64_t>(length / interval, 1, INT32_MAX);
  return {.start = time.start,
          .end = time.end,
          .weight = length,
          .samples = stop.kind == Stop::Kind::kSafepoint ? static_cast<uint32_t>(samples) : 0,
          .thread = thread,
          .kind = stop.kind == Stop::Kind::kFreeze ? TimeKind::kRunnable : TimeKind::kGc};
}

std::span<const Stop> StopsWithin(const std::map<size_t, std::vector<Stop>>& by_process,
                                  size_t process, Interval time) {
  const auto found = by_process.find(process);
  if (found == by_process.end()) return {};
  const std::vector<Stop>& stops = found->second;
  const auto first =
      std::ranges::upper_bound(stops, time.start, {}, [](const Stop& one) { return one.time.end; });
  return {first, std::find_if(first, stops.end(),
                              [&](const Stop& one) { return one.time.start >= time.end; })};
}

void SortByStart(std::span<Slice> slices) {
  if (!std::ranges::is_sorted(slices, {}, &Slice::start))
    std::ranges::stable_sort(slices, {}, &Slice::start);
}

}  // namespace

std::optional<Slice> Cut(Slice slice, int64_t from, int64_t to, bool closed) {
  const int64_t last = closed || slice.samples == 0 ? to : to - 1;
  if (slice.start >= from && slice.end <= last) return slice;
  if (slice.end < from || slice.start > last || from > last) return std::nullopt;
  if (slice.samples <= 1) {
    slice.start = std::max(slice.start, from);
    slice.end = std::min(slice.end, last);
    if (slice.samples == 0) slice.weight = (slice.end - slice.start) * slice.stride;
    return slice.weight > 0 ? std::optional(slice) : std::nullopt;
  }
  const double step = static_cast<double>(slice.end - slice.start) / (slice.samples - 1);
  const double first = std::max(std::ceil(static_cast<double>(from - slice.start) / step), 0.0);
  const double final =
      std::min(std::floor(static_cast<double>(last - slice.start) / step), slice.samples - 1.0);
  if (first > final) return std::nullopt;
  const auto samples = static_cast<uint32_t>(final - first + 1);
  slice.weight = slice.weight / slice.samples * samples;
  slice.samples = samples;
  slice.end = std::clamp<int64_t>(slice.start + std::llround(final * step), from, last);
  slice.start = std::clamp<int64_t>(slice.start + std::llround(first * step), from, slice.end);
  return slice;
}

Timeline::Timeline(const ActivityProfile& profile, absl::FunctionRef<bool(StackId)> keeps)
    : profile_(profile),
      stops_(FindStops(profile)),
      interval_(std::max(profile.activity.cpu_interval, profile.activity.wall_interval)) {
  if (interval_ == 0) interval_ = kUsualInterval;
  constexpr size_t kManyObservations = 5000;
  DoBoth(
      profile.activity.observations.size() >= kManyObservations, [&] { AddObservations(); },
      [&] { holder_frames_ = std::make_unique<HolderFrames>(profile); });
  FindHolders();
  MeasureThinning();
  if (std::erase_if(slices_, [&](const Slice& slice) { return !keeps(slice.stack); }) != 0) Index();
}

void Timeline::AddObservations() {
  const std::vector<Observation>& observations = profile_.activity.observations;
  const bool has_cpu_samples =
      std::ranges::count(observations, ObservedState::kOnCpu, &Observation::seen) != 0;
  Classifier classifier(profile_.stacks);
  std::vector<Slice> of_thread;
  ReserveInHugePages(slices_, observations.size());
  for (const Observation& one : observations) {
    if (one.thread == 0 || (one.seen == ObservedState::kRunning && has_cpu_samples)) continue;
    if (!of_thread.empty() && of_thread[0].thread != one.thread)
      AddThread(std::exchange(of_thread, {}));
    Classification kind = classifier.Of(one.seen, one.stack);
    if (AwaitsHeldOffGc(one, kind.awaits_thread, profile_)) kind = {TimeKind::kGc, false};
    of_thread.push_back({.start = one.start,
                         .end = one.end,
                         .weight = one.weight,
                         .samples = one.samples,
                         .stride = StrideOf(one),
                         .thread = one.thread,
                         .stack = one.stack,
                         .kind = kind.kind,
                         .in_blocking_call = kind.in_blocking_call,
                         .awaits_thread = kind.awaits_thread});
  }
  AddThread(of_thread);
  Index();
}

// A wait that was timed exactly takes the place of the samples in it. Its copies stand for waits
// that have no event, so they count only where those have no samples either.
void Timeline::AddThread(std::span<const Slice> slices) {
  constexpr uint32_t kMostCopies = 1 << 16;
  const size_t first = slices_.size();
  std::vector<Interval> timed;
  for (const Slice& slice : slices) {
    if (slice.samples != 0) continue;
    if (const auto rest = Cut(slice, timed.empty() ? 0 : timed.back().end, jfr::kMaxNanos, true)) {
      timed.push_back({rest->start, rest->end});
      slices_.push_back(*rest);
    } else if (profile_.activity.wall_interval == 0 && !timed.empty()) {
      Slice& last = slices_.back();
      if (last.start != slice.start || last.end != slice.end || last.stride == kMostCopies)
        continue;
      last.weight += slice.end - slice.start;
      ++last.stride;
    }
  }
  for (const Slice& slice : slices) {
    if (slice.samples != 0) CutAround(slice, {0, jfr::kMaxNanos}, timed, slices_);
  }
  SortByStart(std::span(slices_).subspan(first));
}

void Timeline::Index() {
  by_thread_ = ThreadIndex(slices_);
  reach_.clear();
  for (size_t index = 0; index < slices_.size(); ++index) {
    const Slice& slice = slices_[index];
    const bool same_thread = index > 0 && slices_[index - 1].thread == slice.thread;
    reach_.push_back(same_thread ? std::max(reach_.back(), slice.end) : slice.end);
  }
}

std::span<const Slice> Timeline::Near(ThreadId thread, int64_t from, int64_t to) const {
  const auto [first, limit] = by_thread_.RangeOf(thread);
  const int64_t* const reach = reach_.data();
  const size_t begin = std::lower_bound(reach + first, reach + limit, from) - reach;
  size_t end = begin;
  while (end < limit && slices_[end].start <= to) ++end;
  return std::span(slices_).subspan(begin, end - begin);
}

void Timeline::MeasureThinning() {
  double all = 0;
  double thinned = 0;
  double periods = 0;
  for (const Slice& slice : slices_) {
    if (slice.kind == TimeKind::kCpu || (slice.samples == 0 && slice.stride == 1)) continue;
    const auto weight = static_cast<double>(slice.weight);
    all += weight;
    thinned += slice.stride > 1 ? weight : 0;
    periods += weight * static_cast<double>(slice.period());
  }
  is_thinned_ = thinned > all / 4;
  wait_period_ = std::max(periods / std::max(all, 1.0), static_cast<double>(interval_));
}

void Timeline::FindHolders() {
  for (const Slice& slice : slices_) {
    if (slice.kind == TimeKind::kLock) holder_frames_->NoteWaiter(slice.stack);
  }
  HolderSearch search(*this, *holder_frames_);
  for (Slice& slice : slices_) {
    if (slice.kind == TimeKind::kLock) search.FindFor(slice);
  }
}

void Timeline::Within(const Span& span, std::vector<Slice>& out) const {
  out.clear();
  if (!span.traced()) return AppendOfThread(span, out);
  for (const Segment& segment : CriticalPathOf(span, *this)) AppendOfSegment(span, segment, out);
}

void Timeline::AppendOfSegment(const Span& request, const Segment& segment,
                               std::vector<Slice>& out) const {
  if (segment.IsOnThread())
    return AppendOfThread({segment.start, segment.end, segment.thread, request.tag}, out);
  const Operation& operation = profile_.spans->traces()[request.operation];
  int64_t now = segment.start;
  const auto extend = [&](TimeKind kind, int64_t end) {
    if (end > now && kind != TimeKind::kUnexplained) {
      out.push_back(
          {.start = now,
           .end = end,
           .weight = end - now,
           .stack = kind == TimeKind::kQueue ? profile_.queues.StackOf(segment.thread) : 0,
           .taker = kind == TimeKind::kQueue ? segment.thread : 0,
           .kind = kind});
    }
    now = std::max(now, end);
  };
  const TimeKind kind = segment.queued       ? TimeKind::kQueue
                        : operation.followed ? TimeKind::kInactive
                                             : TimeKind::kUnexplained;
  for (const Stop& stop : StopsWithin(stops_, operation.process, {segment.start, segment.end})) {
    if (stop.kind == Stop::Kind::kFreeze && !Outlasts(request, stop.time)) continue;
    if (const std::optional<int64_t> from = HeldUpFrom(segment, stop)) {
      extend(kind, std::min(*from, segment.end));
      if (const int64_t end = std::min(stop.time.end, segment.end); end > now)
        out.push_back(SliceOfStop(stop, {std::exchange(now, end), end}, 0, interval_));
    }
  }
  extend(kind, segment.end);
}

std::optional<int64_t> Timeline::HeldUpFrom(const Segment& segment, const Stop& stop) const {
  const auto [start, end] = stop.whole;
  if (!segment.queued) {
    const std::optional<int64_t> from = EndOfUnseenWait({segment.start, segment.end}, stop.whole);
    if (!from || *from >= stop.time.end) return std::nullopt;
    return std::max(*from, stop.time.start);
  }
  if (segment.end <= end + kTimeToWake) return stop.time.start;
  // The stop costs nothing if the work ahead in the queue was blocked all along.
  const std::span<const Slice> near =
      Near(segment.thread, start - interval_, end + (2 * interval_));
  const auto next = std::ranges::upper_bound(near, end, {}, &Slice::start);
  const bool was_blocked =
      SleptThrough(stop.whole, near, interval_) && !AwaitsWork(profile_.stacks, next[-1].stack);
  return was_blocked ? std::nullopt : std::optional(stop.time.start);
}

void Timeline::AppendOfThread(const Span& span, std::vector<Slice>& out) const {
  if (span.thread == 0) return;
  const size_t first = out.size();
  const std::span<const Slice> near = Near(span.thread, span.start, span.end);
  std::vector<Interval> holes;
  const size_t process = profile_.threads.ProcessOf(span.thread);
  for (const Stop& stop : StopsWithin(stops_, process, {span.start, span.end})) {
    // Thinned samples do not show who slept through it, or ran.
    if (stop.kind == Stop::Kind::kSafepoint && is_thinned_) continue;
    if (SleptThrough(stop.whole, near, interval_)) continue;
    const std::optional<Interval> still = StoodStill(span, stop, near);
    if (!still) continue;
    const Interval& hole = holes.emplace_back(*still);
    int64_t held_from = hole.start;
    if (const auto [wait, until] = FindWaitInStop(stop, near, *this);
        wait != nullptr && until > hole.start) {
      held_from = std::min(until, hole.end);
      Slice& rest = out.emplace_back(*wait);
      rest.start = hole.start;
      rest.end = held_from;
      rest.weight = rest.end - rest.start;
      rest.samples = std::max<int64_t>(rest.weight / interval_, 1);
    }
    if (held_from == hole.end) continue;
    out.push_back(SliceOfStop(stop, {held_from, hole.end}, span.thread, interval_));
  }
  for (const Slice& slice : near) CutAround(slice, {span.start, span.end}, holes, out);
  if (out.size() == first) return;
  SortByStart(std::span(out).subspan(first));
  const auto& delays = profile_.activity.sampler_delays_by_process;
  if (const auto found = delays.find(process); found != delays.end()) {
    std::ranges::copy(
        FillSamplerGaps(span, std::span(out).subspan(first), found->second, interval_),
        std::back_inserter(out));
    SortByStart(std::span(out).subspan(first));
  }
}

}  // namespace spanprof
