#include "cli/timeline/span_timeline.h"

#include <algorithm>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "cli/profile/parallel.h"
#include "cli/timeline/critical_path.h"

namespace spanprof {
namespace {

// Lays slices end to end along a span.
class Waterfall {
 public:
  explicit Waterfall(const Span& span) : thread_(span.thread), now_(span.start) {}

  // Fills the time up to `end`. Samples that stand for more than that shrink to fit.
  void Fill(std::span<const Slice> samples, int64_t end) {
    double left = 0;
    for (const Slice& slice : samples) left += static_cast<double>(slice.weight);
    const double scale = std::min(1.0, static_cast<double>(end - now_) / std::max(left, 1.0));
    for (const Slice& slice : samples) {
      const int64_t each = slice.weight / slice.samples;
      const int64_t start = std::min(slice.start - (each / 2), end - jfr::ClampNanos(left * scale));
      // A gap of less than one sample is no more than the jitter of sampling.
      if (start - now_ >= each) Extend({.thread = thread_}, start);
      left -= static_cast<double>(slice.weight);
      Extend(slice,
             scale < 1 ? end - jfr::ClampNanos(left * scale) : std::min(now_ + slice.weight, end));
    }
    Extend({.thread = thread_}, end);
  }

  void Extend(Slice slice, int64_t end) {
    if (end <= now_) return;
    Slice* last = pieces_.empty() ? nullptr : &pieces_.back();
    if (last != nullptr && last->kind == slice.kind && last->stack == slice.stack &&
        last->samples != 0 && slice.samples != 0) {
      last->samples += slice.samples;
    } else {
      slice.start = now_;
      last = &pieces_.emplace_back(slice);
    }
    last->end = now_ = end;
    last->weight = last->end - last->start;
  }

  std::vector<Slice> Finish() && { return std::move(pieces_); }

 private:
  ThreadId thread_;
  int64_t now_;
  std::vector<Slice> pieces_;
};

std::vector<Slice> LayOutSlices(const Span& span, std::span<const Slice> slices) {
  Waterfall waterfall(span);
  auto samples = slices.begin();
  for (auto slice = slices.begin(); slice != slices.end(); ++slice) {
    if (slice->samples != 0) continue;
    waterfall.Fill({samples, slice}, slice->start);
    waterfall.Extend(*slice, slice->end);
    samples = slice + 1;
  }
  waterfall.Fill({samples, slices.end()}, span.end);
  return std::move(waterfall).Finish();
}

void KeepLongest(std::vector<Span>& spans) {
  if (spans.size() <= kMaxNestedSpans) return;
  std::ranges::sort(spans, {}, [](const Span& span) {
    return std::tuple(-span.duration(), span.start, span.tag);
  });
  spans.resize(kMaxNestedSpans);
}

std::vector<NestedSpan> Nest(std::vector<Span> spans) {
  KeepLongest(spans);
  std::ranges::sort(spans, {},
                    [](const Span& span) { return std::tuple(span.start, -span.end, span.tag); });
  std::vector<NestedSpan> nested;
  absl::flat_hash_map<ThreadId, std::vector<int64_t>> ends_by_thread;
  for (const Span& span : spans) {
    std::vector<int64_t>& open_ends = ends_by_thread[span.thread];
    while (!open_ends.empty() && open_ends.back() < span.end) open_ends.pop_back();
    open_ends.push_back(span.end);
    nested.push_back({span, static_cast<uint32_t>(open_ends.size())});
  }
  return nested;
}

}  // namespace

std::vector<Slice> PiecesOf(const Span& span, const Timeline& timeline) {
  std::vector<Slice> slices;
  if (!span.traced()) {
    timeline.Within(span, slices);
    return LayOutSlices(span, slices);
  }
  std::vector<Slice> pieces;
  for (const Segment& segment : CriticalPathOf(span, timeline)) {
    slices.clear();
    timeline.AppendOfSegment(span, segment, slices);
    const std::vector<Slice> part = LayOutSlices(
        {segment.start, segment.end, segment.IsOnThread() ? segment.thread : 0, span.tag}, slices);
    pieces.insert(pieces.end(), part.begin(), part.end());
  }
  return pieces;
}

SpanTimeline BareTimelineOf(const Span& span, const Timeline& timeline) {
  SpanTimeline parts{.span = span, .nested = {}, .pieces = PiecesOf(span, timeline)};
  for (const Slice& piece : parts.pieces)
    parts.kinds[static_cast<size_t>(piece.kind)] += piece.weight;
  return parts;
}

std::vector<SpanTimeline> BuildSpanTimelines(std::span<const Span> spans,
                                             const SpanSource& candidates,
                                             const Timeline& timeline) {
  struct Found {
    std::vector<Span> spans;
    uint64_t count = 0;
  };
  absl::flat_hash_map<ThreadId, std::vector<std::pair<size_t, Span>>> by_thread;
  for (size_t index = 0; index < spans.size(); ++index) {
    for (const Span& stretch : StretchesOf(spans[index], timeline.profile().spans->traces())) {
      if (stretch.thread != 0) by_thread[stretch.thread].emplace_back(index, stretch);
    }
  }
  PerWorker<absl::flat_hash_map<size_t, Found>> found;
  candidates([&](size_t worker, std::span<const Span> batch) {
    for (const Span& inner : batch) {
      const auto outers = by_thread.find(inner.thread);
      if (outers == by_thread.end()) continue;
      for (const auto& [index, outer] : outers->second) {
        if (inner.traced() && spans[index].traced()) continue;  // which their tree relates
        if (inner.start < outer.start || inner.end > outer.end ||
            (inner.tag == outer.tag && inner.duration() == outer.duration()))
          continue;
        Found& inside = found[worker][index];
        ++inside.count;
        inside.spans.push_back(inner);
        if (inside.spans.size() >= 2 * kMaxNestedSpans) KeepLongest(inside.spans);
      }
    }
  });

  std::vector<SpanTimeline> results;
  for (size_t index = 0; index < spans.size(); ++index) {
    SpanTimeline& parts = results.emplace_back(BareTimelineOf(spans[index], timeline));
    std::vector<Span> inner;
    for (size_t worker = 0; worker < WorkerCount(); ++worker) {
      const Found& part = found[worker][index];
      parts.nested_count += part.count;
      inner.insert(inner.end(), part.spans.begin(), part.spans.end());
    }
    parts.nested = Nest(std::move(inner));
  }
  return results;
}

}  // namespace spanprof
