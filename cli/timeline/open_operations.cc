#include "cli/timeline/open_operations.h"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "cli/timeline/critical_path.h"

namespace spanprof {
namespace {

// A bridge links each activation of 100 ms or more to its request, by a link that is dated at its
// start. Gives the operation of each span, or kNoOperation.
std::vector<OperationId> FindOwners(const ActivitySelection& selection,
                                    std::span<const Span> spans) {
  constexpr int64_t kLeeway = 50'000'000;
  std::vector<OperationId> owners(spans.size(), kNoOperation);
  if (spans.empty()) return owners;
  absl::flat_hash_map<ThreadId, std::vector<size_t>> by_thread;
  for (size_t index = 0; index < spans.size(); ++index)
    by_thread[spans[index].thread].push_back(index);
  absl::flat_hash_map<uint64_t, std::vector<size_t>> by_link;
  for (const Link& link : selection.ReadLinks()) {
    const auto found = by_thread.find(link.thread);
    if (link.outbound || found == by_thread.end()) continue;
    for (const size_t index : found->second) {
      if (std::abs(spans[index].start - link.time) < kLeeway) by_link[link.id].push_back(index);
    }
  }
  const Traces& traces = selection.traces();
  for (OperationId id = 0; id < traces.size(); ++id) {
    const auto found = by_link.find(traces.IdsOf(id).id);
    if (found == by_link.end() || !traces[id].has_trace()) continue;
    for (const size_t index : found->second) owners[index] = id;
  }
  return owners;
}

// A bridge says so every second, and falls silent once the application has let go of the span.
bool IsOpenToTheEnd(const Operation& operation, const Activity& activity) {
  constexpr int64_t kLongestSilence = 2'500'000'000;
  return operation.open && std::ranges::any_of(activity.chunk_runs, [&](const Interval& run) {
           return std::abs(run.end - operation.end) <= kLongestSilence;
         });
}

bool LiesAroundRequests(OperationId id, const Traces& traces, const Outermost& outermost) {
  uint64_t requests = 0;
  for (OperationId child = id + 1; child < traces[id].tree_end; child = traces[child].tree_end)
    requests += traces[child].whole && !outermost.IsEverNested(traces[child].tag) ? 1 : 0;
  return requests >= kLeastRequests;
}

// The agent would have said if it had ended, so it lasts as long as its run of chunks.
Span SpanToTheEnd(OperationId id, const Timeline& timeline) {
  const Traces& traces = timeline.profile().spans->traces();
  Span span = traces.SpanOf(id);
  span.open = true;
  const Activity& activity = timeline.profile().activity;
  for (size_t run = 0; run < activity.chunk_runs.size(); ++run) {
    const auto& [start, end] = activity.chunk_runs[run];
    if (activity.chunk_run_processes[run] == traces[id].process && start <= traces[id].end)
      span.end = std::max(span.end, end);
  }
  // It goes by the thread that holds it up.
  const CriticalPath path = CriticalPathOf(span, timeline);
  span.thread = !path.empty() && path.back().IsOnThread() ? path.back().thread : 0;
  return span;
}

}  // namespace

std::vector<bool> FindOpenSpansInRequests(const ActivityProfile& profile) {
  const std::vector<UnfinishedSpan>& open = profile.activity.open_spans;
  const Traces& traces = profile.spans->traces();
  std::vector<bool> inside(open.size());
  if (open.empty()) return inside;
  const ThreadIndex by_thread(open);
  for (const Activation& one : traces.ActivationsOf(0, traces.size())) {
    const Operation& request = traces[one.operation];
    if (request.origin == Origin::kBridge) continue;
    // A job that outlives its request may have a span of its own.
    const int64_t last = request.open ? one.end : one.start;
    const auto [first, limit] = by_thread.RangeOf(one.thread);
    const auto own = std::span(open).subspan(first, limit - first);
    auto span = std::ranges::lower_bound(
        own, one.start, {}, [](const UnfinishedSpan& span) { return span.time.start; });
    for (; span != own.end() && span->time.start <= last; ++span)
      inside[&*span - open.data()] = true;
  }
  return inside;
}

void JoinOpenOperations(const ActivitySelection& selection, const Outermost& outermost,
                        const Timeline& timeline, std::vector<Span>& requests) {
  const Traces& traces = selection.traces();
  if (traces.size() == 0) return;
  // Of a request's threads, the others wait for the one that came last.
  std::ranges::sort(requests, std::greater(), &Span::start);
  const std::vector<OperationId> owners = FindOwners(selection, requests);
  absl::flat_hash_set<OperationId> on_threads;
  std::vector<Span> joined;
  for (size_t index = 0; index < requests.size(); ++index) {
    Span span = requests[index];
    if (const OperationId id = owners[index]; id != kNoOperation) {
      if (traces[id].whole || traces[id].origin == Origin::kFound || !on_threads.insert(id).second)
        continue;
      if (traces[id].open) span.tag = traces[id].tag;
    }
    joined.push_back(span);
  }
  for (OperationId id = 0; id < traces.size(); ++id) {
    const Operation& one = traces[id];
    if (one.open && one.origin == Origin::kFound) {
      const Span span = SpanToTheEnd(id, timeline);
      if (selection.KeepsOperation(span)) joined.push_back(span);
      id = one.tree_end - 1;
    } else if (IsOpenToTheEnd(one, selection.profile().activity) && !on_threads.contains(id) &&
               selection.KeepsTime(one.thread, one.start, one.end) &&
               !LiesAroundRequests(id, traces, outermost)) {
      joined.push_back({one.start, one.end, 0, one.tag, id, true});
    }
  }
  requests = std::move(joined);
}

}  // namespace spanprof
