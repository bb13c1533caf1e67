#include "cli/why/tag_totals.h"

#include <algorithm>
#include <vector>

namespace spanprof {

TagTotals::TagTotals(std::span<const DurationBin> bins, std::span<const Span> open,
                     int64_t slow_from)
    : slow_from_(slow_from) {
  std::vector<DurationBin> all(bins.begin(), bins.end());
  for (const Span& span : open) all.push_back({RoundToBin(span.duration()), 1});
  std::ranges::sort(all, {}, &DurationBin::least);
  uint64_t rank = ((CountOf(all) * 99) + 99) / 100;
  for (auto bin = all.begin(); rank != 0; ++bin) {
    if (std::exchange(p99_bin_, bin->least) != bin->least) rank_in_bin_ = 0;
    rank_in_bin_ += std::min(rank, bin->count);
    rank -= std::min(rank, bin->count);
  }
  for (const Span& span : open) {
    if (RoundToBin(span.duration()) == p99_bin_) open_in_bin_.push_back(span.duration());
  }
}

void TagTotals::Add(const Span& span) {
  if (RoundToBin(span.duration()) == p99_bin_) ++ended_in_bin_[span.duration()];
  if (!span.joinable())
    unjoined_[span.duration() >= slow_from_ ? 1 : 0] += {1, static_cast<double>(span.duration())};
}

void TagTotals::Merge(const TagTotals& other) {
  for (const auto& [duration, count] : other.ended_in_bin_) ended_in_bin_[duration] += count;
  unjoined_[0] += other.unjoined_[0];
  unjoined_[1] += other.unjoined_[1];
}

int64_t TagTotals::P99() const {
  std::vector<std::pair<int64_t, uint64_t>> durations(ended_in_bin_.begin(), ended_in_bin_.end());
  for (const int64_t duration : open_in_bin_) durations.emplace_back(duration, 1);
  std::ranges::sort(durations);
  uint64_t seen = 0;
  for (const auto& [duration, count] : durations) {
    seen += count;
    if (seen >= rank_in_bin_) return duration;
  }
  return p99_bin_;  // only if a file changed between the passes
}

}  // namespace spanprof
