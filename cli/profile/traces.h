// Work that is followed across threads, by a bridge or by the agent: trees of operations, each with
// the stretches for which it was active on a thread.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/hash/hash.h"
#include "cli/jfr/time.h"
#include "cli/profile/span.h"
#include "cli/profile/trace_id.h"

namespace spanprof {

struct Activation {
  int64_t start;
  int64_t end;
  ThreadId thread;  // 0 if it never left its queue; then it has no duration
  OperationId operation;
  uint64_t queued : 63 = 0;     // for how long before `start` it lay in a queue
  bool unfinished : 1 = false;  // it went on beyond its operation's end, and is cut there

  [[nodiscard]] int64_t submitted() const { return start - static_cast<int64_t>(queued); }
};

enum class Origin : uint8_t {
  kBridge,
  kFound,   // a request that the agent found in a server, with the mark of it if there is one
  kMarked,  // a plain span that handed work on
};

// What a bridge calls an operation.
struct TraceIds {
  TraceId trace;
  uint64_t id = 0;
  uint64_t parent_id = 0;
};

// A busy server has millions, so it is kept small.
struct Operation {
  static constexpr uint32_t kNoIds = ~uint32_t{0};

  [[nodiscard]] bool has_trace() const { return ids != kNoIds; }

  int64_t start = jfr::kMaxNanos;
  int64_t end = -1;
  int64_t first_active = jfr::kMaxNanos;  // when it or a descendant first ran, or was queued
  ThreadId thread = 0;                    // where it first ran; if nowhere, where it ended
  TagId tag = kUnwantedTag;
  uint32_t ids = kNoIds;     // a place among the TraceIds
  OperationId tree_end = 0;  // its descendants follow it, up to here
  uint32_t activations_begin = 0;
  uint32_t process : 27 = 0;
  Origin origin : 2 = Origin::kBridge;
  // If not, only its activations were recorded. Its bounds are theirs, and say nothing of how long
  // it took: a context can be used again long after its end.
  bool whole : 1 = false;
  // Not whole, but it began at `start`, and had not ended by `end`.
  bool open : 1 = false;
  // Whether it was seen wherever it ran. Only then was it idle between its activations.
  bool followed : 1 = true;
};

// The plain spans that Traces stands for. Most only repeat an activation, for other tools.
class RepeatedSpans {
 public:
  static constexpr size_t kLookAhead = 16;

  void Add(const Span& span) { exact_.insert(absl::HashOf(DigestOf(span), span.tag)); }
  void AddWithAnyTag(const Span& span) { any_tag_.insert(DigestOf(span)); }
  void ReserveWithAnyTag(size_t count) { any_tag_.reserve(count); }

  // Each use of a large set is a cache miss, unless this comes a little before it.
  void Prefetch(const Span& span) const {
    any_tag_.prefetch(DigestOf(span));
    if (!exact_.empty()) exact_.prefetch(absl::HashOf(DigestOf(span), span.tag));
  }
  // Like std::erase_if, for a test that asks this set.
  template <typename Test>
  void EraseIf(std::vector<Span>& spans, const Test& test) const {
    size_t kept = 0;
    for (size_t index = 0; index < spans.size(); ++index) {
      if (index + kLookAhead < spans.size()) Prefetch(spans[index + kLookAhead]);
      if (!test(spans[index])) spans[kept++] = spans[index];
    }
    spans.resize(kept);
  }

  [[nodiscard]] bool HasExactly(const Span& span) const {
    return !exact_.empty() && exact_.contains(absl::HashOf(DigestOf(span), span.tag));
  }
  [[nodiscard]] bool Has(const Span& span) const {
    return (!any_tag_.empty() && any_tag_.contains(DigestOf(span))) || HasExactly(span);
  }
  [[nodiscard]] bool empty() const { return exact_.empty() && any_tag_.empty(); }

 private:
  static size_t DigestOf(const Span& span) {
    return absl::HashOf(span.start, span.end, span.thread);
  }

  absl::flat_hash_set<size_t> exact_;
  absl::flat_hash_set<size_t> any_tag_;
};

// Operations and activations in any order, while they are put together.
struct TraceDraft {
  std::vector<Operation> operations;
  std::vector<OperationId> parents;  // by operation
  std::vector<TraceIds> ids;
  std::vector<Activation> activations;
  RepeatedSpans repeated;
  // Of marked operations that overlap others on their threads without nesting.
  absl::flat_hash_set<TagId> crossing_tags;
  // Of the found requests with each tag, those that go by the tag of a mark instead.
  absl::flat_hash_map<TagId, double> renamed_shares;
};

// Each operation is followed by its descendants. Siblings, and roots, are in order of start.
class Traces {
 public:
  Traces() = default;
  explicit Traces(TraceDraft draft);

  [[nodiscard]] OperationId size() const { return operations_.size(); }
  const Operation& operator[](OperationId id) const { return operations_[id]; }

  // All 0 for one that has no trace.
  [[nodiscard]] TraceIds IdsOf(OperationId id) const {
    return operations_[id].has_trace() ? ids_[operations_[id].ids] : TraceIds();
  }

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

  [[nodiscard]] const RepeatedSpans& repeated() const { return repeated_; }
  // See TraceDraft.
  [[nodiscard]] const absl::flat_hash_set<TagId>& crossing_tags() const { return crossing_tags_; }
  [[nodiscard]] double RenamedShareOf(TagId tag) const {
    const auto found = renamed_shares_.find(tag);
    return found == renamed_shares_.end() ? 0 : found->second;
  }

 private:
  // Sets each tree_end, and gives each operation's final place.
  std::vector<OperationId> PlaceInTrees(const std::vector<OperationId>& parents);
  void GroupActivations();
  void IndexActivations();

  [[nodiscard]] size_t Offset(OperationId id) const {
    return id < size() ? operations_[id].activations_begin : activations_.size();
  }

  std::vector<Operation> operations_;
  std::vector<TraceIds> ids_;
  std::vector<Activation> activations_;  // by operation, then by start
  RepeatedSpans repeated_;
  absl::flat_hash_set<TagId> crossing_tags_;
  absl::flat_hash_map<TagId, double> renamed_shares_;
};

}  // namespace spanprof
