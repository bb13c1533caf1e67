#include "cli/analysis/join.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "cli/profile/parallel.h"

namespace spanprof {
namespace {

void MergeOverlaps(std::vector<TaggedRange>& ranges) {
  // Each worker's are in order, which is the worst case of a quicksort.
  std::ranges::stable_sort(ranges, {}, [](const TaggedRange& range) {
    return std::pair(range.tag, range.samples.begin);
  });
  size_t kept = 0;
  for (const TaggedRange& range : ranges) {
    TaggedRange* last = kept == 0 ? nullptr : &ranges[kept - 1];
    if (last != nullptr && last->tag == range.tag && range.samples.begin <= last->samples.end) {
      last->samples.end = std::max(last->samples.end, range.samples.end);
    } else {
      ranges[kept++] = range;
    }
  }
  ranges.resize(kept);
}

// `operations` holds places in `traces`, and not of samples.
void AddSamplesOfOperations(const TaggedRange& operations, const Traces& traces,
                            const SampleIndex& index, std::vector<TaggedRange>& out) {
  for (const Activation& one :
       traces.ActivationsOf(operations.samples.begin, operations.samples.end)) {
    const SampleRange range = index.Within({one.start, one.end, one.thread, operations.tag});
    if (range.begin != range.end) out.push_back({operations.tag, range});
  }
}

TaggedRange TreeOf(const Span& span, const Traces& traces) {
  return {span.tag, {span.operation, traces[span.operation].tree_end}};
}

[[gnu::flatten]] void JoinBatch(std::span<const Span> batch, const SampleIndex& index,
                                const Traces& traces, std::vector<TaggedRange>& ranges,
                                std::vector<TaggedRange>& trees) {
  SampleRange range;
  for (const Span& span : batch) {
    if (span.traced()) [[unlikely]] {
      trees.push_back(TreeOf(span, traces));
      continue;
    }
    range = index.Within(span, range);
    if (range.begin != range.end) ranges.push_back({span.tag, range});
  }
}

}  // namespace

SampleIndex::SampleIndex(std::span<const Sample> samples)
    : samples_(samples), by_thread_(samples) {}

SampleRange SampleIndex::Within(const Span& span, SampleRange hint) const {
  const auto [from, to] = by_thread_.RangeOf(span.thread);
  // Two events that both lack a thread need not be from the same one.
  if (span.thread == 0 || from == to) return {};
  const Sample* const all = samples_.data();
  const Sample* const first = all + from;
  const Sample* const last = all + to;
  const Sample* begin = all + hint.end;
  const bool hint_holds = begin >= first && begin <= last &&
                          (begin == first || begin[-1].time < span.start) &&
                          (begin == last || begin->time >= span.start);
  if (!hint_holds) begin = std::ranges::lower_bound(first, last, span.start, {}, &Sample::time);
  const Sample* end = begin;
  if (end != last && end->time <= span.end)
    end = std::ranges::upper_bound(begin, last, span.end, {}, &Sample::time);
  return {.begin = static_cast<size_t>(begin - all), .end = static_cast<size_t>(end - all)};
}

Weight SampleIndex::Weigh(SampleRange range) const {
  Weight weight;
  for (const Sample& sample : samples_.subspan(range.begin, range.end - range.begin))
    weight += sample;
  return weight;
}

Weight SampleIndex::Weigh(const Span& span, const Traces& traces) const {
  if (!span.traced()) return Weigh(Within(span));
  std::vector<TaggedRange> ranges;
  AddSamplesOfOperations(TreeOf(span, traces), traces, *this, ranges);
  MergeOverlaps(ranges);
  Weight weight;
  for (const TaggedRange& range : ranges) weight += Weigh(range.samples);
  return weight;
}

Coverage Join(const SpanSource& spans, const Traces& traces, std::span<const Sample> samples) {
  const SampleIndex index(samples);
  std::atomic<uint64_t> span_count = 0;
  PerWorker<std::vector<TaggedRange>> found;
  PerWorker<std::vector<TaggedRange>> found_trees;
  spans([&](size_t worker, std::span<const Span> batch) {
    span_count += batch.size();
    if (!samples.empty()) JoinBatch(batch, index, traces, found[worker], found_trees[worker]);
  });
  Coverage coverage{.span_count = span_count, .ranges = std::move(found).Concatenate()};
  // Merged first, so that a long chain of operations is walked once for each tag in it.
  std::vector<TaggedRange> trees = std::move(found_trees).Concatenate();
  MergeOverlaps(trees);
  for (const TaggedRange& tree : trees)
    AddSamplesOfOperations(tree, traces, index, coverage.ranges);
  MergeOverlaps(coverage.ranges);
  return coverage;
}

void ForEachWithTags(const Coverage& coverage, size_t count,
                     absl::FunctionRef<void(size_t, std::span<const TagId>)> visit) {
  // Where a tag comes on or goes off. Its ranges never overlap, so each edge flips it.
  std::vector<std::pair<size_t, TagId>> edges;
  for (const TaggedRange& range : coverage.ranges) {
    edges.emplace_back(range.samples.begin, range.tag);
    edges.emplace_back(range.samples.end, range.tag);
  }
  std::ranges::sort(edges);
  std::vector<TagId> tags;
  auto edge = edges.begin();
  for (size_t position = 0; position < count; ++position) {
    for (; edge != edges.end() && edge->first == position; ++edge) {
      const auto place = std::ranges::lower_bound(tags, edge->second);
      if (place != tags.end() && *place == edge->second) {
        tags.erase(place);
      } else {
        tags.insert(place, edge->second);
      }
    }
    visit(position, tags);
  }
}

void KeepCovered(std::vector<Sample>& samples, Coverage& coverage) {
  // First how far the ranges that begin at each position reach, then where its sample has moved.
  std::vector<size_t> places(samples.size() + 1);
  for (const TaggedRange& range : coverage.ranges) {
    places[range.samples.begin] = std::max(places[range.samples.begin], range.samples.end);
  }
  size_t kept = 0;
  for (size_t position = 0, reach = 0; position < places.size(); ++position) {
    reach = std::max(reach, std::exchange(places[position], kept));
    if (position < reach) samples[kept++] = samples[position];
  }
  samples.resize(kept);
  for (TaggedRange& range : coverage.ranges)
    range.samples = {places[range.samples.begin], places[range.samples.end]};
}

}  // namespace spanprof
