// Where the time of one span went.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "cli/analysis/span_source.h"
#include "cli/timeline/timeline.h"

namespace spanprof {

struct NestedSpan {
  Span span;
  uint32_t depth;  // 1 directly inside the span that is taken apart
};

struct SpanTimeline {
  Span span;
  std::vector<NestedSpan> nested;  // in order of start; the longest kMaxNestedSpans
  uint64_t nested_count = 0;
  TimeByKind kinds{};  // by TimeKind; the sum is the span's duration
  // These cover the span from start to end without gap or overlap, and each one's weight is its
  // length. The bounds of those made of samples are good to about one sampling interval.
  std::vector<Slice> pieces;
};

inline constexpr size_t kMaxNestedSpans = 1000;

// See SpanTimeline::pieces.
std::vector<Slice> PiecesOf(const Span& span, const Timeline& timeline);

// With no nested spans.
SpanTimeline BareTimelineOf(const Span& span, const Timeline& timeline);

// One result for each of `spans`, in one pass over `candidates`, where nested spans are sought.
std::vector<SpanTimeline> BuildSpanTimelines(std::span<const Span> spans,
                                             const SpanSource& candidates,
                                             const Timeline& timeline);

}  // namespace spanprof
