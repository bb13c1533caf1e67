#include <string>

#include "absl/strings/str_cat.h"
#include "cli/commands/read_job.h"
#include "cli/report/page.h"
#include "cli/text/messages.h"
#include "common/status_macros.h"

namespace spanprof {
namespace {

absl::StatusOr<std::string> MakePage(const ReadOptions& read, ReadJob& job) {
  Explanation explanation;
  absl::Status with_spans = job.LoadActivity(read);
  if (with_spans.ok()) {
    explanation = Explain(job.activity(), job.timeline());
    if (!explanation.tags.empty())
      return PageOfSpans(read.files, job.activity(), job.timeline(), explanation);
  }

  // A recording without spans still has a flame graph, of the samples that `tree` shows.
  absl::Status with_samples = job.LoadSamples(read);
  if (!with_samples.ok()) return read.filter.event || with_spans.ok() ? with_samples : with_spans;
  if (!explanation.HasStuckThreads()) {
    if (job.samples().HasSpans()) RETURN_IF_ERROR(with_spans);
    RETURN_IF_ERROR(job.samples().RequireSpans());
    RETURN_IF_ERROR(job.samples().RequireSamples());
  }
  return PageOfSamples(read.files, job.samples(), explanation);
}

}  // namespace

absl::Status Report(const ReadOptions& read, const ReportOptions& options) {
  RETURN_IF_ERROR(RequireNotAnInput(read, options.output));
  ReadJob job;
  ASSIGN_OR_RETURN(const std::string page, MakePage(read, job));
  job.EndProgress();
  ASSIGN_OR_RETURN(Output out, Output::Create(options.output));
  out.Write(page);
  RETURN_IF_ERROR(out.Finish());
  if (options.output != "-")
    PrintNote(absl::StrCat("wrote ", options.output, "; open it in a browser"));
  return absl::OkStatus();
}

}  // namespace spanprof
