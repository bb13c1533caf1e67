#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "cli/jfr/chunk_finder.h"
#include "cli/jfr/id_map.h"
#include "cli/jfr/metadata.h"
#include "cli/jfr/time.h"
#include "cli/profile/chunk_threads.h"
#include "cli/profile/list_store.h"
#include "cli/profile/parallel.h"
#include "cli/profile/progress.h"
#include "cli/profile/span.h"
#include "cli/profile/tag_table.h"
#include "cli/profile/traces.h"

namespace spanprof {

struct MarkTags;

// A thread hands work on, or takes it up.
struct Link {
  int64_t time;
  uint64_t id;
  ThreadId thread;
  bool outbound;
};

struct ByteRange {
  uint64_t begin;
  uint64_t end;
};

// How to decode one chunk's events of one span type, once its constants are gone.
struct SpanLayout {
  enum class Role : uint8_t {
    kSpan,
    kMethodTrace,
    kOperation,
    kActivation,
    kLink,
    kRequest,
    kStretch
  };

  const jfr::Type* type = nullptr;
  Role role = Role::kSpan;
  uint32_t process = 0;
  std::shared_ptr<const ChunkThreads> threads;
  // Without a filter every tag is here, and an id that is not stands for null. With one, only the
  // wanted tags are, and those that have a hashed id.
  jfr::IdMap<TagId, kUnwantedTag> tags;
  TagId null_tag = kUnwantedTag;
};

struct ChunkSpans {
  jfr::Chunk chunk;
  std::shared_ptr<const jfr::Metadata> metadata;
  jfr::TickClock clock;
  SpanLayout layout;
  std::vector<ByteRange> ranges;  // each begins and ends with a span
};

// Spans can outnumber samples by thousands to one, so only a bounded number is held: each
// question about them is one parallel pass over the parts of the files where they lie. Traced work
// is held, since the parts of one request lie anywhere.
class SpanStore {
 public:
  void Add(ChunkSpans spans);

  // Of events. They only reserve memory.
  struct TraceCounts {
    size_t operations;
    size_t activations;
    size_t requests;
    size_t stretches;
  };
  // Call once, after the last Add().
  void ReadTraces(const TraceCounts& counts, const MarkTags& mark_tags, ReadProgress& progress);
  [[nodiscard]] const Traces& traces() const { return traces_; }
  // Whether the files hold any span, operation or request, whatever its tag.
  [[nodiscard]] bool HasAny() const { return has_plain_spans_ || traces_.size() != 0; }
  // For a caller that makes many passes: if `count` spans are few enough, they are decoded once.
  void ExpectManyPasses(size_t count);
  // In no particular order.
  std::vector<Link> ReadLinks(ReadProgress& progress);

  // Calls `visit` with every span whose tag is wanted, in batches and from several threads. Of
  // traced work it gives the whole operations, and not their activations. `worker` is below
  // WorkerCount().
  using Visitor = absl::FunctionRef<void(size_t worker, std::span<const Span>)>;
  void ForEach(ReadProgress& progress, Visitor visit);
  // The same for the whole operations alone, or for the others, whose durations are unknown.
  void ForEachOperation(bool whole, Visitor visit) const;

  TagTable tags;

 private:
  void DecodeEach(ReadProgress& progress, Visitor visit);
  TraceDraft ReadOperations(const TraceCounts& counts, ReadProgress& progress);
  void ReadRequests(const TraceCounts& counts, TraceDraft& draft, ReadProgress& progress);
  void ReadMarks(const MarkTags& mark_tags, TraceDraft& draft, ReadProgress& progress);
  template <bool kWantedOnly>
  void DecodePlain(const ChunkSpans& spans, ByteRange range, ReadProgress& progress,
                   std::vector<Span>& batch);
  TagId InlineTag(const SpanLayout& layout, jfr::Cursor text);
  void ForEachRange(std::initializer_list<SpanLayout::Role> roles, ReadProgress& progress,
                    absl::FunctionRef<void(size_t worker, const ChunkSpans&, ByteRange&)> work);
  // Calls `emit(const Span&, const Event&, std::optional<jfr::Cursor> trace_id)` for each event.
  template <typename Event, bool kWantedOnly, typename Emit>
  void Decode(const ChunkSpans& spans, ByteRange range, ReadProgress& progress, const Emit& emit);

  std::vector<ChunkSpans> chunks_;
  bool has_plain_spans_ = false;
  bool holds_next_pass_ = false;
  PerWorker<ListStore<Span>> held_spans_;
  std::vector<std::span<const Span>> held_;
  Traces traces_;
};

}  // namespace spanprof
