#include "cli/why/changes.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "cli/text/format.h"
#include "cli/why/advice.h"
#include "cli/why/threshold.h"
#include "cli/why/trails.h"

namespace spanprof {
namespace {

using GroupsByTag = std::map<std::optional<std::string_view>,
                             std::pair<std::string_view, std::array<RequestGroup, 2>>>;

double MinChange(const std::array<RequestGroup, 2>& groups) {
  const double before = groups[0].breakdown->mean();
  const double after = groups[1].breakdown->mean();
  return std::max(std::abs(after - before) / 10, std::max(before, after) / 50);
}

// A tag may call a callee from one place only, while the others show that the callee has changed.
Callees FindCalleesAcrossTags(const GroupsByTag& by_tag, const CallPaths& paths) {
  std::array<TimeBreakdown, 2> all;
  std::array<RequestGroup, 2> groups{};
  size_t tags = 0;
  for (const auto& [tag, found] : by_tag) {
    const std::array<RequestGroup, 2>& of_tag = found.second;
    if (of_tag[0].breakdown == nullptr || of_tag[1].breakdown == nullptr) continue;
    ++tags;
    for (size_t side = 0; side < 2; ++side) {
      all[side].Merge(*of_tag[side].breakdown);
      groups[side] = {&all[side], of_tag[side].profile};
    }
  }
  return tags < 2 ? Callees() : FindCalleesOfAllTags(groups, paths, MinChange(groups));
}

std::vector<Difference> CausesOfChange(const std::array<RequestGroup, 2>& groups,
                                       const CallPaths& paths, const Callees& shared) {
  const double min_change = MinChange(groups);
  std::vector<Difference> causes = Compare(groups, paths, min_change, shared);
  if (const double left = LeftUnexplained(groups, min_change); left != 0)
    causes.push_back(Unexplained(left));
  std::ranges::sort(causes, {}, [](const Difference& cause) {
    return std::tuple(-std::abs(cause.change()), cause.kind, std::string_view(cause.frame));
  });
  return causes;
}

// The names of each recording's most frequent tags. There may be a tag for every request.
absl::flat_hash_set<std::string_view> ChooseTags(const std::array<TimedRecording, 2>& recordings,
                                                 std::vector<std::string>& notes) {
  constexpr size_t kMostTags = 1000;
  absl::flat_hash_set<std::string_view> chosen;
  for (size_t side = 0; side < 2; ++side) {
    const ActivitySelection& selection = recordings[side].selection;
    std::vector<std::pair<uint64_t, TagId>> tags;
    std::vector<TagId> rare_tags;
    Histograms(selection.spans()).ForEach([&](TagId tag, auto bins) {
      if (tags.emplace_back(CountOf(bins), tag).first < kRareBelow) rare_tags.push_back(tag);
    });
    std::vector<std::string> advice = AdviseOnGroups(selection.tags(), rare_tags);
    if (tags.size() > kMostTags) {
      std::ranges::nth_element(tags, tags.begin() + kMostTags, std::greater());
      tags.resize(kMostTags);
      advice.push_back(
          absl::StrCat("Only the ", FormatCount(kMostTags), " most frequent tags are compared."));
    }
    if (!selection.profile().tallies.all().empty())
      advice.emplace_back(
          "Only the moments around slow requests were saved, so counts are too low and means lean "
          "slow.");
    for (const auto& [count, tag] : tags) chosen.insert(selection.tags().Name(tag));
    for (const auto& part : {advice, AdviseOnCapture(selection)}) {
      for (const std::string& note : part)
        notes.push_back(absl::StrCat(side == 0 ? "Before: " : "After: ", note));
    }
  }
  return chosen;
}

}  // namespace

Changes FindChanges(const std::array<TimedRecording, 2>& recordings) {
  Changes changes;
  CallPaths paths;
  std::array<absl::flat_hash_map<TagId, TagBreakdowns>, 2> breakdowns;
  GroupsByTag by_tag;
  const absl::flat_hash_set<std::string_view> chosen = ChooseTags(recordings, changes.notes);
  for (size_t side = 0; side < 2; ++side) {
    const ActivitySelection& selection = recordings[side].selection;
    const TagTable& tags = selection.tags();
    std::vector<bool> compared(tags.size());
    for (TagId tag = 0; tag < tags.size(); ++tag) compared[tag] = chosen.contains(tags.Name(tag));
    breakdowns[side] =
        BreakDownByTag(selection.spans(), recordings[side].timeline, [&](const Span& span) {
          return span.tag >= compared.size() || compared[span.tag] ? LatencyClass::kBaseline
                                                                   : LatencyClass::kIgnored;
        });
    std::vector<RequestGroup> of_side;
    for (const auto& [tag, pair] : breakdowns[side]) {
      auto& [name, groups] = by_tag[tags.Text(tag)];
      name = tags.Name(tag);
      groups[side] = {&pair.normal, &selection.profile()};
      of_side.push_back(groups[side]);
    }
    AddStacks(of_side, paths);
  }
  const Callees shared = FindCalleesAcrossTags(by_tag, paths);
  for (const auto& [tag, found] : by_tag) {
    const auto& [name, groups] = found;
    TagChange& change = changes.tags.emplace_back();
    change.tag = tag;
    change.name = name;
    for (size_t side = 0; side < 2; ++side) {
      if (groups[side].breakdown == nullptr) continue;
      change.counts[side] = groups[side].breakdown->count();
      change.means[side] = groups[side].breakdown->mean();
      for (const auto& [key, entry] : groups[side].breakdown->entries()) {
        change.times[side].push_back(
            {key.kind, key.stack, key.exact, groups[side].breakdown->PerRequest(entry.time)});
      }
    }
    if (change.InBoth()) change.causes = CausesOfChange(groups, paths, shared);
  }
  std::ranges::stable_sort(changes.tags, {},
                           [](const TagChange& change) { return -std::abs(change.change()); });
  FollowCausesOf(changes, recordings);
  return changes;
}

}  // namespace spanprof
