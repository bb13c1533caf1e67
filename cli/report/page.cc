#include "cli/report/page.h"

#include <algorithm>
#include <functional>
#include <vector>

#include "absl/strings/str_cat.h"
#include "cli/report/page_changes.h"
#include "cli/report/page_data.h"
#include "cli/report/page_findings.h"
#include "cli/report/page_heading.h"
#include "cli/report/page_samples.h"
#include "cli/report/page_spans.h"
#include "cli/text/format.h"
#include "cli/why/trace_patterns.h"

namespace spanprof {
namespace {

constexpr size_t kMaxPauses = 20'000;

void StartPage(std::span<const std::string> files, const Selection& selection,
               const Explanation& explanation, PageData& page) {
  AddHeading(TitleOf(files), selection, page);
  AddWarnings(page.profile, "", page);
  const Interval window = WindowOf(selection);
  page.AddFigure("Period", FormatDuration(window.end - window.start));
  AddStuckThreads(explanation, page);
}

void AddPauses(std::span<const Interval> all, const Interval& window, PageData& page) {
  const auto length = [](const Interval& pause) { return pause.end - pause.start; };
  std::vector<Interval> pauses;
  int64_t total = 0;
  for (const Interval& pause : all) {
    if (pause.end < window.start || pause.start > window.end) continue;
    pauses.push_back(pause);
    total += length(pause);
  }
  if (!pauses.empty())
    page.AddFigure(FormatCount(pauses.size(), "GC pause"), FormatDuration(total));
  if (pauses.size() > kMaxPauses) {
    std::ranges::sort(pauses, std::greater(), length);
    pauses.resize(kMaxPauses);
    page.Warn(absl::StrCat("Only the longest ", FormatCount(kMaxPauses), " GC pauses are drawn."));
  }
  PageTable& rows = page.AddTable("pauses", {"start", "duration"});
  for (const Interval& pause : pauses) rows.AddRow(pause.start - page.profile.start, length(pause));
}

void AnswerWithoutSpans(const Explanation& explanation, PageData& page) {
  nlohmann::json notes = nlohmann::json::array();
  if (!explanation.trace_patterns.empty()) {
    notes.push_back(Printable("To make requests of the methods that were seen at work: " +
                              TraceCommand(explanation.trace_patterns)));
  }
  page.json["answer"] = {
      {"conclusion", "This recording has no spans or requests, so there are no causes to rank."},
      {"notes", notes}};
}

}  // namespace

std::string PageOfSpans(std::span<const std::string> files, const ActivitySelection& selection,
                        const Timeline& timeline, const Explanation& explanation) {
  PageData page(selection.profile(), "spans");
  StartPage(files, selection, explanation, page);
  page.stacks.LeaveOutInnerNativeFrames();
  // --latency says which spans are slow; the others are what they are compared with.
  const SpanSource spans = [&](SpanStore::Visitor visit) {
    selection.spans_of_any_latency()(visit);
    visit(0, explanation.hung);
  };
  const PageTags tags(spans, selection.Unsaved(), selection.tags(), explanation);
  AddTags(tags, explanation, page);
  AddFindings(explanation, timeline, tags, page);
  AddPauses(timeline.pauses(), WindowOf(selection), page);
  AddSpans(spans, selection.every_span(), tags, timeline, page);
  AddAllocations(selection, &tags, page);
  return page.Finish();
}

std::string PageOfThreads(std::span<const std::string> files, const ActivitySelection& selection,
                          const Timeline& timeline, const Explanation& explanation) {
  PageData page(selection.profile(), "samples");
  StartPage(files, selection, explanation, page);
  page.stacks.LeaveOutInnerNativeFrames();
  AnswerWithoutSpans(explanation, page);
  AddThreadTimes(selection, timeline, page);
  AddAllocations(selection, nullptr, page);
  return page.Finish();
}

std::string PageOfSamples(std::span<const std::string> files, const SampleSelection& selection,
                          const Explanation& explanation) {
  PageData page(selection.profile(), "samples");
  StartPage(files, selection, explanation, page);
  AnswerWithoutSpans(explanation, page);
  AddSamples(selection, page);
  return page.Finish();
}

std::string PageOfChanges(std::span<const std::string> files,
                          const std::array<TimedRecording, 2>& recordings, const Changes& changes) {
  const ActivitySelection& after = recordings[1].selection;
  PageData page(after.profile(), "comparison");
  std::array<std::string, 2> titles = {TitleOf(files.first(1)), TitleOf(files.last(1))};
  if (titles[0] == titles[1]) titles = {titles[0] + " before", titles[1] + " after"};
  AddHeading(absl::StrCat(titles[0], " → ", titles[1]), after, page);
  AddWarnings(recordings[0].selection.profile(), "Before: ", page);
  AddWarnings(after.profile(), "After: ", page);
  page.stacks.LeaveOutInnerNativeFrames();
  AddChanges(changes, recordings, page);
  return page.Finish();
}

}  // namespace spanprof
