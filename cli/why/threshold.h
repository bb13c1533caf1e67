// Which of a tag's spans count as slow.
#pragma once

#include <cstdint>
#include <span>

#include "absl/functional/function_ref.h"
#include "cli/analysis/span_source.h"

namespace spanprof {

// Spans whose durations are within about 3% of each other.
struct DurationBin {
  int64_t least;
  uint64_t count;
};

// Calls `visit` for each tag with its bins, shortest first.
void ForEachHistogram(const SpanSource& spans,
                      absl::FunctionRef<void(TagId, std::span<const DurationBin>)> visit);

struct Split {
  int64_t typical_below = 0;  // such spans show no trace of being slow
  int64_t slow_from = 0;      // which no span need reach
};
Split SplitDurations(std::span<const DurationBin> bins);

uint64_t CountOf(std::span<const DurationBin> bins);
// What DurationBin::least is for this duration.
int64_t RoundToBin(int64_t nanos);

}  // namespace spanprof
