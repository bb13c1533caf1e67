#include "cli/report/span_details.h"

#include <algorithm>
#include <functional>
#include <set>
#include <tuple>
#include <utility>

#include "cli/profile/parallel.h"
#include "cli/report/thinning.h"
#include "cli/why/span_trails.h"

namespace spanprof {
namespace {

// Of the slowest spans, which have a budget of their own.
constexpr size_t kSlowestDetailed = 200;

struct DetailBudget {
  size_t costs;
  size_t pieces;
};
constexpr DetailBudget kSlowestBudget{.costs = 40'000, .pieces = 40'000};
constexpr DetailBudget kOthersBudget{.costs = 180'000, .pieces = 130'000};
constexpr size_t kOthersInnerSpans = 45'000;
// More than this would not show, and would make the page slow to draw.
constexpr size_t kMaxPieces = 1000;

auto ActivityOf(const Slice& slice) {
  return std::tuple(slice.kind, slice.stack, slice.holder, slice.holder_stack);
}

std::vector<Slice> JoinRuns(const std::vector<Slice>& slices) {
  std::vector<Slice> runs;
  for (const Slice& slice : slices) {
    if (!runs.empty() && ActivityOf(runs.back()) == ActivityOf(slice)) {
      runs.back().weight = std::min(runs.back().weight + slice.weight, jfr::kMaxNanos);
    } else {
      runs.push_back(slice);
    }
  }
  return runs;
}

void FitInnerSpans(std::span<NestedSpans> all) {
  std::vector<size_t> sizes;
  for (const NestedSpans& nested : all) sizes.push_back(nested.inner.size());
  const size_t share = FairShare(std::move(sizes), kOthersInnerSpans);
  for (NestedSpans& nested : all) nested.KeepLongest(share);
}

void FitSlices(std::span<SpanDetail> details, const DetailBudget& budget) {
  std::vector<size_t> costs;
  std::vector<size_t> pieces;
  for (const SpanDetail& detail : details) {
    costs.push_back(detail.costs.size());
    pieces.push_back(detail.parts.pieces.size());
  }
  const size_t cost_share = FairShare(std::move(costs), budget.costs);
  const size_t piece_share = std::min(FairShare(std::move(pieces), budget.pieces), kMaxPieces);
  for (SpanDetail& detail : details) {
    const auto thin = [&](std::vector<Slice>& slices, size_t share) {
      if (slices.size() <= share) return;
      slices = Resample(slices, share, RandomKey(detail.parts.span));
      detail.thinned = true;
    };
    thin(detail.costs, cost_share);
    thin(detail.parts.pieces, piece_share);
  }
}

SpanDetail DetailOf(const Span& span, const NestedSpans& nested, const Timeline& timeline) {
  std::vector<Slice> slices;
  timeline.Within(span, slices);
  std::ranges::sort(slices, {}, ActivityOf);
  const SpanSource inner = [&](SpanStore::Visitor visit) { visit(0, nested.inner); };
  SpanTimeline parts = nested.inner.empty()
                           ? BareTimelineOf(span, timeline)
                           : std::move(BuildSpanTimelines({&span, 1}, inner, timeline)[0]);
  parts.nested_count = nested.inner_count;
  return {.costs = JoinRuns(slices), .parts = std::move(parts), .nesting = nested.nesting};
}

// The slowest overall, and the tags' slow ones in turn, so that no tag crowds another out.
std::vector<SpanDetail*> ChooseToFollow(std::span<SpanDetail> details, const PageTags& tags) {
  constexpr size_t kMostFollowed = 1000;
  std::vector<size_t> counts(tags.entries().size());
  std::vector<std::pair<size_t, SpanDetail*>> ranked;
  for (size_t i = 0; i < details.size(); ++i) {
    const Span& span = details[i].parts.span;
    if (i < kSlowestDetailed || tags.RoleOf(span) == SpanRole::kSlow)
      ranked.emplace_back(i < kSlowestDetailed ? 0 : ++counts[tags.PlaceOf(span.tag)], &details[i]);
  }
  std::ranges::sort(ranked);
  ranked.resize(std::min(ranked.size(), kMostFollowed));
  std::vector<SpanDetail*> chosen;
  chosen.reserve(ranked.size());
  for (const auto& [rank, detail] : ranked) chosen.push_back(detail);
  return chosen;
}

// One for each culprit, at the longest of the waits that it caused.
void AddEncounters(SpanDetail& detail, const Sightings& sightings) {
  constexpr size_t kMostEncounters = 3;
  constexpr size_t kMostBars = 60;
  std::vector<Slice> waits = detail.parts.pieces;
  std::ranges::stable_sort(waits, std::greater(), &Slice::weight);
  std::set<std::string_view> met;
  for (const Slice& wait : waits) {
    const auto trail = detail.trails.find(wait.start);
    if (trail == detail.trails.end() || trail->second.culprits.empty()) continue;
    const Culprit& culprit = trail->second.culprits[0];
    if (met.size() == kMostEncounters || !met.insert(culprit.frame).second) continue;
    if (std::optional<Encounter> found = FindEncounter(detail.parts, wait, culprit, sightings)) {
      for (Encounter::Lane& lane : found->lanes)
        lane.pieces = Coarsen(std::move(lane.pieces), found->window, kMostBars);
      detail.encounters.push_back(*std::move(found));
    }
  }
}

void FollowDetails(std::span<SpanDetail* const> details, const SpanSource& every_span,
                   const Timeline& timeline) {
  std::vector<SpanTimeline> requests;
  for (SpanDetail* detail : details) requests.push_back(std::move(detail->parts));
  std::vector<std::vector<Trail>> trails = FollowPieces(requests, timeline, every_span);
  const Sightings sightings(timeline);
  for (size_t i = 0; i < details.size(); ++i) {
    SpanDetail& detail = *details[i];
    detail.parts = std::move(requests[i]);
    detail.followed = true;
    for (size_t piece = 0; piece < trails[i].size(); ++piece) {
      if (Trail& trail = trails[i][piece]; trail.sought || !trail.peers.empty())
        detail.trails.emplace(detail.parts.pieces[piece].start, std::move(trail));
    }
    AddEncounters(detail, sightings);
  }
}

}  // namespace

std::vector<SpanDetail> DetailSpans(std::span<const Span> spans, const SpanSource& candidates,
                                    const SpanSource& every_span, const PageTags& tags,
                                    const Timeline& timeline) {
  const size_t slowest = std::min(spans.size(), kSlowestDetailed);
  std::vector<NestedSpans> nested =
      FindNestedSpans(spans, candidates, tags, timeline.profile().spans->traces());
  FitInnerSpans(std::span(nested).subspan(slowest));
  std::vector<SpanDetail> details(spans.size());
  ParallelFor(spans.size(),
              [&](size_t, size_t i) { details[i] = DetailOf(spans[i], nested[i], timeline); });
  FollowDetails(ChooseToFollow(details, tags), every_span, timeline);
  FitSlices(std::span(details).first(slowest), kSlowestBudget);
  FitSlices(std::span(details).subspan(slowest), kOthersBudget);
  return details;
}

}  // namespace spanprof
