#include "cli/profile/traces_builder.h"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <utility>

#include "absl/strings/str_cat.h"

namespace spanprof {

TracesBuilder::TracesBuilder(size_t operations, size_t activations)
    : index_(0, ByKey{&operations_}, ByKey{&operations_}) {
  index_.reserve(operations);
  // Room that stays unused is never touched, and growing would need the memory twice.
  operations_.reserve(operations + activations);
  traces_.activations_.reserve(activations);
}

void TracesBuilder::Add(const TraceEvent& event) {
  const Span& span = event.span;
  const auto known = index_.find(Key(event.trace.high, event.trace.low, event.id, event.process));
  const OperationId id = known == index_.end() ? traces_.size() : *known;
  if (id == traces_.size()) {
    operations_.push_back({.trace = event.trace, .id = event.id, .process = event.process});
    index_.insert(id);
  }
  Operation& operation = operations_[id];
  if (event.whole) {
    operation.open = false;
  } else {
    if (span.tag != kUnwantedTag) traces_.repeated_.insert(Traces::DigestOf(span));
    // One with no thread is word of the operation: that it may run unseen, or is still open.
    if (span.thread != 0) {
      traces_.activations_.push_back({span.start, span.end, span.thread, id});
    } else if (span.duration() == 0) {
      operation.followed = false;
    } else {
      operation.open = !operation.whole;
    }
  }
  if (operation.whole && !event.whole) return;
  const bool replaces = event.whole && !operation.whole;
  operation.whole = event.whole;
  operation.start = replaces ? span.start : std::min(operation.start, span.start);
  if (replaces || span.end > operation.end) {
    operation.end = span.end;
    operation.thread = span.thread;
    operation.tag = span.tag;
    operation.parent_id = event.parent_id;
  }
}

std::vector<OperationId> TracesBuilder::FindParents() const {
  std::vector<OperationId> parents(operations_.size(), kNoOperation);
  for (OperationId id = 0; id < parents.size(); ++id) {
    const Operation& one = operations_[id];
    if (one.parent_id == 0) continue;
    const auto parent = index_.find(Key(one.trace.high, one.trace.low, one.parent_id, one.process));
    if (parent != index_.end()) parents[id] = *parent;
  }
  return parents;
}

std::vector<OperationId> TracesBuilder::PlaceInTrees(const std::vector<OperationId>& parents) {
  std::vector<OperationId> by_start(parents.size());
  std::iota(by_start.begin(), by_start.end(), 0);
  std::ranges::stable_sort(by_start, {}, [&](OperationId id) {
    const Operation& one = operations_[id];
    return std::tie(one.start, one.trace, one.id, one.process);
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

void TracesBuilder::IndexActivations() {
  std::vector<Activation>& activations = traces_.activations_;
  std::ranges::sort(activations, {}, [](const Activation& one) {
    return std::tie(one.operation, one.start, one.thread, one.end);
  });
  size_t begin = activations.size();
  for (OperationId id = traces_.size(); id-- > 0;) {
    Operation& operation = operations_[id];
    while (begin > 0 && activations[begin - 1].operation == id) {
      operation.first_active = activations[--begin].start;
      operation.thread = activations[begin].thread;
    }
    operation.activations_begin = begin;
    for (OperationId child = id + 1; child < operation.tree_end;
         child = operations_[child].tree_end) {
      operation.first_active = std::min(operation.first_active, operations_[child].first_active);
      operation.followed &= operations_[child].followed;
    }
  }
  // Nothing is known of a span that was never current. Its parent, though, only waits for it.
  for (OperationId id = 0; id < traces_.size(); ++id)
    operations_[id].followed &= !traces_.OwnActivations(id).empty();
}

Traces TracesBuilder::Finish() && {
  std::vector<OperationId> places = PlaceInTrees(FindParents());
  index_.clear();
  for (Activation& activation : traces_.activations_)
    activation.operation = places[activation.operation];
  for (OperationId id = 0; id < places.size(); ++id) {
    while (places[id] != id) {
      std::swap(operations_[id], operations_[places[id]]);
      std::swap(places[id], places[places[id]]);
    }
  }
  IndexActivations();
  return std::move(traces_);
}

std::vector<std::string> WarnOfPartialOperations(const Traces& traces, const TagTable& tags) {
  size_t not_sampled = 0;
  size_t cut_off = 0;
  for (OperationId id = 0; id < traces.size(); ++id) {
    const Operation& one = traces[id];
    if (!one.whole && !one.open && one.tag != kUnwantedTag)
      ++(tags.Name(one.tag) == "[not sampled]" ? not_sampled : cut_off);
  }
  std::vector<std::string> warnings;
  if (not_sampled != 0) {
    warnings.push_back(absl::StrCat(
        "traced operations that were not sampled, and so have no name or duration: ", not_sampled,
        "; they are not counted as requests, unless the bridge is installed with "
        "SpanprofSpanProcessor.installInto"));
  }
  if (cut_off != 0) {
    warnings.push_back(absl::StrCat("traced operations whose start or end was not recorded: ",
                                    cut_off, "; they are not counted as requests"));
  }
  return warnings;
}

}  // namespace spanprof
