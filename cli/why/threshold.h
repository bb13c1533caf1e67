// Which of a tag's spans count as slow.
#pragma once

#include <cstdint>
#include <span>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "cli/analysis/span_source.h"
#include "cli/profile/parallel.h"

namespace spanprof {

// Spans whose durations are within about 3% of each other.
struct DurationBin {
  int64_t least;
  uint64_t count;
};

// Of each tag's durations.
class Histograms {
 public:
  Histograms() = default;
  explicit Histograms(const SpanSource& spans);

  // Workers may call this at the same time.
  void Add(size_t worker, std::span<const Span> batch);
  // Calls `visit` for each tag with its bins, shortest first.
  void ForEach(absl::FunctionRef<void(TagId, std::span<const DurationBin>)> visit) &&;

 private:
  using Key = std::pair<TagId, int64_t>;
  PerWorker<absl::flat_hash_map<Key, uint64_t>> counts_;
};

struct Split {
  int64_t baseline_below = 0;  // such spans show no trace of being slow
  int64_t slow_from = 0;       // which no span need reach
};
Split SplitDurations(std::span<const DurationBin> bins);

uint64_t CountOf(std::span<const DurationBin> bins);
// What DurationBin::least is for this duration.
int64_t RoundToBin(int64_t nanos);

}  // namespace spanprof
