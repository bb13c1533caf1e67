// Which spans lie around and within those that a page holds.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "cli/analysis/span_source.h"
#include "cli/report/page_tags.h"

namespace spanprof {

// In the order of NESTING in page/data.js. The page needs it to count no time twice.
enum class Nesting : uint8_t { kOutermost, kInOtherTag, kInSameTag };

struct NestedSpans {
  // Leaves the longest `count` of the inner spans.
  void KeepLongest(size_t count);

  Nesting nesting = Nesting::kOutermost;
  std::vector<Span> inner;  // at most the longest kMaxInnerSpans
  uint64_t inner_count = 0;
};

inline constexpr size_t kMaxInnerSpans = 32;

// For each of `spans`, in one pass over `candidates`. Tags are the same if they share an entry of
// `tags`. A traced operation lies within its ancestors, and has no inner spans.
std::vector<NestedSpans> FindNestedSpans(std::span<const Span> spans, const SpanSource& candidates,
                                         const PageTags& tags, const Traces& traces);

}  // namespace spanprof
