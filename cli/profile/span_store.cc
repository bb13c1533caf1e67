#include "cli/profile/span_store.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <utility>

#include "cli/jfr/event_decoder.h"
#include "cli/jfr/event_reader.h"
#include "cli/jfr/strings.h"
#include "cli/profile/marked_requests.h"
#include "cli/profile/parallel.h"
#include "cli/profile/request_marks.h"
#include "cli/profile/requests_builder.h"
#include "cli/profile/traces_builder.h"
#include "events/foreign.h"
#include "events/requests.h"
#include "events/spans.h"

namespace spanprof {
namespace {

[[gnu::always_inline]] inline TagId PooledTag(const SpanLayout& layout, uint64_t id) {
  const TagId tag = layout.tags.Find(id);
  return tag == kUnwantedTag ? layout.null_tag : tag;
}

// Calls `visit(jfr::Cursor fields)` for each event of the layout's type.
template <typename Visit>
void ScanRange(const ChunkSpans& spans, ByteRange range, ReadProgress& progress,
               const Visit& visit) {
  const uint64_t type_id = spans.layout.type->id;
  jfr::EventReader(spans.chunk)
      .Scan(range.begin, range.end, &progress.done,
            [&](const jfr::EventHead& head, jfr::Cursor fields) {
              if (head.type == type_id) visit(fields);
            });
}

}  // namespace

void SpanStore::Add(ChunkSpans spans) {
  has_plain_spans_ |= spans.layout.role <= SpanLayout::Role::kMethodTrace;
  chunks_.push_back(std::move(spans));
}

void SpanStore::ForEachRange(
    std::initializer_list<SpanLayout::Role> roles, ReadProgress& progress,
    absl::FunctionRef<void(size_t worker, const ChunkSpans&, ByteRange&)> work) {
  std::vector<std::pair<const ChunkSpans*, ByteRange*>> parts;
  uint64_t bytes = 0;
  for (ChunkSpans& spans : chunks_) {
    if (std::ranges::count(roles, spans.layout.role) == 0) continue;
    for (ByteRange& range : spans.ranges) {
      parts.emplace_back(&spans, &range);
      bytes += range.end - range.begin;
    }
  }
  progress.BeginPass(bytes);
  ParallelFor(parts.size(), [&](size_t worker, size_t index) {
    work(worker, *parts[index].first, *parts[index].second);
  });
}

template <typename Event, bool kWantedOnly, typename Emit>
[[gnu::flatten]] void SpanStore::Decode(const ChunkSpans& spans, ByteRange range,
                                        ReadProgress& progress, const Emit& emit) {
  const SpanLayout& layout = spans.layout;
  const ChunkThreads& threads = *layout.threads;
  const jfr::TickClock clock = spans.clock;
  jfr::EventDecoder<Event> decoder(layout.type);
  const jfr::Field* duration_field = decoder.field(&Event::duration);
  const double duration_unit = duration_field == nullptr ? 0 : duration_field->nanos_per_unit;
  // Under a filter most spans are unwanted, which their last field tells.
  const bool peeks = kWantedOnly && std::is_same_v<Event, events::Span> &&
                     layout.null_tag == kUnwantedTag && decoder.is_as_declared() &&
                     spans.chunk.header.varints;
  ScanRange(spans, range, progress, [&](jfr::Cursor fields) {
    if (peeks) {
      jfr::Cursor ahead = fields;
      if (!ahead.SkipToLastShortVarint()) ahead.SkipVarints(events::kFieldCount<Event> - 1);
      if (!IsWanted(layout.tags.Find(ahead.Long()))) return;
    }
    Event event;
    TagId tag = kUnwantedTag;
    std::optional<jfr::Cursor> trace_id;
    const auto read_text = [&]<typename Value>(Value&, const jfr::Field*, const jfr::Slot& slot) {
      if constexpr (std::is_same_v<Value, events::StringRef>) {
        tag = slot.bytes == nullptr ? PooledTag(layout, slot.number)
                                    : InlineTag(layout, fields.At(slot.bytes));
      } else if (slot.bytes != nullptr) {
        trace_id = fields.At(slot.bytes);
      }
    };
    if (!decoder.Read(fields, event, read_text) || (kWantedOnly && !IsWanted(tag))) return;
    const int64_t start = clock.ToNanos(event.start);
    // From ticks, the end converts as a sample at the same tick does.
    const int64_t end =
        duration_unit == 0
            ? clock.ToNanos(event.start + event.duration)
            : start + jfr::ClampNanos(static_cast<double>(event.duration) * duration_unit);
    emit(Span{.start = start,
              .end = std::clamp(end, start, jfr::kMaxNanos),
              .thread = threads.Find(event.thread.id),
              .tag = tag},
         event, trace_id);
  });
}

template <bool kWantedOnly>
void SpanStore::DecodePlain(const ChunkSpans& spans, ByteRange range, ReadProgress& progress,
                            std::vector<Span>& batch) {
  batch.clear();
  const auto keep = [&](const Span& span, const auto&...) { batch.push_back(span); };
  if (spans.layout.role == SpanLayout::Role::kSpan) {
    Decode<events::Span, kWantedOnly>(spans, range, progress, keep);
  } else {
    Decode<events::MethodTrace, kWantedOnly>(spans, range, progress, keep);
  }
}

void SpanStore::ForEach(ReadProgress& progress, Visitor visit) {
  if (held_.empty()) {
    DecodeEach(progress, visit);
  } else {
    ParallelFor(held_.size(), [&](size_t worker, size_t index) { visit(worker, held_[index]); });
  }
  if (traces_.size() != 0) ForEachOperation(true, visit);
}

void SpanStore::ExpectManyPasses(size_t count) {
  constexpr size_t kMostHeld = (48 << 20) / sizeof(Span);
  holds_next_pass_ = count <= kMostHeld;
}

void SpanStore::DecodeEach(ReadProgress& progress, Visitor visit) {
  const bool holds = std::exchange(holds_next_pass_, false);
  PerWorker<std::vector<Span>> batches;
  PerWorker<std::vector<std::span<const Span>>> kept;
  const auto read = [&](size_t worker, const ChunkSpans& spans, ByteRange& range) {
    std::vector<Span>& batch = batches[worker];
    DecodePlain<true>(spans, range, progress, batch);
    if (!traces_.repeated().empty()) {
      traces_.repeated().EraseIf(batch,
                                 [&](const Span& one) { return traces_.repeated().Has(one); });
      if (batch.empty()) range.end = range.begin;  // so that later passes skip it
    }
    if (holds) kept[worker].push_back(held_spans_[worker].Keep(batch));
    visit(worker, batch);
  };
  ForEachRange({SpanLayout::Role::kSpan, SpanLayout::Role::kMethodTrace}, progress, read);
  held_ = std::move(kept).Concatenate();
}

void SpanStore::ForEachOperation(bool whole, Visitor visit) const {
  constexpr size_t kBatchSize = 4096;
  ParallelFor((traces_.size() + kBatchSize - 1) / kBatchSize, [&](size_t worker, size_t index) {
    std::vector<Span> batch;
    const size_t end = std::min<size_t>((index + 1) * kBatchSize, traces_.size());
    for (OperationId id = index * kBatchSize; id < end; ++id) {
      if (IsWanted(traces_[id].tag) && traces_[id].whole == whole)
        batch.push_back(traces_.SpanOf(id));
    }
    visit(worker, batch);
  });
}

void SpanStore::ReadTraces(const TraceCounts& counts, const MarkTags& mark_tags,
                           ReadProgress& progress) {
  TraceDraft draft = ReadOperations(counts, progress);
  if (counts.requests + counts.stretches != 0) {
    ReadRequests(counts, draft, progress);
    ReadMarks(mark_tags, draft, progress);
  }
  traces_ = Traces(std::move(draft));
}

TraceDraft SpanStore::ReadOperations(const TraceCounts& counts, ReadProgress& progress) {
  TracesBuilder builder(counts.operations, counts.activations);
  std::mutex mutex;
  const auto read = [&](size_t, const ChunkSpans& spans, ByteRange& range) {
    std::vector<TraceEvent> found;
    const auto keep = [&](const Span& span, const events::Traced& event,
                          std::optional<jfr::Cursor> text) {
      const std::optional<TraceId> trace =
          text ? TraceId::Parse(jfr::ReadString(*text).text.value_or("")) : std::nullopt;
      if (!trace) return;
      found.push_back({.span = span,
                       .trace = *trace,
                       .id = event.operation_id,
                       .parent_id = event.parent_id,
                       .process = spans.layout.process,
                       .whole = spans.layout.role == SpanLayout::Role::kOperation});
    };
    Decode<events::Traced, false>(spans, range, progress, keep);
    const std::scoped_lock lock(mutex);
    for (const TraceEvent& event : found) builder.Add(event);
  };
  ForEachRange({SpanLayout::Role::kOperation, SpanLayout::Role::kActivation}, progress, read);
  return std::move(builder).Finish();
}

void SpanStore::ReadRequests(const TraceCounts& counts, TraceDraft& draft, ReadProgress& progress) {
  RequestsBuilder builder(draft, counts.requests, counts.stretches);
  std::mutex mutex;
  const auto read_requests = [&](size_t, const ChunkSpans& spans, ByteRange& range) {
    std::vector<RequestEvent> found;
    const auto keep = [&](Span span, const events::Request& event, auto) {
      span.open = event.open;
      found.push_back({.span = span,
                       .id = event.id,
                       .parent_id = event.parent_id,
                       .marked = event.marked,
                       .withdrawn = !event.marked && span.tag == spans.layout.null_tag,
                       .followed = event.followed});
    };
    Decode<events::Request, false>(spans, range, progress, keep);
    const std::scoped_lock lock(mutex);
    builder.Add(spans.layout.process, found);
  };
  ForEachRange({SpanLayout::Role::kRequest}, progress, read_requests);
  const auto read_stretches = [&](size_t, const ChunkSpans& spans, ByteRange& range) {
    std::vector<StretchEvent> found;
    const auto keep = [&](const Span& span, const events::Stretch& event, auto) {
      found.push_back({.span = span,
                       .request_id = event.request_id,
                       .queued = span.start - spans.clock.ToNanos(event.start - event.queued),
                       .unfinished = event.unfinished,
                       .provisional = event.provisional});
    };
    Decode<events::Stretch, false>(spans, range, progress, keep);
    const std::scoped_lock lock(mutex);
    builder.Add(spans.layout.process, found);
  };
  ForEachRange({SpanLayout::Role::kStretch}, progress, read_stretches);
  std::move(builder).Finish();
}

void SpanStore::ReadMarks(const MarkTags& mark_tags, TraceDraft& draft, ReadProgress& progress) {
  MarkedRequests marked(draft);
  RequestMarks marks(draft, mark_tags);
  PerWorker<std::vector<Span>> batches;
  PerWorker<std::vector<Span>> of_requests;
  std::atomic<bool> has_plain_spans = false;
  const auto read = [&](size_t worker, const ChunkSpans& spans, ByteRange& range) {
    std::vector<Span>& batch = batches[worker];
    DecodePlain<false>(spans, range, progress, batch);
    draft.repeated.EraseIf(batch, [&](Span span) {
      if (draft.repeated.HasExactly(span)) return true;
      span.operation = marked.Find(spans.layout.process, span);
      if (span.traced()) of_requests[worker].push_back(span);
      return span.traced() || draft.repeated.Has(span);
    });
    if (batch.empty()) range.end = range.begin;
    if (!batch.empty()) has_plain_spans = true;
    marks.Offer(batch);
  };
  ForEachRange({SpanLayout::Role::kSpan, SpanLayout::Role::kMethodTrace}, progress, read);
  has_plain_spans_ = has_plain_spans;
  for (const Span& span : std::move(of_requests).Concatenate())
    marked.Confirm(span.operation, span);

  Removals removals(draft);
  for (OperationId id = 0; id < draft.operations.size(); ++id) {
    const Operation& one = draft.operations[id];
    if (one.origin == Origin::kFound && !one.whole && !one.open) removals.Remove(id, kNoOperation);
  }
  marked.RemoveUnconfirmed(removals);
  marked.KeepTrueParents(removals);
  std::move(marks).Merge(removals);
  std::move(removals).Apply();
  if (!has_plain_spans_) draft.repeated = {};  // Later passes skip all their ranges.
}

std::vector<Link> SpanStore::ReadLinks(ReadProgress& progress) {
  PerWorker<std::vector<Link>> links;
  const auto read = [&](size_t worker, const ChunkSpans& spans, ByteRange& range) {
    jfr::EventDecoder<events::Link> decoder(spans.layout.type);
    ScanRange(spans, range, progress, [&](jfr::Cursor fields) {
      events::Link link;
      if (!decoder.Read(fields, link, nullptr)) return;
      links[worker].push_back({.time = spans.clock.ToNanos(link.start),
                               .id = link.id,
                               .thread = spans.layout.threads->Find(link.thread.id),
                               .outbound = link.outbound});
    });
  };
  ForEachRange({SpanLayout::Role::kLink}, progress, read);
  return std::move(links).Concatenate();
}

[[gnu::noinline]] TagId SpanStore::InlineTag(const SpanLayout& layout, jfr::Cursor text) {
  const jfr::StringValue value = jfr::ReadString(text);
  return value.pool_id ? PooledTag(layout, *value.pool_id) : tags.Intern(value.text);
}

}  // namespace spanprof
