#pragma once

#include <optional>
#include <string>

#include "cli/analysis/join.h"
#include "cli/analysis/selection.h"

namespace spanprof {

// With the samples of one kind that pass the filter.
class SampleSelection final : public Selection {
 public:
  using Selection::Selection;

  absl::Status Load(const Files& files);

  // Its samples are the selected ones.
  [[nodiscard]] const SampleProfile& profile() const override { return profile_; }
  [[nodiscard]] const std::string& event() const { return event_; }
  // Fails if the filters have left no samples. A recording that has none to begin with passes.
  [[nodiscard]] absl::Status RequireSamples() const { return emptiness_; }
  // Joins samples and spans on first use.
  const Coverage& coverage();
  uint64_t CountSpans() override { return coverage().span_count; }

 private:
  Profile& mutable_profile() override { return profile_; }
  absl::Status Read(const Files& files);
  void FilterSamples();

  std::string event_ = filter().event.value_or("cpu");
  SampleProfile profile_;
  std::optional<Coverage> coverage_;
  // Why no samples are left, if a filter is to blame.
  absl::Status emptiness_;
};

}  // namespace spanprof
