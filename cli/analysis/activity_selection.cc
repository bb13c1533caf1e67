#include "cli/analysis/activity_selection.h"

#include "cli/analysis/join.h"
#include "cli/analysis/no_match.h"
#include "common/status_macros.h"

namespace spanprof {

absl::Status ActivitySelection::Load(const Files& files) {
  ASSIGN_OR_RETURN(profile_, LoadActivity(files, RulesForTags(true), progress()));
  RETURN_IF_ERROR(SelectThreadsAndStacks());
  for (std::string& hint : LetterCaseHints(filter(), profile_.stacks))
    profile_.warnings.push_back(std::move(hint));
  if (!filter().SelectsSpans()) return absl::OkStatus();

  if (!filter().tags.empty()) SelectAmongEveryTag();
  return SelectSpans(files);
}

uint64_t ActivitySelection::CountSpans() {
  if (!span_count_) span_count_ = Join(spans_and_partial(), traces(), {}).span_count;
  return *span_count_;
}

}  // namespace spanprof
