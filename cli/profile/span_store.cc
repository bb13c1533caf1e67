#include "cli/profile/span_store.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "cli/jfr/event_decoder.h"
#include "cli/jfr/event_reader.h"
#include "cli/jfr/strings.h"
#include "cli/profile/parallel.h"
#include "cli/profile/traces_builder.h"
#include "events/foreign.h"
#include "events/spans.h"

namespace spanprof {
namespace {

TagId PooledTag(const SpanLayout& layout, uint64_t id) {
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
  ScanRange(spans, range, progress, [&](jfr::Cursor fields) {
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
    if (!decoder.Read(fields, event, read_text) || (kWantedOnly && tag == kUnwantedTag)) return;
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

void SpanStore::ForEach(ReadProgress& progress, Visitor visit) {
  PerWorker<std::vector<Span>> batches;
  const auto read = [&](size_t worker, const ChunkSpans& spans, ByteRange& range) {
    std::vector<Span>& batch = batches[worker];
    batch.clear();
    const auto keep = [&](const Span& span, const auto&...) { batch.push_back(span); };
    if (spans.layout.role == SpanLayout::Role::kSpan) {
      Decode<events::Span, true>(spans, range, progress, keep);
    } else {
      Decode<events::MethodTrace, true>(spans, range, progress, keep);
    }
    if (traces_.size() != 0) {
      std::erase_if(batch, [&](const Span& span) { return traces_.Repeats(span); });
      if (batch.empty()) range.end = range.begin;  // so that later passes skip it
    }
    visit(worker, batch);
  };
  ForEachRange({SpanLayout::Role::kSpan, SpanLayout::Role::kMethodTrace}, progress, read);
  if (traces_.size() != 0) ForEachOperation(true, visit);
}

void SpanStore::ForEachOperation(bool whole, Visitor visit) const {
  constexpr size_t kBatchSize = 4096;
  ParallelFor((traces_.size() + kBatchSize - 1) / kBatchSize, [&](size_t worker, size_t index) {
    std::vector<Span> batch;
    const size_t end = std::min<size_t>((index + 1) * kBatchSize, traces_.size());
    for (OperationId id = index * kBatchSize; id < end; ++id) {
      if (traces_[id].tag != kUnwantedTag && traces_[id].whole == whole)
        batch.push_back(traces_.SpanOf(id));
    }
    visit(worker, batch);
  });
}

void SpanStore::ReadTraces(size_t operations, size_t activations, ReadProgress& progress) {
  TracesBuilder builder(operations, activations);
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
  traces_ = std::move(builder).Finish();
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
