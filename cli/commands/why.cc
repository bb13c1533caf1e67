#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/commands/read_job.h"
#include "cli/render/cause_view.h"
#include "cli/render/format.h"
#include "cli/why/explain.h"
#include "common/status_macros.h"

namespace spanprof {
namespace {

int64_t ExcessWhereSeen(const Cause& cause) {
  return cause.total_excess / static_cast<int64_t>(cause.requests);
}

void WriteCause(const Cause& cause, const TagTable& tags, JsonWriter& json) {
  json.Field("tag", tags.Text(cause.tag)).Field("kind", KindName(cause.kind));
  json.Field("excess_ms", ToMillis(cause.excess))
      .Field("total_excess_ms", ToMillis(cause.total_excess))
      .Field("normal_ms", ToMillis(cause.normal));
  json.Field("share", cause.share)
      .Field("requests", cause.requests)
      .Field("samples", cause.samples);
  if (cause.requests != 0) json.Field("excess_where_seen_ms", ToMillis(ExcessWhereSeen(cause)));
  json.Field("frame", cause.frame);
  WriteTexts("stack", cause.stack.names(), json);
  WriteTexts("holder", cause.holder.names(), json);
  if (!cause.holder_thread.empty()) json.Field("holder_thread", cause.holder_thread);
}

void WriteFinding(const TagFinding& finding, const Profile& profile, JsonWriter& json) {
  constexpr std::array kVerdicts = {"explained", "steady", "too_few_requests", "too_few_samples",
                                    "no_normal_requests"};
  json.Field("tag", profile.spans->tags.Text(finding.tag))
      .Field("verdict", kVerdicts.at(static_cast<size_t>(finding.verdict)));
  json.Field("count", finding.count).Field("slow_count", finding.slow_count);
  if (finding.threshold) json.Field("threshold_ms", ToMillis(*finding.threshold));
  if (finding.slow_count != 0) json.Field("slow_mean_ms", ToMillis(finding.slow_mean));
  if (finding.normal_mean != 0) json.Field("normal_mean_ms", ToMillis(finding.normal_mean));
  if (!finding.note.empty()) json.Field("note", finding.note);
  json.Field("sampled", profile.sampled_tags.contains(finding.tag));
}

void WriteExplanation(const Explanation& explanation, const Profile& profile, JsonWriter& json) {
  json.Key("causes").Array([&] {
    for (const Cause& cause : explanation.causes)
      json.Object([&] { WriteCause(cause, profile.spans->tags, json); });
  });
  json.Key("tags").Array([&] {
    for (const TagFinding& finding : explanation.tags)
      json.Object([&] { WriteFinding(finding, profile, json); });
  });
  WriteTexts("notes", explanation.notes, json);
}

std::string DescribeRequests(const TagFinding& finding) {
  if (finding.slow_count == 0 || finding.slow_count == finding.count)
    return FormatCount(finding.count, "request");
  return absl::StrFormat(
      "%s of %s (%s) took %s or more: %s on average, against %s", FormatCount(finding.slow_count),
      FormatCount(finding.count, "request"),
      FormatShare(static_cast<double>(finding.slow_count) / static_cast<double>(finding.count)),
      FormatDuration(finding.threshold.value_or(0)), FormatDuration(finding.slow_mean),
      FormatDuration(finding.normal_mean));
}

void PrintCause(const Cause& cause, uint64_t slow_count, bool whole_stacks, Output& out) {
  constexpr std::string_view kIndent = "                     ";
  const bool has_code = cause.stack.names().size() > 1 || !cause.frame.starts_with('[');
  out.Write(absl::StrFormat("  %10s %4s  %s", FormatChange(static_cast<double>(cause.excess)),
                            FormatShare(cause.share), KindName(cause.kind)),
            Style::kHot);
  out.Write(absl::StrCat(": ", CauseMeaning(cause.kind, cause.frame), has_code ? " in " : ""));
  if (has_code) out.Write(Printable(cause.frame), Style::kBold);
  if (cause.requests != 0 && cause.requests < slow_count) {
    out.Write(absl::StrCat(" (seen in ", FormatCount(cause.requests), " of them)"));
  }
  out.Write("\n");
  if (has_code) PrintStack(cause.stack, cause.frame, whole_stacks, kIndent, out);
  if (cause.holder_thread.empty()) return;
  out.Write(
      absl::StrCat(kIndent.substr(2), "held by thread ", Printable(cause.holder_thread), "\n"));
  PrintStack(cause.holder, cause.holder_frame, whole_stacks, kIndent, out);
}

void PrintExplanation(const Explanation& explanation, const TagTable& tags,
                      const WhyOptions& options, Output& out) {
  // Those that are summed up come last.
  const size_t listed = std::ranges::count(explanation.tags, false, &TagFinding::summed_up);
  const size_t shown = std::min(listed, options.limit);
  for (const TagFinding& finding : std::span(explanation.tags).first(shown)) {
    out.Write(Printable(tags.Name(finding.tag)), Style::kBold);
    out.Write(absl::StrCat(": ", DescribeRequests(finding), "\n"));
    if (!finding.note.empty()) out.Write(absl::StrCat("  ", finding.note, "\n"));
    for (const Cause& cause : explanation.causes) {
      if (cause.tag == finding.tag)
        PrintCause(cause, finding.slow_count, options.whole_stacks, out);
    }
    out.Write("\n");
  }
  if (shown < listed) {
    out.Write(absl::StrCat(FormatCount(listed - shown, "more tag"), "; see --limit\n\n"));
  }
  out.Write(explanation.causes.empty()
                ? "No cause found.\n"
                : "Each + is how much more of that time a slow request has than a normal one, on "
                  "average.\n");
  PrintNotes(explanation.notes, out);
}

}  // namespace

absl::Status Why(const ReadOptions& read, const WhyOptions& options) {
  ReadJob job;
  RETURN_IF_ERROR(job.LoadTimeline(read));
  const Explanation explanation = Explain(job.selection(), job.timeline());
  job.EndProgress();

  Output out = Output::Stdout();
  if (JsonWriter json(out); read.json) {
    json.Document([&] {
      WriteExplanation(explanation, job.profile(), json);
      job.WriteCaveats(json);
    });
  } else {
    PrintExplanation(explanation, job.selection().tags(), options, out);
  }
  return out.Finish();
}

}  // namespace spanprof
