#include "cli/commands/read_job.h"
#include "cli/render/why_json.h"
#include "cli/render/why_text.h"
#include "cli/why/explain.h"
#include "common/status_macros.h"

namespace spanprof {

absl::Status Why(const ReadOptions& read, const WhyOptions& options) {
  ReadJob job;
  RETURN_IF_ERROR(job.LoadActivity(read));
  const Explanation explanation = Explain(job.activity(), job.timeline());
  if (!explanation.HasStuckThreads()) RETURN_IF_ERROR(job.RequireSpans());
  job.EndProgress();

  Output out = Output::Stdout();
  if (JsonWriter json(out); read.json) {
    json.Document([&] {
      WriteExplanation(explanation, job.profile(), json);
      job.WriteCaveats(json);
    });
  } else {
    PrintExplanation(explanation, job.timeline(), options.limit,
                     options.whole_stacks ? StackLength::kWhole : StackLength::kExcerpt, out);
  }
  return out.Finish();
}

}  // namespace spanprof
