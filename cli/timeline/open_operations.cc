#include "cli/timeline/open_operations.h"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"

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
    const auto found = by_link.find(traces[id].id);
    if (found == by_link.end()) continue;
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

}  // namespace

void JoinOpenOperations(const ActivitySelection& selection, const Outermost& outermost,
                        std::vector<Span>& requests) {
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
      if (traces[id].whole || !on_threads.insert(id).second) continue;
      if (traces[id].open) span.tag = traces[id].tag;
    }
    joined.push_back(span);
  }
  for (OperationId id = 0; id < traces.size(); ++id) {
    const Operation& one = traces[id];
    if (IsOpenToTheEnd(one, selection.profile().activity) && !on_threads.contains(id) &&
        selection.KeepsTime(one.thread, one.start, one.end) &&
        !LiesAroundRequests(id, traces, outermost))
      joined.push_back({one.start, one.end, 0, one.tag, id, true});
  }
  requests = std::move(joined);
}

}  // namespace spanprof
