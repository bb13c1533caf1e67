#include "cli/profile/traces.h"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <tuple>
#include <utility>

#include "cli/jfr/huge_pages.h"

namespace spanprof {

Traces::Traces(TraceDraft draft)
    : operations_(std::move(draft.operations)),
      ids_(std::move(draft.ids)),
      activations_(std::move(draft.activations)),
      repeated_(std::move(draft.repeated)),
      crossing_tags_(std::move(draft.crossing_tags)),
      renamed_shares_(std::move(draft.renamed_shares)) {
  const std::vector<OperationId> places = PlaceInTrees(draft.parents);
  for (Activation& activation : activations_) activation.operation = places[activation.operation];
  std::vector<Operation> placed;
  ReserveInHugePages(placed, size());
  placed.resize(size());
  for (OperationId id = 0; id < size(); ++id) placed[places[id]] = operations_[id];
  operations_ = std::move(placed);
  IndexActivations();
}

std::vector<OperationId> Traces::PlaceInTrees(const std::vector<OperationId>& parents) {
  std::vector<OperationId> by_start(parents.size());
  std::iota(by_start.begin(), by_start.end(), 0);
  const auto tie_breaker = [&](OperationId id) {
    const Operation& one = operations_[id];
    const TraceIds ids = IdsOf(id);
    return std::tuple(ids.trace, ids.id, uint32_t{one.process}, one.thread, one.end);
  };
  std::ranges::stable_sort(by_start, [&](OperationId left, OperationId right) {
    const int64_t lead = operations_[right].start - operations_[left].start;
    return lead != 0 ? lead > 0 : tie_breaker(left) < tie_breaker(right);
  });
  std::vector<OperationId> next_child(parents.size(), kNoOperation);
  std::vector<OperationId> next_sibling(parents.size(), kNoOperation);
  for (const OperationId id : std::views::reverse(by_start)) {
    if (parents[id] != kNoOperation) next_sibling[id] = std::exchange(next_child[parents[id]], id);
  }

  std::vector<OperationId> places(parents.size(), kNoOperation);
  OperationId placed = 0;
  std::vector<OperationId> path;
  const auto enter = [&](OperationId id) {
    if (places[id] != kNoOperation) return;
    places[id] = placed++;
    path.push_back(id);
  };
  // The second round finds those that a damaged file makes their own ancestors.
  for (const bool roots_only : {true, false}) {
    for (const OperationId root : by_start) {
      if (!roots_only || parents[root] == kNoOperation) enter(root);
      while (!path.empty()) {
        OperationId& child = next_child[path.back()];
        if (child != kNoOperation) {
          enter(std::exchange(child, next_sibling[child]));
        } else {
          operations_[path.back()].tree_end = placed;
          path.pop_back();
        }
      }
    }
  }
  return places;
}

// A counting sort. Done in place, it would wait for one cache miss after another.
void Traces::GroupActivations() {
  std::vector<uint32_t> next(size());
  for (const Activation& one : activations_) ++next[one.operation];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), uint32_t{0});
  std::vector<Activation> grouped;
  ReserveInHugePages(grouped, activations_.size());
  grouped.resize(activations_.size());
  for (const Activation& one : activations_) grouped[next[one.operation]++] = one;
  activations_ = std::move(grouped);
  for (uint32_t begin = 0; const uint32_t end : next) {
    std::ranges::sort(activations_.begin() + std::exchange(begin, end), activations_.begin() + end,
                      {}, [](const Activation& one) {
                        return std::tuple(one.start, one.thread, one.end, one.submitted());
                      });
  }
}

void Traces::IndexActivations() {
  GroupActivations();
  size_t begin = activations_.size();
  for (OperationId id = size(); id-- > 0;) {
    Operation& operation = operations_[id];
    const bool is_bridged = operation.origin == Origin::kBridge;
    while (begin > 0 && activations_[begin - 1].operation == id) {
      const Activation& one = activations_[--begin];
      operation.first_active = std::min(operation.first_active, one.submitted());
      if (is_bridged && one.thread != 0) operation.thread = one.thread;
    }
    operation.activations_begin = begin;
    for (OperationId next = id + 1; next < operation.tree_end; next = operations_[next].tree_end) {
      const Operation& child = operations_[next];
      operation.first_active = std::min(operation.first_active, child.first_active);
      // The agent follows a request by itself, whatever a bridge misses of its parts.
      if (is_bridged || child.origin != Origin::kBridge) operation.followed &= child.followed;
    }
  }
  // Nothing is known of a span that was never current. Its parent, though, only waits for it.
  for (OperationId id = 0; id < size(); ++id)
    operations_[id].followed &= !OwnActivations(id).empty();
}

}  // namespace spanprof
