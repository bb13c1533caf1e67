#include "cli/profile/span_store.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "cli/jfr/event_reader.h"
#include "cli/jfr/strings.h"
#include "cli/profile/parallel.h"
#include "cli/profile/traces_builder.h"

namespace spanprof {
namespace {

TagId PooledTag(const SpanLayout& layout, uint64_t id) {
  const TagId tag = layout.tags.Find(id);
  return tag == kUnwantedTag ? layout.null_tag : tag;
}

jfr::Projection<5>::Slots ReadIds(const SpanLayout& layout, jfr::Cursor fields) {
  jfr::Projection<5>::Slots slots{};
  layout.ids.Read(fields, slots);
  return slots;
}

std::optional<TraceEvent> ReadTraceEvent(const SpanLayout& layout, const Span& span,
                                         const jfr::Cursor& fields) {
  const auto ids = ReadIds(layout, fields);
  if (ids[SpanLayout::kTraceId].bytes == nullptr) return std::nullopt;
  jfr::Cursor text = fields.At(ids[SpanLayout::kTraceId].bytes);
  const std::optional<TraceId> trace = TraceId::Parse(jfr::ReadString(text).text.value_or(""));
  if (!trace) return std::nullopt;
  return TraceEvent{.span = span,
                    .trace = *trace,
                    .id = ids[SpanLayout::kOperationId].number,
                    .parent_id = ids[SpanLayout::kParentId].number,
                    .process = layout.process,
                    .whole = layout.role == SpanLayout::Role::kOperation};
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

template <bool kWantedOnly, typename Emit>
[[gnu::flatten]] void SpanStore::Decode(const ChunkSpans& spans, ByteRange range,
                                        ReadProgress& progress, const Emit& emit) {
  const SpanLayout& layout = spans.layout;
  const ChunkThreads& threads = *layout.threads;
  const jfr::TickClock clock = spans.clock;
  const jfr::Field* duration_field = layout.fields.field(SpanLayout::kDuration);
  const double duration_unit = duration_field == nullptr ? 0 : duration_field->nanos_per_unit;
  jfr::Projection<4>::Slots slots{};
  jfr::EventReader(spans.chunk)
      .Scan(range.begin, range.end, &progress.done,
            [&](const jfr::EventHead& head, jfr::Cursor fields) {
              if (head.type != layout.type_id) return;
              const jfr::Cursor unread = fields;
              layout.fields.Read(fields, slots);
              if (!fields.ok()) return;
              const jfr::Slot& tag_slot = slots[SpanLayout::kTag];
              const TagId tag = tag_slot.bytes == nullptr
                                    ? PooledTag(layout, tag_slot.number)
                                    : InlineTag(layout, fields.At(tag_slot.bytes));
              if (kWantedOnly && tag == kUnwantedTag) return;
              const uint64_t start_ticks = slots[SpanLayout::kStart].number;
              const uint64_t duration = slots[SpanLayout::kDuration].number;
              const int64_t start = clock.ToNanos(start_ticks);
              // From ticks, the end converts as a sample at the same tick does.
              const int64_t end =
                  duration_unit == 0
                      ? clock.ToNanos(start_ticks + duration)
                      : start + jfr::ClampNanos(static_cast<double>(duration) * duration_unit);
              emit(Span{.start = start,
                        .end = std::clamp(end, start, jfr::kMaxNanos),
                        .thread = threads.Find(slots[SpanLayout::kThread].number),
                        .tag = tag},
                   unread);
            });
}

void SpanStore::ForEach(ReadProgress& progress, Visitor visit) {
  PerWorker<std::vector<Span>> batches;
  const auto read = [&](size_t worker, const ChunkSpans& spans, ByteRange& range) {
    std::vector<Span>& batch = batches[worker];
    batch.clear();
    Decode<true>(spans, range, progress,
                 [&](const Span& span, const jfr::Cursor&) { batch.push_back(span); });
    if (traces_.size() != 0) {
      std::erase_if(batch, [&](const Span& span) { return traces_.Repeats(span); });
      if (batch.empty()) range.end = range.begin;  // so that later passes skip it
    }
    visit(worker, batch);
  };
  ForEachRange({SpanLayout::Role::kSpan}, progress, read);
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
    std::vector<TraceEvent> events;
    Decode<false>(spans, range, progress, [&](const Span& span, const jfr::Cursor& fields) {
      if (const auto event = ReadTraceEvent(spans.layout, span, fields)) events.push_back(*event);
    });
    const std::scoped_lock lock(mutex);
    for (const TraceEvent& event : events) builder.Add(event);
  };
  ForEachRange({SpanLayout::Role::kOperation, SpanLayout::Role::kActivation}, progress, read);
  traces_ = std::move(builder).Finish();
}

std::vector<Link> SpanStore::ReadLinks(ReadProgress& progress) {
  PerWorker<std::vector<Link>> links;
  const auto read = [&](size_t worker, const ChunkSpans& spans, ByteRange& range) {
    Decode<false>(spans, range, progress, [&](const Span& span, const jfr::Cursor& fields) {
      const auto ids = ReadIds(spans.layout, fields);
      links[worker].push_back({.time = span.start,
                               .id = ids[SpanLayout::kLinkId].number,
                               .thread = span.thread,
                               .outbound = ids[SpanLayout::kOutbound].number != 0});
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
