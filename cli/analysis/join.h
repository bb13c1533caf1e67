// A sample belongs to a span when its thread is the same and its time is within the span, both
// ends included. A traced operation has the samples of its activations, and of its descendants'.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "cli/analysis/span_source.h"
#include "cli/profile/profile.h"
#include "cli/profile/thread_index.h"

namespace spanprof {

// Positions [begin, end) in a list of samples.
struct SampleRange {
  size_t begin = 0;
  size_t end = 0;
};

// Finds the samples of a span, in a list that is sorted by thread and time.
class SampleIndex {
 public:
  explicit SampleIndex(std::span<const Sample> samples);

  // For a plain span. `hint` is the answer for an earlier span, and makes this quick if that was
  // close by.
  [[nodiscard]] SampleRange Within(const Span& span, SampleRange hint = {}) const;
  [[nodiscard]] Weight Weigh(SampleRange range) const;
  // Of a span, plain or traced. Each sample counts once.
  [[nodiscard]] Weight Weigh(const Span& span, const Traces& traces) const;

 private:
  std::span<const Sample> samples_;
  ThreadIndex by_thread_;
};

struct TaggedRange {
  TagId tag;
  SampleRange samples;
};

struct Coverage {
  uint64_t span_count = 0;
  // By tag, then by position. One tag's ranges never overlap, so a sample under nested spans of
  // that tag is in one of them.
  std::vector<TaggedRange> ranges;
};

Coverage Join(const SpanSource& spans, const Traces& traces, std::span<const Sample> samples);

// Calls `visit(position, tags)` for each of `count` samples in turn, with its spans' tags, sorted.
void ForEachWithTags(const Coverage& coverage, size_t count,
                     absl::FunctionRef<void(size_t, std::span<const TagId>)> visit);

// Drops the samples that are in no span.
void KeepCovered(std::vector<Sample>& samples, Coverage& coverage);

}  // namespace spanprof
