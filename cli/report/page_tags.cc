#include "cli/report/page_tags.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "cli/analysis/latency_stats.h"
#include "cli/report/page_names.h"
#include "cli/text/format.h"

namespace spanprof {

PageTags::PageTags(const SpanSource& spans, const TagTable& table, const Explanation& explanation) {
  for (const TagFinding& finding : explanation.tags) {
    if (finding.threshold) thresholds_[finding.tag] = *finding.threshold;
  }
  std::vector<LatencyStats> all = MeasureLatencies(spans, std::array{50.0, 99.0, 100.0});
  std::ranges::sort(all, [&](const LatencyStats& left, const LatencyStats& right) {
    return left.total_nanos != right.total_nanos ? left.total_nanos > right.total_nanos
                                                 : table.Name(left.tag) < table.Name(right.tag);
  });
  absl::flat_hash_set<TagId> listed;
  for (const Cause& cause : explanation.causes | std::views::take(kMaxCauses))
    listed.insert(cause.tag);

  PageTag others;
  for (const LatencyStats& stats : all) {
    if (listed.size() < kMaxListed) listed.insert(stats.tag);
    if (listed.contains(stats.tag)) {
      places_[stats.tag] = entries_.size();
      entries_.push_back({.name = PageText(table.Name(stats.tag)),
                          .count = stats.count,
                          .p50 = stats.percentiles[0],
                          .p99 = stats.percentiles[1],
                          .max = stats.percentiles[2]});
    } else {
      others.count += stats.count;
      others.max = std::max(others.max, stats.percentiles[2]);
    }
  }
  if (others.count == 0) return;
  others.name = absl::StrCat("[", FormatCount(all.size() - entries_.size(), "other tag"), "]");
  entries_.push_back(others);
}

uint32_t PageTags::PlaceOf(TagId tag) const {
  const auto found = places_.find(tag);
  return found == places_.end() ? entries_.size() - 1 : found->second;
}

SpanRole PageTags::RoleOf(const Span& span) const {
  const auto threshold = thresholds_.find(span.tag);
  if (threshold != thresholds_.end() && span.duration() >= threshold->second)
    return SpanRole::kSlow;
  return Lists(span.tag) ? SpanRole::kNormal : SpanRole::kNeither;
}

}  // namespace spanprof
