// Which spans are requests of their own, and which are only parts of one.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "cli/analysis/span_source.h"
#include "cli/profile/profile.h"
#include "cli/profile/thread_index.h"

namespace spanprof {

// A tag with fewer spans has no pattern to judge.
inline constexpr uint64_t kLeastRequests = 10;

// A span is a part of one around it on its thread, or of a traced ancestor. But nothing is a part
// of a span whose tag is too rare to be judged, such as one around a whole job, nor of one whose
// tag overlaps others without nesting, as concurrent requests do on an event loop.
class Outermost {
 public:
  // Takes one pass over `every_span`, and two more if any of them nest. The first
  // pass also feeds `observer`, which saves the caller one of its own.
  Outermost(
      const SpanSource& every_span, const Profile& profile,
      SpanStore::Visitor observer = [](size_t, std::span<const Span>) {});

  // `spans` may be filtered by time and thread, but not by tag or duration. This outlives the
  // result.
  [[nodiscard]] SpanSource Of(SpanSource spans) const;

  // Whether any span of the tag is a part of another.
  [[nodiscard]] bool IsEverNested(TagId tag) const { return nested_counts_.contains(tag); }
  [[nodiscard]] const absl::flat_hash_map<TagId, uint64_t>& nested_counts() const {
    return nested_counts_;
  }

 private:
  class ThreadMarks;

  bool Survey(const SpanSource& spans, ThreadMarks& marks, SpanStore::Visitor observer);
  void NestOperations(const ThreadMarks& marks);
  void FindEnclosing(const SpanSource& spans, const ThreadMarks& marks);
  void CountNested(const SpanSource& spans);
  // Gets each span, with the tag of the request that it is a part of.
  using RequestVisitor = absl::FunctionRef<void(const Span&, std::optional<TagId> request)>;
  void VisitWithRequests(std::span<const Span> batch, RequestVisitor visit) const;
  [[nodiscard]] const Span* EnclosingOf(const Span& span) const;

  const Traces& traces_;
  absl::flat_hash_map<TagId, uint64_t> counts_;
  absl::flat_hash_set<TagId> outer_tags_;  // whose spans can have parts
  bool has_plain_spans_ = false;
  std::vector<std::optional<TagId>> request_of_operation_;
  // Those whose parts may come in other batches. By thread and start; none lies in another.
  std::vector<Span> enclosing_;
  ThreadIndex enclosing_by_thread_;
  absl::flat_hash_map<TagId, uint64_t> nested_counts_;
  absl::flat_hash_set<TagId> nested_tags_;  // of which no span is a request
};

}  // namespace spanprof
