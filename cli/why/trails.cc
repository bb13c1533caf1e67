#include "cli/why/trails.h"

#include <algorithm>
#include <map>

#include "cli/analysis/outermost.h"
#include "cli/culprits/search.h"
#include "cli/profile/parallel.h"
#include "cli/why/cases.h"

namespace spanprof {
namespace {

// Cases, and where their trails go.
class Inquiry {
 public:
  void Add(Case cause, Trail& trail) {
    cases_.push_back(std::move(cause));
    places_.push_back(&trail);
  }

  void Run(const Timeline& timeline, const SpanSource& requests) {
    std::vector<Trail> trails = FollowCauses(cases_, timeline, requests);
    for (size_t index = 0; index < trails.size(); ++index)
      *places_[index] = std::move(trails[index]);
  }

 private:
  std::vector<Case> cases_;
  std::vector<Trail*> places_;
};

Case CaseOfStuck(const StuckThreads& stuck, const Timeline& timeline) {
  Case cause{.kind = stuck.kind, .frame = stuck.frame, .delays = {}, .normal = {}};
  for (const ThreadSnapshot& one : stuck.snapshots) {
    cause.delays.push_back(
        {.time = one.seen,
         .weight = static_cast<double>(one.seen.end - one.seen.start),
         .thread = one.thread,
         .stack = one.stack,
         .process = timeline.profile().threads.ProcessOf(one.thread),
         .request = {one.seen.start, one.seen.end, one.thread, kNullTag, kNoOperation, true},
         .exact = false});
  }
  Normalize(cause);
  return cause;
}

}  // namespace

void FollowCausesOf(Explanation& explanation, const ExplainedRequests& requests,
                    const Timeline& timeline) {
  absl::flat_hash_map<TagId, const TagFinding*> findings;
  for (const TagFinding& finding : explanation.tags) {
    if (finding.verdict == Verdict::kExplained) findings[finding.tag] = &finding;
  }
  absl::flat_hash_map<TagId, TagSample> samples;
  if (!explanation.causes.empty()) {
    samples = SampleRequests(requests.judged, findings.size(), [&](const Span& request) {
      const auto found = findings.find(request.tag);
      if (found == findings.end() || !request.joinable()) return LatencyClass::kIgnored;
      if (!found->second->backlogged) return requests.class_of(request);
      return request.duration() >= found->second->threshold.value_or(0) ? LatencyClass::kSlow
                                                                        : LatencyClass::kIgnored;
    });
  }
  absl::flat_hash_map<TagId, RequestSample> hung;
  for (const Span& request : explanation.hung)
    hung[request.tag].Add(request, static_cast<double>(request.duration() + 1));
  Inquiry inquiry;
  for (const Cause& cause : explanation.causes) {
    samples.try_emplace(cause.tag);
    hung.try_emplace(cause.tag);
  }
  std::vector<Case> cases(explanation.causes.size());
  ParallelFor(cases.size(), [&](size_t, size_t index) {
    const Cause& cause = explanation.causes[index];
    const TagSample& sample = samples.at(cause.tag);
    cases[index] =
        CaseOf(cause.slices, cause.frame, (cause.open ? hung.at(cause.tag) : sample.slow).Picks(),
               sample.normal.Picks(), timeline);
  });
  for (size_t index = 0; index < cases.size(); ++index)
    inquiry.Add(std::move(cases[index]), explanation.causes[index].trail);
  for (StuckThreads& stuck : explanation.stuck)
    inquiry.Add(CaseOfStuck(stuck, timeline), stuck.trail);
  inquiry.Run(timeline, [&](SpanStore::Visitor visit) {
    requests.all(visit);
    visit(0, requests.open);
  });
}

void FollowCausesOf(Changes& changes, const std::array<TimedRecording, 2>& recordings) {
  for (size_t side = 0; side < recordings.size(); ++side) {
    const auto& [selection, timeline] = recordings[side];
    const auto is_here = [&](const Difference& one) { return (one.change() > 0) == (side == 1); };
    absl::flat_hash_map<std::string_view, TagChange*> by_name;
    for (TagChange& change : changes.tags) {
      if (std::ranges::any_of(change.causes, is_here)) by_name[change.name] = &change;
    }
    if (by_name.empty()) continue;
    std::map<TagId, TagChange*> changed;
    for (TagId index = 0; index <= selection.tags().size(); ++index) {
      const TagId tag = index == selection.tags().size() ? kNullTag : index;
      const auto found = by_name.find(selection.tags().Name(tag));
      if (found != by_name.end()) changed[tag] = found->second;
    }
    Inquiry inquiry;
    absl::flat_hash_map<TagId, TagSample> samples =
        SampleRequests(selection.spans(), changed.size(), [&](const Span& request) {
          return changed.contains(request.tag) ? LatencyClass::kSlow : LatencyClass::kIgnored;
        });
    for (const auto& [tag, change] : changed) {
      const TagSample& sample = samples[tag];
      for (Difference& cause : change->causes) {
        if (is_here(cause))
          inquiry.Add(CaseOf(cause.slices, cause.frame, sample.slow.Picks(), {}, timeline),
                      cause.trail);
      }
    }
    inquiry.Run(timeline, [&selection = selection](SpanStore::Visitor visit) {
      const Outermost outermost(selection.every_span(), selection.profile());
      outermost.Of(selection.every_span())(visit);
    });
  }
}

}  // namespace spanprof
