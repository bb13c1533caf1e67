#include "cli/analysis/activity_selection.h"

#include <atomic>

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
  if (span_count_) return *span_count_;
  std::atomic<uint64_t> count = 0;
  spans_and_partial()([&](size_t, std::span<const Span> batch) { count += batch.size(); });
  return span_count_.emplace(count);
}

}  // namespace spanprof
