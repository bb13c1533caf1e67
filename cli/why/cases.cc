#include "cli/why/cases.h"

#include <algorithm>

#include "cli/profile/parallel.h"

namespace spanprof {

absl::flat_hash_map<TagId, TagSample> SampleRequests(
    const SpanSource& requests, size_t tag_count,
    absl::FunctionRef<LatencyClass(const Span&)> class_of) {
  constexpr size_t kNormalOfAllTags = 40'000;
  constexpr size_t kLeastNormal = 200;
  const TagSample empty{
      .slow = RequestSample(),
      .normal = RequestSample(std::clamp(kNormalOfAllTags / std::max<size_t>(tag_count, 1),
                                         kLeastNormal, RequestSample::kMostPicks))};
  PerWorker<absl::flat_hash_map<TagId, TagSample>> parts;
  requests([&](size_t worker, std::span<const Span> batch) {
    for (const Span& request : batch) {
      const LatencyClass latency = class_of(request);
      if (latency != LatencyClass::kSlow && latency != LatencyClass::kBaseline) continue;
      TagSample& sample = parts[worker].try_emplace(request.tag, empty).first->second;
      if (latency == LatencyClass::kSlow) {
        sample.slow.Add(request, static_cast<double>(request.duration() + 1));
      } else {
        sample.normal.Add(request, 1);
      }
    }
  });
  absl::flat_hash_map<TagId, TagSample> all = std::move(parts[0]);
  for (size_t worker = 1; worker < WorkerCount(); ++worker) {
    for (const auto& [tag, part] : parts[worker]) {
      TagSample& sample = all.try_emplace(tag, empty).first->second;
      sample.slow.Merge(part.slow);
      sample.normal.Merge(part.normal);
    }
  }
  return all;
}

Delay DelayOf(const Slice& slice, const Span& request, const Timeline& timeline) {
  const bool exact = slice.samples == 0;
  const int64_t half = exact ? 0 : timeline.interval() / 2;
  const int64_t start = std::clamp(slice.start - half, request.start, request.end);
  return {.time = {start, std::clamp(slice.end + half, start, request.end)},
          .weight = static_cast<double>(slice.weight),
          .thread = slice.kind == TimeKind::kQueue ? slice.taker : slice.thread,
          .stack = slice.stack,
          .process = ProcessOfRequest(request, timeline.profile()),
          .request = request,
          .exact = exact};
}

void Normalize(Case& cause) {
  double whole = 0;
  for (const Delay& delay : cause.delays) whole += delay.weight;
  for (Delay& delay : cause.delays) delay.weight /= std::max(whole, 1.0);
  std::ranges::stable_sort(cause.delays, {}, [](const Delay& one) { return one.time.start; });
}

Case CaseOf(const CauseTime& time, std::string_view frame,
            std::span<const RequestSample::Pick> slow, std::span<const RequestSample::Pick> normal,
            const Timeline& timeline) {
  Case cause{.kind = time.kind, .frame = frame, .delays = {}, .normal = {}};
  std::vector<Slice> slices;
  for (const auto& [request, stands_for] : slow) {
    timeline.Within(request, slices);
    for (const Slice& slice : slices) {
      if (time.Holds(slice))
        cause.delays.emplace_back(DelayOf(slice, request, timeline)).weight *= stands_for;
    }
  }
  Normalize(cause);
  for (const RequestSample::Pick& pick : normal) cause.normal.push_back(pick.request);
  return cause;
}

}  // namespace spanprof
