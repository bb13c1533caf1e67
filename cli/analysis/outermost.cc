#include "cli/analysis/outermost.h"

#include <algorithm>
#include <atomic>
#include <ranges>
#include <tuple>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "cli/profile/parallel.h"

namespace spanprof {
namespace {

using CountByTag = absl::flat_hash_map<TagId, uint64_t>;

bool IsOnThread(const Span& span) { return span.thread != 0 && !span.traced(); }

// A span comes before those in it. Of two with the same bounds, just one is the outer.
auto NestingOrder(const Span& span) {
  return std::tuple(span.thread, span.start, -span.end, span.operation, span.tag);
}

// The same from the other end, which is the reverse of the order that spans are written in.
auto BackwardOrder(const Span& span) { return std::tuple(-span.end, span.start, span.tag); }

bool Encloses(const Span& outer, const Span& inner) {
  return outer.thread == inner.thread && inner.start < outer.end && inner.end <= outer.end &&
         NestingOrder(outer) < NestingOrder(inner);
}

// A value for each thread of a batch, in which one thread's spans mostly follow each other.
template <typename T>
class ByThread {
 public:
  T& operator[](ThreadId thread) {
    if (std::exchange(thread_, thread) != thread) value_ = &values_[thread];
    return *value_;
  }
  [[nodiscard]] const absl::flat_hash_map<ThreadId, T>& all() const { return values_; }

 private:
  absl::flat_hash_map<ThreadId, T> values_;
  ThreadId thread_ = 0;
  T* value_ = nullptr;
};

// Gives the spans that are on a thread, each before those in it, with a `State` for its thread.
template <typename State, typename Visit>
void WalkOutsideIn(std::span<const Span> batch, const Visit& visit) {
  ByThread<const Span*> earlier;
  const bool in_order = std::ranges::all_of(batch, [&](const Span& span) {
    const Span* before = IsOnThread(span) ? std::exchange(earlier[span.thread], &span) : nullptr;
    return before == nullptr || BackwardOrder(span) <= BackwardOrder(*before);
  });
  std::vector<Span> sorted;
  if (!in_order) {
    sorted.assign(batch.begin(), batch.end());
    std::ranges::sort(sorted, std::greater(), BackwardOrder);
    batch = sorted;
  }
  ByThread<State> states;
  for (const Span& span : batch | std::views::reverse) {
    if (IsOnThread(span)) visit(span, states[span.thread]);
  }
}

CountByTag AddUp(PerWorker<CountByTag>& parts) {
  CountByTag all = std::move(parts[0]);
  for (size_t worker = 1; worker < WorkerCount(); ++worker) {
    for (const auto& [tag, count] : parts[worker]) all[tag] += count;
  }
  return all;
}

// Counts the spans that overlap another in part. True if any lies wholly in another.
bool CountCrossings(std::span<const Span> batch, CountByTag& crossings) {
  bool nests = false;
  using Chain = absl::InlinedVector<const Span*, 4>;
  WalkOutsideIn<Chain>(batch, [&](const Span& span, Chain& around) {
    for (; !around.empty() && !Encloses(*around.back(), span); around.pop_back()) {
      const Span& other = *around.back();
      if (other.start <= span.start || other.start >= span.end || other.end == span.end) continue;
      ++crossings[other.tag];
      ++crossings[span.tag];
    }
    nests |= !around.empty();
    around.push_back(&span);
  });
  return nests;
}

}  // namespace

// Which threads have plain spans, and which in several batches. With a thread for each request, few
// do.
class Outermost::ThreadMarks {
 public:
  explicit ThreadMarks(size_t id_limit) : words_((id_limit / kPerWord) + 1) {}

  // Once for each batch.
  void Mark(ThreadId thread) {
    std::atomic<uint64_t>& word = words_[thread / kPerWord];
    if ((word.fetch_or(BitOf(thread)) & BitOf(thread)) != 0) word |= BitOf(thread) << 1;
  }
  [[nodiscard]] bool IsInAny(ThreadId thread) const {
    return (words_[thread / kPerWord] & BitOf(thread)) != 0;
  }
  [[nodiscard]] bool IsInSeveral(ThreadId thread) const {
    return (words_[thread / kPerWord] & BitOf(thread) << 1) != 0;
  }

 private:
  static constexpr ThreadId kPerWord = 32;
  static uint64_t BitOf(ThreadId thread) { return uint64_t{1} << (2 * (thread % kPerWord)); }

