#include "cli/report/nesting.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "cli/profile/thread_index.h"

namespace spanprof {
namespace {

// Finds the spans that contain another, or lie within it.
class ContainmentIndex {
 public:
  explicit ContainmentIndex(std::span<const Span> spans) {
    for (size_t i = 0; i < spans.size(); ++i) {
      if (spans[i].thread != 0 && !spans[i].traced())
        entries_.push_back({spans[i].thread, spans[i].start, spans[i].end, i, 0});
    }
    std::ranges::sort(entries_, {},
                      [](const Entry& one) { return std::pair(one.thread, one.start); });
    by_thread_ = ThreadIndex(entries_);
    for (size_t i = 0; i < entries_.size(); ++i)
      entries_[i].outlasted_by = LastToReach(i, entries_[i].thread, entries_[i].end + 1);
  }

  // Calls `within(i)` for each span within `other`, and `around(i)` for each one around it.
  template <typename Within, typename Around>
  void Visit(const Span& other, const Within& within, const Around& around) const {
    const auto [first, limit] = by_thread_.RangeOf(other.thread);
    const Entry* const all = entries_.data();
    size_t later =
        std::ranges::lower_bound(all + first, all + limit, other.start, {}, &Entry::start) - all;
    for (size_t i = later; i < limit && entries_[i].start <= other.end; ++i) {
      if (entries_[i].end <= other.end) within(entries_[i].span);
      if (entries_[i].start == other.start) ++later;
    }
    while ((later = LastToReach(later, other.thread, other.end)) != 0)
      around(entries_[--later].span);
  }

 private:
  struct Entry {
    ThreadId thread;
    int64_t start;
    int64_t end;
    size_t span;
    size_t outlasted_by;  // as LastToReach() gives it, for a time just after its end
  };

  // Among the first `count` entries, the thread's last one that lasts until `time`. Counts from 1.
  [[nodiscard]] size_t LastToReach(size_t count, ThreadId thread, int64_t time) const {
    while (count != 0 && entries_[count - 1].thread == thread) {
      if (entries_[count - 1].end >= time) return count;
      count = entries_[count - 1].outlasted_by;
    }
    return 0;
  }

  std::vector<Entry> entries_;
  ThreadIndex by_thread_;
};

// For an `inner` that lies within `outer`. Of two with the same bounds, just one is the outer.
bool IsOuter(const Span& outer, const Span& inner) {
  return outer.duration() > inner.duration() || outer.tag < inner.tag;
}

// By operation. Only ancestors that are candidates count.
std::vector<Nesting> NestOperations(const Traces& traces, const std::vector<uint8_t>& is_candidate,
                                    const PageTags& tags) {
  std::vector<Nesting> nestings(traces.size(), Nesting::kOutermost);
  OperationId reach = 0;
  std::vector<OperationId> reach_by_tag(PageTags::kMaxListed + 1);
  for (OperationId id = 0; id < traces.size(); ++id) {
    if (is_candidate[id] == 0) continue;
    OperationId& own_reach = reach_by_tag[tags.PlaceOf(traces[id].tag)];
    if (id < reach) nestings[id] = id < own_reach ? Nesting::kInSameTag : Nesting::kInOtherTag;
    own_reach = std::max(own_reach, traces[id].tree_end);
    reach = std::max(reach, own_reach);
  }
  return nestings;
}

}  // namespace

void NestedSpans::KeepLongest(size_t count) {
  if (inner.size() <= count) return;
  std::ranges::sort(inner, {},
                    [](const Span& span) { return std::pair(-span.duration(), span.start); });
  inner.resize(count);
}

std::vector<NestedSpans> FindNestedSpans(std::span<const Span> spans, const SpanSource& candidates,
                                         const PageTags& tags, const Traces& traces) {
  const ContainmentIndex index(spans);
  // Nested spans lie close together in the file, so workers seldom want the same lock.
  std::vector<std::mutex> locks(spans.size());
  std::vector<NestedSpans> found(spans.size());
  std::vector<uint8_t> is_candidate(traces.size());
  candidates([&](size_t /*worker*/, std::span<const Span> batch) {
    for (const Span& other : batch) {
      const auto within = [&](size_t i) {
        if (!other.traced() && !IsOuter(other, spans[i])) return;
        const bool same = tags.PlaceOf(other.tag) == tags.PlaceOf(spans[i].tag);
        const std::scoped_lock lock(locks[i]);
        found[i].nesting =
            std::max(found[i].nesting, same ? Nesting::kInSameTag : Nesting::kInOtherTag);
      };
      const auto around = [&](size_t i) {
        if (!IsOuter(spans[i], other)) return;
        const std::scoped_lock lock(locks[i]);
        ++found[i].inner_count;
        found[i].inner.push_back(other);
        if (found[i].inner.size() == 2 * kMaxInnerSpans) found[i].KeepLongest(kMaxInnerSpans);
      };
      if (!other.traced()) {
        index.Visit(other, within, around);
        continue;
      }
      is_candidate[other.operation] = 1;
      for (const Activation& one : traces.OwnActivations(other.operation))
        index.Visit({one.start, one.end, one.thread, other.tag}, within, [](size_t) {});
    }
  });
  const std::vector<Nesting> nestings = NestOperations(traces, is_candidate, tags);
  for (size_t i = 0; i < spans.size(); ++i) {
    found[i].KeepLongest(kMaxInnerSpans);
    if (spans[i].traced()) found[i].nesting = nestings[spans[i].operation];
  }
  return found;
}

}  // namespace spanprof
