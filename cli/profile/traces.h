// Traced work: trees of operations, each with the stretches for which it was active on a thread.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/hash/hash.h"
#include "cli/jfr/time.h"
#include "cli/profile/span.h"
#include "cli/profile/trace_id.h"

namespace spanprof {

struct Activation {
  int64_t start;
  int64_t end;
  ThreadId thread;
  OperationId operation;
};

struct Operation {
  TraceId trace;
  uint64_t id = 0;  // as recorded
  uint64_t parent_id = 0;
  int64_t start = jfr::kMaxNanos;
  int64_t end = -1;
  int64_t first_active = jfr::kMaxNanos;  // when it or a descendant first ran
  ThreadId thread = 0;                    // where it first ran; if nowhere, where it ended
  TagId tag = kUnwantedTag;
  uint32_t process = 0;
  OperationId tree_end = 0;  // its descendants follow it, up to here
  uint32_t activations_begin = 0;
  // If not, only its activations were recorded. Its bounds are theirs, and say nothing of how long
  // it took: a context can be used again long after its end.
  bool whole = false;
  // Not whole, but it began at `start`, and had not ended by `end`.
  bool open = false;
  // Whether the bridge saw it wherever it ran. Only then was it idle between its activations.
  bool followed = true;
};

// Each operation is followed by its descendants. Siblings, and roots, are in order of start.
class Traces {
 public:
  [[nodiscard]] OperationId size() const { return operations_.size(); }
  const Operation& operator[](OperationId id) const { return operations_[id]; }

  [[nodiscard]] Span SpanOf(OperationId id) const {
    const Operation& one = operations_[id];
    return {one.start, one.end, one.thread, one.tag, id};
  }

  // In order of start.
  [[nodiscard]] std::span<const Activation> OwnActivations(OperationId id) const {
    return ActivationsOf(id, id + 1);
  }
  // Of the operations in [begin, end).
  [[nodiscard]] std::span<const Activation> ActivationsOf(OperationId begin,
                                                          OperationId end) const {
    return std::span(activations_).subspan(Offset(begin), Offset(end) - Offset(begin));
  }

  // Whether a plain span only repeats an activation, for the sake of other tools.
  [[nodiscard]] bool Repeats(const Span& span) const { return repeated_.contains(DigestOf(span)); }

 private:
  friend class TracesBuilder;

  static size_t DigestOf(const Span& span) {
    return absl::HashOf(span.start, span.end, span.thread, span.tag);
  }
  [[nodiscard]] size_t Offset(OperationId id) const {
    return id < size() ? operations_[id].activations_begin : activations_.size();
  }

  std::vector<Operation> operations_;
  std::vector<Activation> activations_;  // by operation, then by start
  absl::flat_hash_set<size_t> repeated_;
};

}  // namespace spanprof
