#include "cli/analysis/sample_selection.h"

#include "cli/analysis/no_match.h"
#include "common/status_macros.h"
#include "events/samples.h"

namespace spanprof {
namespace {

// For a profile that was asked for CPU samples.
bool HasOnlyWallSamples(const SampleProfile& profile) {
  return profile.samples.empty() &&
         profile.HoldsAny<events::WallClockSample, events::ExecutionSample>();
}

}  // namespace

absl::Status SampleSelection::Load(const Files& files) {
  RETURN_IF_ERROR(Read(files));
  const bool falls_back = !filter().event && HasOnlyWallSamples(profile_);
  if (falls_back) {
    event_ = "wall";
    RETURN_IF_ERROR(Read(files));
  }
  if ((filter().event || falls_back) && profile_.samples.empty())
    return NoSuchEvent(event_, profile_);
  RETURN_IF_ERROR(SelectThreadsAndStacks());
  FilterSamples();
  if (!filter().SelectsSpans()) return absl::OkStatus();

  RETURN_IF_ERROR(SelectSpans(files));
  KeepCovered(profile_.samples, *coverage_);
  if (profile_.samples.empty()) emptiness_.Update(NoSampleInSpans(CountSpans(), event_));
  return absl::OkStatus();
}

absl::Status SampleSelection::Read(const Files& files) {
  ASSIGN_OR_RETURN(profile_, LoadSamples(files, event_, RulesForTags(false), progress()));
  return absl::OkStatus();
}

void SampleSelection::FilterSamples() {
  const size_t dropped = std::erase_if(profile_.samples, [&](const Sample& sample) {
    return !KeepsTime(sample.thread, sample.time, sample.time) || !KeepsStack(sample.stack);
  });
  const std::vector<std::string> hints = LetterCaseHints(filter(), profile_.stacks);
  if (dropped != 0 && profile_.samples.empty()) {
    emptiness_ = NoSampleLeft(filter(), profile_, event_, hints);
  } else {
    profile_.warnings.insert(profile_.warnings.end(), hints.begin(), hints.end());
  }
}

const Coverage& SampleSelection::coverage() {
  if (!coverage_) coverage_ = Join(spans_and_partial(), traces(), profile_.samples);
  return *coverage_;
}

}  // namespace spanprof
