#include "cli/report/page_tags.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "cli/analysis/latency_stats.h"
#include "cli/report/page_names.h"
#include "cli/text/format.h"

namespace spanprof {
namespace {

void WarnOfSampledTags(const PageTags& tags, PageData& page) {
  constexpr size_t kMaxNamed = 5;
  std::vector<std::string> names;
  for (const TagId tag : page.profile.sampled_tags) {
    if (tags.Lists(tag) || tags.HasOthers())
      names.push_back(PageText(page.profile.spans->tags.Name(tag)));
  }
  if (names.empty()) return;
  std::ranges::sort(names);
  if (const size_t count = names.size(); count > kMaxNamed) {
    names.resize(kMaxNamed);
    names.push_back(FormatCount(count - kMaxNamed, "more tag"));
  }
  page.Warn(absl::StrCat("Spans of ", absl::StrJoin(names, ", "),
                         " were kept only if they held a sample (IfProfiled): counts are too low, "
                         "and times lean slow."));
}

}  // namespace

PageTags::PageTags(const SpanSource& spans, std::span<const LikeSpans> unsaved,
                   const TagTable& table, const Explanation& explanation) {
  for (const TagFinding& finding : explanation.tags) {
    if (finding.threshold) thresholds_.Insert(finding.tag, *finding.threshold);
  }
  std::vector<LatencyStats> all = MeasureLatencies(spans, std::array{50.0, 99.0, 100.0}, unsaved);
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
      places_.Insert(stats.tag, entries_.size());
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
  has_others_ = others.count != 0;
  if (!has_others_) return;
  others.name = absl::StrCat("[", FormatCount(all.size() - entries_.size(), "other tag"), "]");
  entries_.push_back(others);
}

SpanRole PageTags::RoleOf(const Span& span) const {
  if (span.duration() >= thresholds_.Find(span.tag)) return SpanRole::kSlow;
  return Lists(span.tag) ? SpanRole::kNormal : SpanRole::kNeither;
}

void AddTags(const PageTags& tags, const Explanation& explanation, PageData& page) {
  std::vector<uint64_t> slow_counts(tags.entries().size());
  std::vector<std::optional<int64_t>> thresholds(tags.entries().size());
  uint64_t slow_count = 0;
  for (const TagFinding& finding : explanation.tags) {
    slow_count += finding.slow_count;
    slow_counts[tags.PlaceOf(finding.tag)] += finding.slow_count;
    if (tags.Lists(finding.tag)) thresholds[tags.PlaceOf(finding.tag)] = finding.threshold;
  }
  const auto duration_if_any = [](std::optional<int64_t> nanos) {
    return nanos ? FormatDuration(*nanos) : "";
  };
  uint64_t count = 0;
  int64_t slowest = 0;
  for (size_t place = 0; const PageTag& tag : tags.entries()) {
    const std::string slow_from = duration_if_any(thresholds[place]);
    const uint64_t slow = slow_counts[place++];
    const std::vector<std::string> cells = {
        FormatCount(tag.count), slow == 0 ? "" : FormatCount(slow), duration_if_any(tag.p50),
        duration_if_any(tag.p99), FormatDuration(tag.max)};
    page.json["tags"].push_back({{"name", tag.name},
                                 {"count", tag.count},
                                 {"slowCount", slow},
                                 {"slowFrom", slow_from},
                                 {"cells", cells}});
    count += tag.count;
    slowest = std::max(slowest, tag.max);
  }
  page.json["tagColumns"] = {"Spans", "Slow", "p50", "p99", "Max"};
  page.json["spanCount"] = count;
  if (count != 0) {
    page.AddFigure("Spans", FormatCount(count));
    page.AddFigure("Slow spans", FormatCount(slow_count));
    page.AddFigure("Slowest", FormatDuration(slowest));
  }
  WarnOfSampledTags(tags, page);
}

}  // namespace spanprof
