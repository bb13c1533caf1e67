#include "cli/commands/read_job.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/str_cat.h"
#include "cli/analysis/no_match.h"
#include "cli/profile/event_kinds.h"
#include "cli/render/format.h"
#include "cli/render/messages.h"
#include "common/status_macros.h"

namespace spanprof {

absl::Status ReadJob::Load(const ReadOptions& options) {
  ASSIGN_OR_RETURN(Filter filter, Filter::Parse(options.filter));
  Selection::Files files;
  for (const std::string& path : options.files) {
    ASSIGN_OR_RETURN(files.emplace_back(), Source::Open(path));
  }
  selection_ = std::make_unique<Selection>(std::move(filter), progress_);
  absl::Status status = selection_->Load(files);
  fell_back_ = !options.filter.event && selection_->event() != "cpu";
  return status;
}

absl::Status ReadJob::LoadActivity(const ReadOptions& options) {
  if (options.filter.event)
    return absl::InvalidArgumentError("this command weighs all kinds of time; leave out --event");
  ReadOptions all = options;
  all.filter.event = kAllTime;
  RETURN_IF_ERROR(Load(all));
  timeline_ = std::make_unique<Timeline>(
      profile(), [this](StackId stack) { return selection_->KeepsStack(stack); });
  return absl::OkStatus();
}

absl::Status ReadJob::RequireSpans() {
  if (!HasSpans(profile())) {
    return absl::NotFoundError(
        "the recording has no spans; mark requests with one.profiler.Span, or see all CPU time "
        "with `spanprof tree`");
  }
  return selection_->RequireSpans();
}

absl::Status ReadJob::LoadTimeline(const ReadOptions& options) {
  RETURN_IF_ERROR(LoadActivity(options));
  return RequireSpans();
}

absl::Status RequireNotAnInput(const ReadOptions& read, const std::string& output) {
  for (const std::string& file : read.files) {
    if (std::error_code missing; std::filesystem::equivalent(file, output, missing)) {
      return absl::InvalidArgumentError(
          absl::StrCat(output, " is also an input; name another output"));
    }
  }
  return absl::OkStatus();
}

ReadJob::~ReadJob() {
  constexpr size_t kMaxWarnings = 10;
  EndProgress();
  if (selection_ == nullptr) return;
  if (fell_back_) PrintNote("the recording has no CPU samples, so these are wall-clock samples");
  const std::vector<std::string>& warnings = profile().warnings;
  for (size_t i = 0; i < std::min(warnings.size(), kMaxWarnings); ++i) PrintWarning(warnings[i]);
  if (warnings.size() > kMaxWarnings) {
    PrintWarning(absl::StrCat("and ", warnings.size() - kMaxWarnings,
                              " more; `spanprof info --json` lists all"));
  }
  for (const auto& [kind, loss] : profile().losses) PrintWarning(FormatLoss(loss));
}

void ReadJob::WriteCaveats(JsonWriter& json) {
  json.Key("losses").Object([&] {
    for (const auto& [kind, loss] : profile().losses) json.Field(kind, loss.count);
  });
  json.Key("warnings").Array([&] {
    for (const std::string& warning : profile().warnings) json.Value(warning);
  });
}

}  // namespace spanprof
