#include "cli/why/time_breakdown.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "cli/profile/parallel.h"

namespace spanprof {
namespace {

void ScaleEntry(TimeBreakdown::Entry& entry, double scale) {
  entry.time *= scale;
  entry.samples *= scale;
  for (TimeBreakdown::RequestTime& request_time : entry.by_request)
    request_time.time *= static_cast<float>(scale);
}

// A span that was kept only for holding a sample stands for the like ones that held none.
double StandsFor(const Span& span, std::span<const Slice> slices) {
  int64_t duration = span.duration();
  // Its time in a queue lies before the span that was kept.
  for (; !slices.empty() && slices[0].kind == TimeKind::kQueue; slices = slices.subspan(1))
    duration -= slices[0].weight;
  if (slices.size() != 1 || slices[0].samples != slices[0].stride || duration <= 0) return 1;
  return std::max(static_cast<double>(slices[0].weight) / static_cast<double>(duration), 1.0);
}

}  // namespace

void TimeBreakdown::Add(const Request& request, std::span<const Slice> slices) {
  const auto duration = static_cast<double>(request.duration);
  ++count_;
  is_slow_ |= request.latency == LatencyClass::kSlow;
  const auto place = static_cast<uint32_t>(ends_.size());
  if (!slices.empty()) ends_.push_back(request.end);
  double stopped = 0;
  for (const Slice& slice : slices) {
    const bool exact = slice.samples == 0;
    const bool is_stop = exact && !slice.stop().empty();
    const bool last_stop = is_stop && request.end - slice.end <= slice.weight;
    Entry& entry = entries_[{slice.kind, slice.stack, slice.holder, slice.holder_stack,
                             slice.holder_method, exact, slice.stride > 1, last_stop}];
    const auto weight = static_cast<double>(slice.weight);
    entry.time += weight;
    entry.samples += slice.samples;
    entry.baseline |= request.latency == LatencyClass::kBaseline;
    if (entry.by_request.empty() || entry.by_request.back().request != place)
      entry.by_request.push_back({place, 0, static_cast<float>(duration)});
    entry.by_request.back().time += static_cast<float>(weight);
    if (slice.stride > 1) thinned_variance_ += weight * static_cast<double>(slice.period());
    if (is_stop) stopped += weight;
  }
  durations_.Add(duration, stopped, request.stands_for);
  if (request.thinned && stopped == 0) durations_.AddUnstopped(duration, request.stands_for);
}

void TimeBreakdown::Merge(const TimeBreakdown& other) {
  count_ += other.count_;
  durations_.Merge(other.durations_);
  is_slow_ |= other.is_slow_;
  const auto first = static_cast<uint32_t>(ends_.size());
  ends_.insert(ends_.end(), other.ends_.begin(), other.ends_.end());
  fitted_ += other.fitted_;
  thinned_variance_ += other.thinned_variance_;
  interval_ = std::max(interval_, other.interval_);
  wait_period_ = std::max(wait_period_, other.wait_period_);
  for (const auto& [key, part] : other.entries_) {
    Entry& entry = entries_[key];
    entry.time += part.time;
    entry.samples += part.samples;
    entry.baseline |= part.baseline;
    entry.by_request.insert(entry.by_request.end(), part.by_request.begin(), part.by_request.end());
    for (RequestTime& added : std::span(entry.by_request).last(part.by_request.size()))
      added.request += first;
  }
}

// Thinned samples seldom show that a request slept through a stop, so stops are capped:
// - They cost a group only as much as its durations rise with them. One that a request ended soon
//   after counts in full.
// - They cost no request more than it took longer than one without stops.
// Gives the time that this takes from the stops.
double TimeBreakdown::BoundStops(double unstopped) {
  double freed = 0;
  for (auto& [key, entry] : entries_) {
    if (!key.exact || StopFrame(key.kind, true).empty()) continue;
    const auto part = static_cast<float>(key.last_stop ? 1 : durations_.CostOfStops());
    for (RequestTime& request_time : entry.by_request) {
      const float cost = std::clamp(request_time.duration - static_cast<float>(unstopped), 0.0F,
                                    part * request_time.time);
      freed += request_time.time - cost;
      entry.time -= request_time.time - cost;
      request_time.time = cost;
    }
    entry.time = std::max(entry.time, 0.0);
    std::erase_if(entry.by_request,
                  [](const RequestTime& request_time) { return request_time.time == 0; });
  }
  return freed;
}

// The durations are exact, so what the samples add up to beyond or short of them is their error.
// It is taken from the samples in proportion to their variance. A shortfall is made up only where
// thinning explains it. Fitting each request instead would lose time on average.
void TimeBreakdown::FitToDurations(const Timeline& timeline, std::optional<double> unstopped) {
  constexpr double kMostDeviations = 3;
  const double freed = unstopped ? BoundStops(*unstopped) : 0;
  const double duration = durations_.total();
  double exact = 0;
  double sampled = 0;
  double thinned = 0;
  double waits = 0;
  for (const auto& [key, entry] : entries_) {
    (key.thinned ? thinned : key.exact ? exact : sampled) += entry.time;
    if (key.thinned || (!key.exact && key.kind != TimeKind::kCpu)) waits += entry.time;
  }
  interval_ = static_cast<double>(timeline.interval());
  wait_period_ = waits == 0 ? timeline.wait_period()
                            : (thinned_variance_ + ((waits - thinned) * interval_)) / waits;

  const double missing = duration - exact - sampled - thinned;
  // The few samples of a group say little of how many were skipped.
  const bool mostly_skipped = timeline.is_thinned() && missing > waits;
  if (mostly_skipped) wait_period_ = std::max(wait_period_, timeline.wait_period());
  double fitted = thinned;
  if (thinned > 0 && missing < 0) {
    fitted += missing * thinned_variance_ / (thinned_variance_ + (sampled * interval_));
    fitted = std::clamp(fitted, 0.0, std::max(duration - exact, 0.0));
  } else if (thinned > 0 && timeline.is_thinned()) {
    const double noise = std::sqrt(thinned_variance_ * (thinned + missing) / thinned);
    fitted += missing - freed <= kMostDeviations * noise ? missing : freed;
  }
  const double scale = std::clamp((duration - exact - fitted) / std::max(sampled, 1.0), 0.0, 1.0);
  for (auto& [key, entry] : entries_) {
    if (key.exact) entry.samples = entry.time / interval_;
    if (key.thinned || !key.exact) ScaleEntry(entry, key.thinned ? fitted / thinned : scale);
  }
  MakeUpForStarvation();
  fitted_ = Unaccounted() <= mean() / 100 ? fitted : 0;
  if (mostly_skipped && missing <= kLeastSamples * wait_period_) skipped_ = Unaccounted();
}

// A few samples more might all have been of something else.
double TimeBreakdown::VarianceKept(double thinned) const {
  return fitted_ > 0 ? std::clamp((fitted_ - thinned + (3 * wait_period_)) / fitted_, 0.0, 1.0) : 1;
}

// Where threads mostly wait for a CPU, so does the sampler, and it misses part of every wait.
void TimeBreakdown::MakeUpForStarvation() {
  const auto is_sampled_wait = [](const Key& key) {
    return !key.exact && key.kind != TimeKind::kCpu;
  };
  double waits = 0;
  double starved = 0;
  for (const auto& [key, entry] : entries_) {
    waits += is_sampled_wait(key) ? entry.time : 0;
    starved += !key.exact && key.kind == TimeKind::kRunnable ? entry.time : 0;
  }
  const double missing = Unaccounted() * requests();
  if (missing <= 0 || missing > starved || starved < waits / 2) return;
  for (auto& [key, entry] : entries_) {
    if (is_sampled_wait(key)) ScaleEntry(entry, 1 + (missing / waits));
  }
}

double TimeBreakdown::MeanOf(TimeKind kind) const {
  double time = 0;
  for (const auto& [key, entry] : entries_) time += key.kind == kind ? entry.time : 0;
  return PerRequest(time);
}

double TimeBreakdown::Unaccounted() const {
  double left = durations_.total();
  for (const auto& [key, entry] : entries_) left -= entry.time;
  return PerRequest(left);
}

absl::flat_hash_map<TagId, TagBreakdowns> BreakDownByTag(
    const SpanSource& spans, const Timeline& timeline,
    absl::FunctionRef<LatencyClass(const Span&)> class_of) {
  PerWorker<absl::flat_hash_map<TagId, TagBreakdowns>> parts;
  const size_t workers = WorkerCount();
  const absl::flat_hash_set<TagId>& sampled_tags = timeline.profile().sampled_tags;
  spans([&](size_t worker, std::span<const Span> batch) {
    std::vector<Slice> slices;
    for (const Span& span : batch) {
      const LatencyClass latency = class_of(span);
      if (latency == LatencyClass::kIgnored) continue;
      timeline.Within(span, slices);
      TagBreakdowns& breakdowns = parts[worker][span.tag];
      (latency == LatencyClass::kSlow ? breakdowns.slow : breakdowns.normal)
          .Add({.duration = span.duration(),
                .end = span.end,
                .latency = latency,
                .thinned = timeline.is_thinned(),
                .stands_for = sampled_tags.contains(span.tag) ? StandsFor(span, slices) : 1},
               slices);
    }
  });
  absl::flat_hash_map<TagId, TagBreakdowns> all = std::move(parts[0]);
  for (size_t worker = 1; worker < workers; ++worker) {
    for (const TagId tag : parts[worker] | std::views::keys) all.try_emplace(tag);
  }
  std::vector<std::pair<TagId, TagBreakdowns*>> tags;
  for (auto& [tag, breakdowns] : all) tags.emplace_back(tag, &breakdowns);
  ParallelFor(tags.size(), [&](size_t, size_t index) {
    auto& [normal, slow] = *tags[index].second;
    for (size_t worker = 1; worker < workers; ++worker) {
      const auto found = parts[worker].find(tags[index].first);
      if (found == parts[worker].end()) continue;
      const TagBreakdowns part = std::move(found->second);
      normal.Merge(part.normal);
      slow.Merge(part.slow);
    }
    const std::optional<double> unstopped =
        timeline.is_thinned() ? normal.durations().Unstopped() : std::nullopt;
    normal.FitToDurations(timeline, unstopped);
    slow.FitToDurations(timeline, unstopped);
  });
  return all;
}

}  // namespace spanprof
