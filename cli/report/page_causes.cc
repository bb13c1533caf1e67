#include "cli/report/page_causes.h"

#include <ranges>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "cli/render/why_wording.h"
#include "cli/text/format.h"

namespace spanprof {
namespace {

using nlohmann::json;

json AddStack(const NamedStack& stack, std::string_view marked, PageData& page) {
  std::vector<TextId> frames;
  frames.reserve(stack.names().size());
  for (const std::string& frame : stack.names()) frames.push_back(page.names.Add(frame));
  return {{"frames", frames},
          {"excerpt", stack.Excerpt(marked)},
          {"inner", stack.InnermostOutsideJdk().value_or(0)}};
}

json AddSite(const TimeSite& site, PageData& page) {
  constexpr size_t kMaxCallers = 8;
  json callers = json::array();
  for (const Caller& caller : site.callers | std::views::take(kMaxCallers))
    callers.push_back(PageText(caller.frame));
  return {{"kind", KindName(site.kind)},
          {"frame", PageText(site.frame)},
          {"stack", AddStack(site.stack, site.frame, page)},
          {"callers", callers},
          {"callerCount", site.callers.size()},
          {"holder", AddStack(site.holder, site.holder_frame, page)},
          {"holderFrame", PageText(site.holder_frame)},
          {"holderThread", PageText(site.holder_thread)}};
}

json AddUsual(const TagFinding& finding, PageData& page) {
  constexpr size_t kMaxParts = 4;
  json parts = json::array();
  for (const UsualPart& part : finding.usual | std::views::take(kMaxParts))
    parts.push_back({{"site", AddSite(part, page)}, {"time", part.time}, {"share", part.share}});
  return parts;
}

// `cycle` is the length of the deadlock that they are in, or 0.
void AddStuck(const StuckThreads& group, size_t cycle, PageData& page) {
  constexpr size_t kMaxGroups = 50;
  constexpr size_t kMaxNames = 20;
  page.json["stuckCount"] = page.json.value("stuckCount", size_t{0}) + 1;
  if (page.json["stuck"].size() == kMaxGroups) return;
  json names = json::array();
  for (const std::string& name : group.threads | std::views::take(kMaxNames))
    names.push_back(PageText(name));
  page.json["stuck"].push_back({{"site", AddSite(group, page)},
                                {"threads", names},
                                {"threadCount", group.threads.size()},
                                {"duration", group.duration},
                                {"cycle", cycle},
                                {"deadlock", group.deadlock}});
}

void AddTags(const Explanation& explanation, const PageTags& tags, PageData& page) {
  json& entries = page.json["tags"];
  uint64_t count = 0;
  for (const PageTag& tag : tags.entries()) {
    entries.push_back({{"name", tag.name},
                       {"count", tag.count},
                       {"p50", tag.p50 ? json(*tag.p50) : json()},
                       {"p99", tag.p99 ? json(*tag.p99) : json()},
                       {"max", tag.max}});
    count += tag.count;
  }
  uint64_t slow_count = 0;
  for (const TagFinding& finding : explanation.tags) {
    slow_count += finding.slow_count;
    if (!tags.Lists(finding.tag)) continue;
    entries[tags.PlaceOf(finding.tag)]["finding"] = {
        {"slowCount", finding.slow_count},
        {"threshold", finding.threshold ? json(*finding.threshold) : json()},
        {"slowMean", finding.slow_mean},
        {"normalMean", finding.normal_mean},
        {"hung", WordTag(finding, page.profile).hung},
        {"usualMean", finding.usual_mean},
        {"usual", AddUsual(finding, page)},
        {"usualMatters", finding.UsualMatters()},
        {"note", Printable(finding.note)},
        {"summedUp", finding.summed_up}};
  }
  page.json["spanCount"] = count;
  page.json["slowCount"] = slow_count;
}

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

void AddStuckThreads(const Explanation& explanation, PageData& page) {
  for (const Deadlock& deadlock : explanation.deadlocks) {
    for (const StuckThreads& member : deadlock.members)
      AddStuck(member, deadlock.members.size(), page);
  }
  for (const StuckThreads& group : explanation.stuck) AddStuck(group, 0, page);
}

void AddCauses(const Explanation& explanation, const PageTags& tags, PageData& page) {
  AddTags(explanation, tags, page);
  WarnOfSampledTags(tags, page);
  for (const Cause& cause : explanation.causes | std::views::take(PageTags::kMaxCauses)) {
    page.json["causes"].push_back({{"tag", tags.PlaceOf(cause.tag)},
                                   {"site", AddSite(cause, page)},
                                   {"excess", cause.excess},
                                   {"totalExcess", cause.total_excess},
                                   {"normal", cause.normal},
                                   {"share", cause.share},
                                   {"requests", cause.requests},
                                   {"open", cause.open},
                                   {"deadlock", cause.deadlock}});
  }
  page.json["causeCount"] = explanation.causes.size();
  json& remarks = page.json["remarks"];
  for (const std::string& note : explanation.notes) remarks.push_back(Printable(note));
  if (explanation.causes.size() > PageTags::kMaxCauses) {
    remarks.push_back(absl::StrCat("These are the first ", PageTags::kMaxCauses, " of ",
                                   FormatCount(explanation.causes.size(), "cause"),
                                   "; narrow the report with --tag to see others."));
  }
}

}  // namespace spanprof
