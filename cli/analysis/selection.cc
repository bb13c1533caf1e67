#include "cli/analysis/selection.h"

#include <algorithm>
#include <iterator>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "cli/analysis/latency_stats.h"
#include "cli/analysis/no_match.h"
#include "cli/profile/event_kinds.h"
#include "cli/profile/loader.h"
#include "cli/profile/parallel.h"
#include "common/status_macros.h"

namespace spanprof {
namespace {

bool MatchesAny(const std::vector<Pattern>& patterns, std::string_view subject) {
  return std::ranges::any_of(patterns,
                             [&](const Pattern& pattern) { return pattern.Matches(subject); });
}

// For a profile that was asked for CPU samples.
bool HasOnlyWallSamples(const Profile& profile) {
  return profile.samples.empty() &&
         (profile.Holds(kWallSampleEvent) || profile.Holds(kExecutionSampleEvent));
}

// By stack: whether it has a frame that matches.
std::vector<bool> MatchStacks(const StackTable& table, const std::vector<Pattern>& patterns) {
  std::vector<bool> stacks(table.stacks.size());
  if (patterns.empty()) return stacks;
  std::vector<bool> methods(table.methods.size());
  for (MethodId id = 0; id < methods.size(); ++id)
    methods[id] = MatchesAny(patterns, table.MethodName(id));
  for (StackId id = 0; id < stacks.size(); ++id) {
    stacks[id] = std::ranges::any_of(table.stacks[id].frames, [&](FrameId frame) -> bool {
      return methods[table.frames[frame].method];
    });
  }
  return stacks;
}

}  // namespace

absl::Status Selection::Load(const Files& files) {
  RETURN_IF_ERROR(Read(files));
  if (!filter_.event && HasOnlyWallSamples(profile_)) {
    filter_.event = "wall";
    RETURN_IF_ERROR(Read(files));
  }
  if (filter_.event && filter_.event != kAllTime && profile_.samples.empty())
    return NoSuchEvent(*filter_.event, profile_);
  RETURN_IF_ERROR(SelectThreads());
  RETURN_IF_ERROR(SelectWindow());
  const bool had_samples = !profile_.samples.empty();
  FilterSamples();
  const std::vector<std::string> hints = LetterCaseHints(filter_, profile_.stacks);
  if (had_samples && profile_.samples.empty()) {
    emptiness_ = NoSampleLeft(filter_, profile_, event(), hints);
  } else {
    profile_.warnings.insert(profile_.warnings.end(), hints.begin(), hints.end());
  }
  if (!filter_.SelectsSpans()) return absl::OkStatus();

  if (!filter_.tags.empty() && filter_.event == kAllTime) SelectTags();
  if (filter_.latency) SetLatencyBounds(*filter_.latency);
  coverage_ = Join(spans_and_partial(), traces(), profile_.samples);
  RETURN_IF_ERROR(CheckTags(filter_.tags, files, profile_, progress_));
  if (coverage_->span_count == 0 && !KeepsAnOpenSpan()) {
    least_duration_ = 0;
    return NoSpanLeft(filter_, profile_, spans());
  }
  KeepCovered(profile_.samples, *coverage_);
  if (profile_.samples.empty()) emptiness_.Update(NoSampleInSpans(coverage_->span_count, event()));
  return absl::OkStatus();
}

absl::Status Selection::Read(const Files& files) {
  LoadRequest request{.event = event(), .tag_filter = nullptr, .tag_namer = nullptr};
  if (!filter_.groups.empty()) {
    request.tag_namer = [groups = filter_.groups](std::string_view tag) -> std::string_view {
      for (const Pattern& group : groups) {
        if (group.Matches(tag)) return group.text();
      }
      return tag;
    };
  }
  if (!filter_.tags.empty() && filter_.event != kAllTime) {
    request.tag_filter = [patterns = filter_.tags](std::string_view tag) {
      return MatchesAny(patterns, tag);
    };
  }
  ASSIGN_OR_RETURN(profile_, LoadProfile(files, request, progress_));
  return absl::OkStatus();
}

absl::Status Selection::SelectThreads() {
  thread_selected_.assign(profile_.threads.id_limit(), filter_.threads.empty());
  for (const Pattern& pattern : filter_.threads) {
    bool found = false;
    profile_.threads.ForEach([&](ThreadId id) {
      const Thread thread = profile_.threads[id];
      if (pattern.Matches(thread.name) ||
          (thread.os_id != 0 &&
           absl::StripAsciiWhitespace(pattern.text()) == absl::StrCat(thread.os_id))) {
        thread_selected_[id] = found = true;
      }
    });
    if (!found) return NoSuchThread(pattern, profile_);
  }
  SelectOperationsByThread();
  return absl::OkStatus();
}

// An operation passes if it or a descendant ran on a selected thread.
void Selection::SelectOperationsByThread() {
  operation_selected_.assign(traces().size(), true);
  if (filter_.threads.empty()) return;
  OperationId next_that_ran = traces().size();
  for (OperationId id = traces().size(); id-- > 0;) {
    if (std::ranges::any_of(traces().OwnActivations(id), [&](const Activation& one) -> bool {
          return thread_selected_[one.thread];
        })) {
      next_that_ran = id;
    }
    operation_selected_[id] =
        next_that_ran < traces()[id].tree_end || thread_selected_[traces()[id].thread];
  }
}

absl::Status Selection::SelectWindow() {
  if (filter_.from) from_ = filter_.from->Resolve(profile_);
  if (filter_.to) to_ = filter_.to->Resolve(profile_);
  return from_ <= to_ ? absl::OkStatus() : ReversedWindow(filter_, profile_);
}

void Selection::FilterSamples() {
  const std::vector<bool> included = MatchStacks(profile_.stacks, filter_.include);
  const std::vector<bool> excluded = MatchStacks(profile_.stacks, filter_.exclude);
  stack_selected_.resize(included.size());
  for (StackId id = 0; id < included.size(); ++id)
    stack_selected_[id] = !excluded[id] && (filter_.include.empty() || included[id]);
  std::erase_if(profile_.samples, [&](const Sample& sample) {
    return !KeepsTime(sample.thread, sample.time, sample.time) || !KeepsStack(sample.stack);
  });
}

void Selection::SelectTags() {
  // Finds the tags that are not pooled.
  every_span()([](size_t, std::span<const Span>) {});
  for (TagId tag = 0; tag < tags().size(); ++tag)
    tag_selected_.push_back(MatchesAny(filter_.tags, tags().Name(tag)));
}

void Selection::SetLatencyBounds(const LatencyBound& latency) {
  least_duration_ = latency.nanos;
  if (!latency.percentile) return;
  for (const LatencyStats& stats : MeasureLatencies(spans(), {&*latency.percentile, 1})) {
    least_duration_by_tag_[stats.tag] = stats.percentiles[0];
  }
}

std::optional<int64_t> Selection::LeastDuration(TagId tag) const {
  if (!filter_.latency) return std::nullopt;
  const auto bound = least_duration_by_tag_.find(tag);
  return bound == least_duration_by_tag_.end() ? least_duration_ : bound->second;
}

bool Selection::KeepsTag(TagId tag) const {
  return tag_selected_.empty() || (tag < tag_selected_.size() && tag_selected_[tag]);
}

bool Selection::KeepsAnOpenSpan() const {
  return std::ranges::any_of(profile_.activity.open_spans, [&](const Standstill& one) {
    return KeepsTime(one.thread, one.time.start, one.time.end) &&
           one.time.end - one.time.start >= least_duration_;
  });
}

bool Selection::Keeps(const Span& span, bool latency_too) const {
  return KeepsTag(span.tag) && span.end >= from_ && span.start <= to_ &&
         (span.traced() ? operation_selected_[span.operation] : thread_selected_[span.thread]) &&
         (!latency_too || span.duration() >= LeastDuration(span.tag).value_or(0));
}

SpanSource Selection::SpansThatPass(bool latency_too) const {
  return [this, latency_too](SpanStore::Visitor visit) {
    if (!filter_.latency && !filter_.from && !filter_.to && filter_.threads.empty() &&
        tag_selected_.empty()) {
      profile_.spans->ForEach(progress_, visit);
      return;
    }
    PerWorker<std::vector<Span>> kept;
    profile_.spans->ForEach(progress_, [&](size_t worker, std::span<const Span> batch) {
      kept[worker].clear();
      std::ranges::copy_if(batch, std::back_inserter(kept[worker]),
                           [&](const Span& span) { return Keeps(span, latency_too); });
      visit(worker, kept[worker]);
    });
  };
}

SpanSource Selection::spans_and_partial() const {
  return [this](SpanStore::Visitor visit) {
    spans()(visit);
    if (filter_.latency) return;
    profile_.spans->ForEachOperation(false, [&](size_t worker, std::span<const Span> batch) {
      std::vector<Span> kept(batch.begin(), batch.end());
      std::erase_if(kept, [&](const Span& span) { return !Keeps(span, false); });
      visit(worker, kept);
    });
  };
}

SpanSource Selection::every_span() const {
  return [this](SpanStore::Visitor visit) { profile_.spans->ForEach(progress_, visit); };
}

std::vector<Link> Selection::ReadLinks() const { return profile_.spans->ReadLinks(progress_); }

const Coverage& Selection::coverage() {
  if (!coverage_) coverage_ = Join(spans_and_partial(), traces(), profile_.samples);
  return *coverage_;
}

absl::Status Selection::RequireSamples() const { return emptiness_; }

absl::Status Selection::RequireSpans() {
  if (coverage().span_count != 0 || !HasSpans(profile_) || KeepsAnOpenSpan())
    return absl::OkStatus();
  return NoSpanLeft(filter_, profile_, spans());
}

}  // namespace spanprof
