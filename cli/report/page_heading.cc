#include "cli/report/page_heading.h"

#include <algorithm>
#include <ranges>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "cli/render/amounts.h"
#include "cli/text/format.h"

namespace spanprof {
namespace {

// Those who are shown a page have not seen the command that made it.
std::string DescribeFilter(const Filter& filter) {
  std::string text;
  const auto add = [&](std::string_view option, const std::vector<Pattern>& patterns) {
    for (const Pattern& pattern : patterns)
      absl::StrAppend(&text, " ", option, " ", pattern.text());
  };
  add("--tag", filter.tags);
  add("--group", filter.groups);
  add("--thread", filter.threads);
  add("--include", filter.include);
  add("--exclude", filter.exclude);
  if (const std::optional<LatencyBound>& latency = filter.latency) {
    absl::StrAppend(&text, " --latency ",
                    latency->percentile ? absl::StrCat("p", *latency->percentile)
                                        : FormatDuration(latency->nanos));
  }
  return text;
}

}  // namespace

Interval WindowOf(const Selection& selection) {
  const Profile& profile = selection.profile();
  const Filter& filter = selection.filter();
  Interval window{.start = profile.start, .end = profile.end};
  if (filter.from) window.start = std::max(window.start, filter.from->Resolve(profile));
  if (filter.to) window.end = std::min(window.end, filter.to->Resolve(profile));
  window.end = std::max(window.start, window.end);
  return window;
}

void AddHeading(std::span<const std::string> files, const Selection& selection, PageData& page) {
  constexpr size_t kMaxWarnings = 10;
  const Profile& profile = page.profile;
  std::string title = PageText(files[0].substr(files[0].rfind('/') + 1));
  if (files.size() > 1)
    absl::StrAppend(&title, " and ", FormatCount(files.size() - 1, "more file"));
  page.json["title"] = title;

  const Interval window = WindowOf(selection);
  page.json["from"] = window.start - profile.start;
  page.json["to"] = window.end - profile.start;
  page.AddFigure("Period", FormatDuration(window.end - window.start));
  page.json["began"] = profile.start / 1'000'000;
  nlohmann::json& about = page.json["about"];
  // Arguments may hold secrets, and a page is for passing around: only the main class or jar.
  if (profile.jvms.size() == 1) {
    const std::string& command = profile.jvms[0].command;
    const std::string main = command.substr(0, command.find(' '));
    if (!main.empty()) about.push_back(PageText(main.substr(main.rfind('/') + 1)));
  } else if (!profile.jvms.empty()) {
    about.push_back(FormatCount(profile.jvms.size(), "JVM"));
  }
  if (const std::string filter_text = DescribeFilter(selection.filter()); !filter_text.empty())
    about.push_back(PageText("made with" + filter_text));

  for (const auto& [kind, loss] : profile.losses | std::views::take(2 * kMaxWarnings))
    page.Warn(PageText(FormatLoss(loss)));
  for (const std::string& warning : profile.warnings | std::views::take(kMaxWarnings))
    page.Warn(PageText(warning));
  if (profile.warnings.size() > kMaxWarnings) {
    page.Warn(absl::StrCat(FormatCount(profile.warnings.size() - kMaxWarnings, "more warning"),
                           "; `spanprof info --json` lists all"));
  }
}

}  // namespace spanprof
