#include "cli/report/page_changes.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "cli/render/amounts.h"
#include "cli/render/change_wording.h"
#include "cli/report/page_sites.h"
#include "cli/report/page_tags.h"
#include "cli/text/format.h"

namespace spanprof {
namespace {

using nlohmann::json;

json ChangedTag(const TagChange& tag) {
  const auto mean = [&](size_t side) {
    return tag.counts[side] == 0 ? "" : FormatDuration(jfr::ClampNanos(tag.means[side]));
  };
  std::string conclusion(tag.causes.empty() ? kNoChange : kHowToReadChanges);
  if (!tag.InBoth()) conclusion = absl::StrCat("It ran ", WordTagChange(tag).summary, ".");
  return {{"name", PageText(tag.name)},
          {"count", tag.counts[1]},
          {"countBefore", tag.counts[0]},
          {"cells",
           {FormatCount(tag.counts[0]), FormatCount(tag.counts[1]), mean(0), mean(1),
            tag.InBoth() ? FormatChange(tag.change()) : ""}},
          {"answer", {{"conclusion", conclusion}, {"notes", json::array()}}},
          {"usual", json::array()}};
}

void AddCausesOfChange(const TagChange& tag, size_t place, PageData& page) {
  const Heading heading = WordTagChange(tag);
  const std::string context = absl::StrCat(PageText(heading.title), ": ", heading.summary);
  for (const Difference& cause : tag.causes) {
    const WordedSite site = WordChange(cause, tag);
    json& row =
        page.json["causes"].emplace_back(json{{"tag", place},
                                              {"frame", PageText(cause.frame)},
                                              {"site", SiteRow(site, context, {}, page.names)},
                                              {"culprit", ""},
                                              {"shrank", cause.change() < 0}});
    if (&cause == &tag.causes.front()) row["lead"] = LeadData(heading, site.trail, "", page.names);
  }
}

// The tables may fill up, so each side's heaviest stacks go in before the other's lighter ones.
void AddTimesByStack(std::span<const TagChange> tags,
                     const std::array<TimedRecording, 2>& recordings, PageData& page) {
  constexpr size_t kStacksAtATime = 500;
  std::array<std::vector<std::pair<size_t, TimeInStack>>, 2> times;
  for (size_t side = 0; side < 2; ++side) {
    for (size_t place = 0; place < tags.size(); ++place) {
      if (!tags[place].InBoth()) continue;
      for (const TimeInStack& one : tags[place].times[side]) times[side].emplace_back(place, one);
    }
    std::ranges::sort(times[side], {}, [&](const std::pair<size_t, TimeInStack>& item) {
      const auto& [place, one] = item;
      return std::tuple(-one.time * static_cast<double>(tags[place].counts[side]), place, one.stack,
                        one.kind);
    });
  }
  std::map<std::tuple<size_t, TimeKind, uint32_t>, std::array<double, 2>> sums;
  for (size_t done = 0; done < std::max(times[0].size(), times[1].size()); done += kStacksAtATime) {
    for (size_t side = 0; side < 2; ++side) {
      page.stacks.CompareFrom(recordings[side].selection.profile().stacks);
      for (const auto& [place, one] :
           times[side] | std::views::drop(done) | std::views::take(kStacksAtATime)) {
        const uint32_t stack =
            page.StackOf({.samples = one.exact ? 0U : 1U, .stack = one.stack, .kind = one.kind});
        sums[{place, one.kind, stack}][side] += one.time;
      }
    }
  }
  PageTable& rows = page.AddTable("changes", {"tag", "kind", "stack", "before", "after"});
  for (const auto& [key, time] : sums) {
    rows.AddRow(std::get<0>(key), std::get<1>(key), std::get<2>(key), static_cast<float>(time[0]),
                static_cast<float>(time[1]));
  }
}

}  // namespace

void AddChanges(const Changes& changes, const std::array<TimedRecording, 2>& recordings,
                PageData& page) {
  const std::span<const TagChange> listed =
      std::span(changes.tags).first(std::min(changes.tags.size(), PageTags::kMaxListed));
  page.json["tagColumns"] = {"Spans before", "Spans after", "Mean before", "Mean after", "Change"};
  for (size_t place = 0; place < listed.size(); ++place) {
    page.json["tags"].push_back(ChangedTag(listed[place]));
    AddCausesOfChange(listed[place], place, page);
  }
  page.json["answer"] = {
      {"conclusion", page.json["causes"].empty() ? kNoChange : kHowToReadChanges},
      {"notes", json::array()}};
  for (const std::string& note : changes.notes) page.json["notes"].push_back(Printable(note));
  if (listed.size() < changes.tags.size()) {
    page.Warn(absl::StrCat("The page has the ", listed.size(), " tags that changed most, of ",
                           FormatCount(changes.tags.size()), "; --tag picks others."));
  }
  std::array<uint64_t, 2> counts{};
  for (const TagChange& tag : changes.tags)
    counts = {counts[0] + tag.counts[0], counts[1] + tag.counts[1]};
  page.AddFigure("Spans before", FormatCount(counts[0]));
  page.AddFigure("Spans after", FormatCount(counts[1]));
  AddTimesByStack(listed, recordings, page);
}

}  // namespace spanprof
