#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "cli/analysis/filter.h"
#include "cli/analysis/join.h"
#include "cli/input/source.h"
#include "cli/profile/profile.h"

namespace spanprof {

// The spans and samples of some recordings that pass a filter.
class Selection {
 public:
  using Files = std::vector<std::shared_ptr<Source>>;

  Selection(Filter filter, ReadProgress& progress)
      : filter_(std::move(filter)), progress_(progress) {}

  // Fails, with the way out, if a filter matches nothing. The profile's warnings are good even
  // then.
  absl::Status Load(const Files& files);

  // Fails if the filters have left no samples. A recording that has none to begin with passes.
  [[nodiscard]] absl::Status RequireSamples() const;
  [[nodiscard]] absl::Status RequireSpans();

  // Its samples are the selected ones.
  [[nodiscard]] const Profile& profile() const { return profile_; }
  // To say anew whose code the frames are.
  StackTable& stacks() { return profile_.stacks; }
  [[nodiscard]] const TagTable& tags() const { return profile_.spans->tags; }
  [[nodiscard]] const Traces& traces() const { return profile_.spans->traces(); }
  [[nodiscard]] std::string event() const { return filter_.event.value_or("cpu"); }

  [[nodiscard]] SpanSource spans() const { return SpansThatPass(true); }
  [[nodiscard]] SpanSource spans_of_any_latency() const { return SpansThatPass(false); }
  // With the operations whose duration is unknown: for their samples, never for their times.
  [[nodiscard]] SpanSource spans_and_partial() const;
  // Where to seek nested spans: with kAllTime, not even --tag applies to these.
  [[nodiscard]] SpanSource every_span() const;
  // What --latency comes to for a tag, if it was given.
  [[nodiscard]] std::optional<int64_t> LeastDuration(TagId tag) const;
  // All of them, whatever the filters.
  [[nodiscard]] std::vector<Link> ReadLinks() const;
  // Whether it passes --thread, --from and --to.
  [[nodiscard]] bool KeepsTime(ThreadId thread, int64_t start, int64_t end) const {
    return thread_selected_[thread] && end >= from_ && start <= to_;
  }
  // Whether it passes --tag, with kAllTime.
  [[nodiscard]] bool KeepsTag(TagId tag) const;
  // Whether it passes --include and --exclude.
  [[nodiscard]] bool KeepsStack(StackId stack) const { return stack_selected_[stack]; }
  [[nodiscard]] const Filter& filter() const { return filter_; }
  // Joins them on first use.
  const Coverage& coverage();

 private:
  absl::Status Read(const Files& files);
  absl::Status SelectThreads();
  void SelectOperationsByThread();
  absl::Status SelectWindow();
  void FilterSamples();
  void SelectTags();
  [[nodiscard]] bool KeepsAnOpenSpan() const;
  void SetLatencyBounds(const LatencyBound& latency);
  [[nodiscard]] SpanSource SpansThatPass(bool latency_too) const;
  [[nodiscard]] bool Keeps(const Span& span, bool latency_too) const;

  Filter filter_;
  ReadProgress& progress_;
  Profile profile_;
  std::vector<bool> thread_selected_;
  std::vector<bool> operation_selected_;  // by --thread
  std::vector<bool> stack_selected_;
  std::vector<bool> tag_selected_;  // empty unless the reader left --tag to us
  int64_t from_ = 0;
  int64_t to_ = jfr::kMaxNanos;
  int64_t least_duration_ = 0;
  absl::flat_hash_map<TagId, int64_t> least_duration_by_tag_;
  std::optional<Coverage> coverage_;
  // Why no samples are left, if a filter is to blame.
  absl::Status emptiness_;
};

}  // namespace spanprof
