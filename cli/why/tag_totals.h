// Exact figures of each tag that its breakdowns do not keep, taken in the same pass.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "cli/why/threshold.h"

namespace spanprof {

struct RequestTotal {
  RequestTotal& operator+=(const RequestTotal& other) {
    count += other.count;
    time += other.time;
    return *this;
  }
  [[nodiscard]] double mean() const { return count == 0 ? 0 : time / static_cast<double>(count); }

  uint64_t count = 0;
  double time = 0;
};

class TagTotals {
 public:
  TagTotals() = default;
  // Of ended spans with these `bins`, and of the `open` ones.
  TagTotals(std::span<const DurationBin> bins, std::span<const Span> open, int64_t slow_from);

  [[nodiscard]] bool Needs(const Span& span) const {
    return RoundToBin(span.duration()) == p99_bin_ || !span.joinable();
  }
  // Each of the ended spans that it needs, to this or to a copy that is merged into it.
  void Add(const Span& span);
  void Merge(const TagTotals& other);

  // By nearest rank.
  [[nodiscard]] int64_t P99() const;
  // Of the spans that cannot be joined to samples.
  [[nodiscard]] const RequestTotal& unjoined(bool slow) const { return unjoined_[slow ? 1 : 0]; }

 private:
  int64_t slow_from_ = 0;
  int64_t p99_bin_ = 0;
  uint64_t rank_in_bin_ = 0;  // from 1
  std::vector<int64_t> open_in_bin_;
  absl::flat_hash_map<int64_t, uint64_t> ended_in_bin_;
  std::array<RequestTotal, 2> unjoined_;
};

}  // namespace spanprof
