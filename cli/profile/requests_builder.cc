#include "cli/profile/requests_builder.h"

#include <algorithm>
#include <tuple>

#include "cli/jfr/huge_pages.h"

namespace spanprof {

RequestsBuilder::RequestsBuilder(TraceDraft& draft, size_t requests, size_t stretches)
    : draft_(draft) {
  ReserveInHugePages(draft.operations, draft.operations.size() + requests);
  ReserveInHugePages(draft.activations, draft.activations.size() + stretches);
  draft.repeated.ReserveWithAnyTag(stretches);
}

OperationId RequestsBuilder::Find(uint32_t process, uint64_t id) const {
  const auto block = blocks_.find({process, id / kIdsPerBlock});
  return block == blocks_.end() ? kNoOperation : block->second.operations[id % kIdsPerBlock];
}

void RequestsBuilder::Add(uint32_t process, std::span<const RequestEvent> requests) {
  for (const RequestEvent& event : requests) {
    const Span& span = event.span;
    OperationId& id =
        blocks_[{process, event.id / kIdsPerBlock}].operations[event.id % kIdsPerBlock];
    if (id == kNoOperation) {
      id = draft_.operations.size();
      draft_.operations.emplace_back();
    } else if (const Operation& known = draft_.operations[id];
               known.whole || (span.open && (!known.open || known.end >= span.end))) {
      continue;
    }
    if (event.marked && event.parent_id != 0) parent_ids_.emplace_back(id, event.parent_id);
    Operation& request = draft_.operations[id];
    request.start = span.start;
    request.end = span.end;
    request.thread = span.thread;
    request.tag = span.tag;
    request.process = process;
    request.origin = event.marked ? Origin::kMarked : Origin::kFound;
    request.whole = !span.open && !event.withdrawn;
    request.open = span.open && !event.withdrawn;
    request.followed = event.followed;
  }
}

void RequestsBuilder::Add(uint32_t process, std::span<const StretchEvent> stretches) {
  for (size_t ahead = RepeatedSpans::kLookAhead; const StretchEvent& event : stretches) {
    if (ahead < stretches.size()) draft_.repeated.Prefetch(stretches[ahead++].span);
    const Span& span = event.span;
    // Also with no thread: the agent may have forgotten one that ended chunks before its request.
    if (!event.provisional) draft_.repeated.AddWithAnyTag(span);
    const OperationId id = Find(process, event.request_id);
    if (id == kNoOperation) continue;
    const Operation& request = draft_.operations[id];
    Activation activation{span.start, span.thread == 0 ? span.start : span.end, span.thread, id};
    activation.queued = std::clamp<int64_t>(event.queued, 0, span.start);
    activation.unfinished = event.unfinished;
    if (request.open) {
      // What was unfinished at an earlier report has moved on since.
      if (!event.unfinished || span.end >= request.end) of_open_requests_.push_back(activation);
    } else if (!event.provisional) {
      draft_.activations.push_back(activation);
    }
  }
}

void RequestsBuilder::Finish() && {
  const auto key = [](const Activation& one) {
    return std::tuple(one.operation, one.thread, one.start, one.submitted());
  };
  std::ranges::sort(of_open_requests_, {}, key);
  std::ranges::unique_copy(of_open_requests_, std::back_inserter(draft_.activations), {}, key);
  draft_.parents.resize(draft_.operations.size(), kNoOperation);
  for (const auto& [id, parent_id] : parent_ids_) {
    const Operation& one = draft_.operations[id];
    if (one.origin == Origin::kMarked) draft_.parents[id] = Find(one.process, parent_id);
  }
}

}  // namespace spanprof
