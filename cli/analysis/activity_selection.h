#pragma once

#include <optional>

#include "cli/analysis/selection.h"

namespace spanprof {

// With all that tells where the threads' time went. That is kept whole: ask the selection what
// passes.
class ActivitySelection final : public Selection {
 public:
  using Selection::Selection;

  absl::Status Load(const Files& files);

  [[nodiscard]] const ActivityProfile& profile() const override { return profile_; }
  uint64_t CountSpans() override;

 private:
  Profile& mutable_profile() override { return profile_; }
  [[nodiscard]] std::span<const UnfinishedSpan> open_spans() const override {
    return profile_.activity.open_spans;
  }

  ActivityProfile profile_;
  std::optional<uint64_t> span_count_;
};

}  // namespace spanprof
