#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "cli/analysis/sample_selection.h"

namespace spanprof {

struct TagSummary {
  TagId tag;
  uint64_t count;
  int64_t p50;
  int64_t p90;
  int64_t p99;
  int64_t max;
  int64_t total;
  Weight samples;  // each once, also under nested spans of this tag
};

// The tag with the most time in all comes first.
std::vector<TagSummary> SummarizeTags(SampleSelection& selection);

struct SlowSpan {
  Span span;
  Weight samples;
};

// Slowest first, then earliest.
std::vector<Span> FindSlowest(const SpanSource& source, size_t count);
std::vector<SlowSpan> FindSlowest(const SampleSelection& selection, size_t count);

}  // namespace spanprof