  std::vector<std::atomic<uint64_t>> words_;
};

Outermost::Outermost(const SpanSource& every_span, const Profile& profile,
                     SpanStore::Visitor observer)
    : traces_(profile.spans->traces()) {
  ThreadMarks marks(profile.threads.id_limit());
  if (!Survey(every_span, marks, observer) && traces_.size() == 0) return;
  NestOperations(marks);
  if (has_plain_spans_) FindEnclosing(every_span, marks);
  CountNested(every_span);
}

// True if plain spans nest.
bool Outermost::Survey(const SpanSource& spans, ThreadMarks& marks, SpanStore::Visitor observer) {
  PerWorker<CountByTag> counts;
  PerWorker<CountByTag> crossings;
  std::atomic<bool> nests = false;
  std::atomic<bool> has_plain_spans = false;
  spans([&](size_t worker, std::span<const Span> batch) {
    observer(worker, batch);
    ByThread<int64_t> ends;
    bool in_turn = true;
    for (const Span& span : batch) {
      ++counts[worker][span.tag];
      if (IsOnThread(span)) in_turn &= std::exchange(ends[span.thread], span.end) <= span.start;
    }
    for (const auto& [thread, end] : ends.all()) marks.Mark(thread);
    if (!ends.all().empty()) has_plain_spans = true;
    if (!in_turn && CountCrossings(batch, crossings[worker])) nests = true;
  });
  has_plain_spans_ = has_plain_spans;
  counts_ = AddUp(counts);
  CountByTag crossed = AddUp(crossings);
  for (const auto& [tag, count] : counts_) {
    if (count >= kLeastRequests && crossed[tag] <= count / 100 &&
        !traces_.crossing_tags().contains(tag))
      outer_tags_.insert(tag);
  }
  return nests;
}

// One that mostly runs after its request is over, such as a job that it queued, is no part of it.
void Outermost::NestOperations(const ThreadMarks& marks) {
  request_of_operation_.resize(traces_.size());
  std::vector<const Operation*> requests;
  for (OperationId id = 0; id < traces_.size(); ++id) {
    const Operation& one = traces_[id];
    while (!requests.empty() && requests.back()->tree_end <= id) requests.pop_back();
    if (!requests.empty() && one.start + ((one.end - one.start) / 2) <= requests.back()->end) {
      request_of_operation_[id] = requests.back()->tag;
    } else if (outer_tags_.contains(one.tag)) {
      requests.push_back(&one);
    } else {
      continue;
    }
    if (!has_plain_spans_) continue;
    for (const Activation& stretch : traces_.OwnActivations(id)) {
      if (!marks.IsInAny(stretch.thread)) continue;
      enclosing_.push_back({stretch.start, stretch.end, stretch.thread, requests.back()->tag, id});
    }
  }
}

// A thread's spans are written in order. So of those in a batch, only the first and the last can
// have parts in another.
void Outermost::FindEnclosing(const SpanSource& spans, const ThreadMarks& marks) {
  PerWorker<std::vector<Span>> found;
  spans([&](size_t worker, std::span<const Span> batch) {
    absl::flat_hash_map<ThreadId, std::pair<Span, Span>> edges;
    for (const Span& span : batch) {
      if (!IsOnThread(span) || !marks.IsInSeveral(span.thread) || !outer_tags_.contains(span.tag))
        continue;
      auto& [first, last] = edges.try_emplace(span.thread, span, span).first->second;
      if (NestingOrder(span) < NestingOrder(first)) first = span;
      if (span.end > last.end || Encloses(span, last)) last = span;
    }
    for (const auto& [thread, pair] : edges)
      found[worker].insert(found[worker].end(), {pair.first, pair.second});
  });
  const std::vector<Span> edges = std::move(found).Concatenate();
  enclosing_.insert(enclosing_.end(), edges.begin(), edges.end());
  // A pointer to the function would not be inlined.
  std::ranges::sort(enclosing_, {}, [](const Span& span) { return NestingOrder(span); });
  size_t kept = 0;
  for (const Span& span : enclosing_) {
    if (kept == 0 || enclosing_[kept - 1].thread != span.thread ||
        enclosing_[kept - 1].end < span.end)
      enclosing_[kept++] = span;
  }
  enclosing_.resize(kept);
  enclosing_by_thread_ = ThreadIndex(enclosing_);
}

// The parts of requests that the recording's start or end cut off have nothing around them. They
// do not make requests of a tag that is otherwise a part.
void Outermost::CountNested(const SpanSource& spans) {
  PerWorker<CountByTag> outermost_parts;
  PerWorker<CountByTag> foreign_parts;
  spans([&](size_t worker, std::span<const Span> batch) {
    VisitWithRequests(batch, [&](const Span& span, std::optional<TagId> request) {
      if (request != span.tag) ++(request ? foreign_parts : outermost_parts)[worker][span.tag];
    });
  });
  CountByTag outermost = AddUp(outermost_parts);
  CountByTag in_other_tags = AddUp(foreign_parts);
  for (const auto& [tag, count] : counts_) {
    const uint64_t left = outermost[tag];
    if (left == count) continue;
    const uint64_t parts = in_other_tags[tag];
    const bool are_strays = left < parts && (left < kLeastRequests || left <= parts / 20);
    if (are_strays) nested_tags_.insert(tag);
    nested_counts_[tag] = are_strays ? count : count - left;
  }
}

const Span* Outermost::EnclosingOf(const Span& span) const {
  const auto [first, limit] = enclosing_by_thread_.RangeOf(span.thread);
  const auto own = std::span(enclosing_).subspan(first, limit - first);
  const auto next = std::ranges::upper_bound(own, span.start, {}, &Span::start);
  return next != own.begin() && Encloses(next[-1], span) ? &next[-1] : nullptr;
}

void Outermost::VisitWithRequests(std::span<const Span> batch, RequestVisitor visit) const {
  for (const Span& span : batch) {
    if (!IsOnThread(span))
      visit(span, span.traced() ? request_of_operation_[span.operation] : std::nullopt);
  }
  WalkOutsideIn<Span>(batch, [&](const Span& span, Span& last) {
    const Span* outer = Encloses(last, span) ? &last : EnclosingOf(span);
    visit(span, outer == nullptr ? std::nullopt : std::optional(outer->tag));
    if (outer == nullptr && outer_tags_.contains(span.tag)) last = span;
  });
}

SpanSource Outermost::Of(SpanSource spans) const {
  if (nested_counts_.empty()) return spans;
  return [this, spans = std::move(spans)](SpanStore::Visitor visit) {
    spans([&](size_t worker, std::span<const Span> batch) {
      std::vector<Span> kept;
      kept.reserve(batch.size());
      VisitWithRequests(batch, [&](const Span& span, std::optional<TagId> request) {
        if (!request && !nested_tags_.contains(span.tag)) kept.push_back(span);
      });
      visit(worker, kept);
    });
  };
}

}  // namespace spanprof
