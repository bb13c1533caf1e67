#include "cli/timeline/sampler_gaps.h"

#include <algorithm>

namespace spanprof {
namespace {

int64_t TimeWithin(std::span<const Interval> delays, Interval bounds) {
  int64_t time = 0;
  for (auto delay = std::ranges::upper_bound(delays, bounds.start, {}, &Interval::end);
       delay != delays.end() && delay->start < bounds.end; ++delay) {
    time += std::min(delay->end, bounds.end) - std::max(delay->start, bounds.start);
  }
  return time;
}

}  // namespace

std::vector<Slice> FillSamplerGaps(const Span& span, std::span<const Slice> slices,
                                   std::span<const Interval> delays, int64_t interval) {
  std::vector<Slice> fills;
  const Slice* before = nullptr;
  Interval gap{span.start, span.end};
  int64_t computed = 0;
  // The samples on either side of a gap stand for equal parts of it.
  const auto fill_gap = [&](const Slice* after) {
    const auto is_sample = [](const Slice* side) { return side != nullptr && side->samples != 0; };
    const int64_t sides = (is_sample(before) ? 1 : 0) + (is_sample(after) ? 1 : 0);
    int64_t unseen = gap.end - gap.start - computed;
    for (const Slice* side : {before, after}) unseen -= is_sample(side) ? side->period() / 2 : 0;
    const int64_t missed = std::min(unseen, TimeWithin(delays, gap));
    for (const Slice* side : {before, after}) {
      if (missed <= 0 || !is_sample(side) || side->stride > 1 ||
          (side->kind != TimeKind::kRunnable && side->kind != TimeKind::kGc))
        continue;
      Slice& fill = fills.emplace_back(*side);
      fill.weight = missed / sides;
      fill.samples = std::max<int64_t>(fill.weight / interval, 1);
      fill.start = side == before ? gap.start + 1 : gap.end - fill.weight;
      fill.end = fill.start + fill.weight - 1;
      if (fill.weight == 0) fills.pop_back();
    }
  };
  for (const Slice& slice : slices) {
    if (slice.kind == TimeKind::kCpu) {
      computed += slice.weight;
      continue;
    }
    gap.end = slice.start;
    fill_gap(&slice);
    before = &slice;
    gap = {std::max(gap.start, slice.end), span.end};
    computed = 0;
  }
  fill_gap(nullptr);
  return fills;
}

}  // namespace spanprof
