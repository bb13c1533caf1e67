// Chooses the spans that a page holds.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "cli/analysis/span_source.h"
#include "cli/report/page_tags.h"
#include "cli/timeline/timeline.h"

namespace spanprof {

struct SpanSample {
  std::vector<Span> spans;      // slowest first
  std::vector<double> weights;  // how many spans each stands for
  size_t slowest_kept = 0;      // no span that was left out is slower than the first this many
};

// Keeps the slowest spans, overall and of each tag. The others are stratified by tag,
// role, power of two of their duration, and whether any sample lies in them. Each stratum gives up
// to the same number, drawn at random, so that rare kinds of span stay whole and the weights of a
// tag add up to its count. Takes two passes, and memory for a few times the result.
SpanSample SampleSpans(const SpanSource& spans, const PageTags& tags, const Timeline& timeline);

}  // namespace spanprof
