#include "cli/profile/request_marks.h"

#include <algorithm>
#include <ranges>
#include <tuple>
#include <utility>

#include "cli/profile/pairing.h"

namespace spanprof {
namespace {

// What a server and its framework may well take around the application's code.
constexpr int64_t kServersOwnTime = 3'000'000;

bool MostlyEndsBy(const Span& span, int64_t time) {
  return span.start + (span.duration() / 2) <= time;
}

Span SpanOfDraft(const TraceDraft& draft, OperationId id) {
  const Operation& one = draft.operations[id];
  return {one.start, one.end, one.thread, one.tag, id, bool{one.open}};
}

// By operation of a bridge; null for one that has none.
std::vector<const Activation*> FirstActivations(const TraceDraft& draft) {
  std::vector<const Activation*> firsts;
  for (const Activation& one : draft.activations) {
    if (draft.operations[one.operation].origin != Origin::kBridge) continue;
    if (one.operation >= firsts.size()) firsts.resize(one.operation + 1);
    const Activation*& first = firsts[one.operation];
    if (first == nullptr || one.start < first->start) first = &one;
  }
  return firsts;
}

}  // namespace

// Only if there is any mark.
const StretchIndex& RequestMarks::index() {
  std::call_once(indexed_, [this] { index_.emplace(draft_); });
  return *index_;
}

void RequestMarks::Offer(std::span<const Span> spans) {
  std::vector<std::pair<const Activation*, const Span*>> located;
  for (const Span& span : spans) {
    if (span.thread == 0 || tags_.methods.contains(span.tag)) continue;
    if (const Activation* stretch = index().Find(span)) located.emplace_back(stretch, &span);
  }
  const std::scoped_lock lock(mutex_);
  for (const auto& [stretch, span] : located) Note(*stretch, *span);
}

void RequestMarks::Note(const Activation& stretch, const Span& mark) {
  const Operation& request = draft_.operations[stretch.operation];
  if (request.open != mark.open) return;
  if (marks_.empty()) marks_.resize(draft_.operations.size());
  Marks& marks = marks_[stretch.operation];
  const bool fits = mark.open || MostlyEndsBy(mark, request.end) ||
                    (stretch.thread == request.thread && !stretch.unfinished);
  const auto rank = [](bool fitting, const Span& span) {
    return std::tuple(fitting, span.duration(), -span.start, span.thread);
  };
  if (rank(fits, mark) > rank(marks.fits, marks.longest)) {
    marks.longest = mark;
    marks.fits = fits;
  }
  if (!fits) return;
  marks.first_start = std::min(marks.first_start, mark.start);
  marks.last_end = std::max(marks.last_end, mark.end);
}

void RequestMarks::OfferOperations(const Removals& removals) {
  const std::vector<const Activation*> firsts = FirstActivations(draft_);
  std::vector<OperationId> open_roots;
  for (OperationId id = 0; id < draft_.operations.size(); ++id) {
    const Operation& one = draft_.operations[id];
    OperationId& parent = draft_.parents[id];
    const bool is_bridged = one.origin == Origin::kBridge;
    if (one.origin == Origin::kFound || removals.IsRemoved(id) ||
        (is_bridged && parent != kNoOperation))
      continue;
    if (one.open) open_roots.push_back(id);
    if (!one.whole) continue;
    Span mark = SpanOfDraft(draft_, id);
    const Activation* stretch = nullptr;
    if (const Activation* first = id < firsts.size() ? firsts[id] : nullptr) {
      stretch = index().Find({first->start, first->end, first->thread, one.tag});
      if (stretch != nullptr) mark.thread = first->thread;
    }
    // A bridge that polls may first see an operation after its response has left.
    if (stretch == nullptr) {
      // Of a bridge's operation, this is the thread on which it ended.
      stretch = index().Find(mark);
      if (stretch == nullptr && is_bridged)
        stretch = index().Find({one.end, one.end, one.thread, one.tag});
    }
    if (stretch == nullptr) continue;
    const Operation& request = draft_.operations[stretch->operation];
    if (one.start < request.start - (request.end - request.start) - kServersOwnTime) continue;
    if (parent == kNoOperation && MostlyEndsBy(mark, request.end)) parent = stretch->operation;
    if (!tags_.methods.contains(one.tag)) Note(*stretch, mark);
  }
  OfferOpenOperations(std::move(open_roots));
}

// A bridge does not say on which thread these began. Each takes an open request that was on a
// thread then, at best the one that had come last, or else the next to come.
void RequestMarks::OfferOpenOperations(std::vector<OperationId> roots) {
  constexpr ptrdiff_t kMostTried = 64;
  constexpr int64_t kLeeway = 1'000'000;
  if (roots.empty()) return;
  std::vector<const Activation*> stretches;
  for (const Activation& one : draft_.activations) {
    const Operation& request = draft_.operations[one.operation];
    if (request.origin == Origin::kFound && request.open && one.thread != 0)
      stretches.push_back(&one);
  }
  std::ranges::sort(stretches, {}, &Activation::start);
  std::ranges::sort(roots, {}, [&](OperationId id) { return draft_.operations[id].start; });
  // The latest first.
  const auto near = [&](const Operation& root) {
    const auto limit =
        std::ranges::upper_bound(stretches, root.start + kLeeway, {}, &Activation::start);
    return std::span(limit - std::min(limit - stretches.begin(), kMostTried), limit) |
           std::views::reverse;
  };
  Pairing pairing;
  for (const OperationId id : roots) {
    const Operation& root = draft_.operations[id];
    std::vector<OperationId> running;
    std::vector<OperationId> next;
    for (const Activation* one : near(root)) {
      if (one->end < root.start || draft_.operations[one->operation].process != root.process ||
          (!marks_.empty() && !marks_[one->operation].empty()))
        continue;
      (one->start <= root.start ? running : next).push_back(one->operation);
    }
    std::ranges::reverse(next);
    pairing.Add(std::move(running), next);
  }
  for (size_t index = 0; index < roots.size(); ++index) {
    const std::optional<OperationId> request = pairing.PartnerOf(index);
    if (!request) continue;
    Span mark = SpanOfDraft(draft_, roots[index]);
    const Activation* nearest = nullptr;
    for (const Activation* one : near(draft_.operations[roots[index]])) {
      if (one->operation == *request && (nearest == nullptr || nearest->start > mark.start) &&
          one->end >= mark.start)
        nearest = one;
    }
    draft_.parents[roots[index]] = *request;
    mark.thread = nearest->thread;
    Note(*nearest, mark);
  }
}

void RequestMarks::MeasureQueues() {
  for (const Activation& one : draft_.activations) {
    Marks& marks = marks_[one.operation];
    if (marks.empty() || one.thread == 0) continue;
    const int64_t inside =
        std::min(one.start, marks.longest.end) - std::max(one.submitted(), marks.longest.start);
    const int64_t outside = one.start - one.submitted() - std::max<int64_t>(inside, 0);
    marks.queued_outside = std::min(marks.queued_outside + outside, jfr::kMaxNanos);
  }
}

absl::flat_hash_set<TagId> RequestMarks::TagsThatCoverRequests() const {
  struct Votes {
    uint64_t count = 0;
    uint64_t alone = 0;
    uint64_t covering = 0;
  };
  absl::flat_hash_map<TagId, Votes> by_tag;
  for (OperationId id = 0; id < marks_.size(); ++id) {
    const Operation& request = draft_.operations[id];
    const Marks& marks = marks_[id];
    if (marks.empty() || !request.whole) continue;
    const Span& mark = marks.longest;
    const int64_t inside = std::min(mark.end, request.end) - std::max(mark.start, request.start);
    const int64_t outside = request.end - request.start - inside - marks.queued_outside;
    Votes& votes = by_tag[mark.tag];
    ++votes.count;
    votes.alone += marks.first_start >= mark.start && marks.last_end <= mark.end ? 1 : 0;
    votes.covering += marks.fits && (outside < inside || outside <= kServersOwnTime) ? 1 : 0;
  }
  absl::flat_hash_set<TagId> tags;
  for (const auto& [tag, votes] : by_tag) {
    if (10 * votes.alone >= 9 * votes.count && 2 * votes.covering >= votes.count) tags.insert(tag);
  }
  return tags;
}

// A mark that few of a route's requests have, such as a cache's refill, may cover those. If it
// renamed them, the route would lose just its slow requests. But a bridge may see only the traces
// that were sampled, and those are no slower than the rest.
absl::flat_hash_set<TagId> RequestMarks::ChooseWinners() {
  absl::flat_hash_set<TagId> tags = TagsThatCoverRequests();
  const auto is_covered = [&](OperationId id) {
    return draft_.operations[id].whole && !marks_[id].empty() &&
           tags.contains(marks_[id].longest.tag);
  };
  for (OperationId id = 0; id < marks_.size(); ++id) {
    const Operation& request = draft_.operations[id];
    if (request.origin != Origin::kFound || !request.whole) continue;
    Route& route = routes_[request.tag];
    ++route.count;
    if (is_covered(id)) {
      ++route.marked;
    } else {
      route.unmarked_time += static_cast<double>(request.end - request.start);
    }
  }
  absl::flat_hash_map<TagId, int64_t> balances;
  for (OperationId id = 0; id < marks_.size(); ++id) {
    if (!is_covered(id)) continue;
    const Operation& request = draft_.operations[id];
    const Span& mark = marks_[id].longest;
    const Route& route = routes_[request.tag];
    const auto is_like_others = [&] {
      const double mean = route.unmarked_time / static_cast<double>(route.count - route.marked);
      return static_cast<double>(request.end - request.start - kServersOwnTime) <= 2 * mean;
    };
    const bool is_bridged =
        mark.traced() && draft_.operations[mark.operation].origin == Origin::kBridge;
    balances[mark.tag] +=
        2 * route.marked >= route.count || (is_bridged && is_like_others()) ? 1 : -1;
  }
  absl::erase_if(tags,
                 [&](TagId tag) { return balances[tag] < 0 && !tags_.sampled.contains(tag); });
  return tags;
}

void RequestMarks::Unite(OperationId id, Removals& removals) {
  Operation& request = draft_.operations[id];
  const Span& mark = marks_[id].longest;
  request.start = std::min(request.start, mark.start);
  if (request.whole) request.end = mark.end;
  request.tag = mark.tag;
  request.thread = mark.thread;
  if (!mark.traced()) return draft_.repeated.Add(mark);
  const Operation& other = draft_.operations[mark.operation];
  if (other.origin == Origin::kBridge) {
    request.ids = other.ids;
  } else {
    request.followed &= other.followed;
  }
  removals.Remove(mark.operation, id);
}

// A plain mark can go on after the response is complete, and its thread is then still in it.
void RequestMarks::ExtendStretches(const std::vector<bool>& united) {
  for (Activation& one : draft_.activations) {
    if (!united[one.operation]) continue;
    const Span& mark = marks_[one.operation].longest;
    if (mark.traced() || one.thread != mark.thread ||
        one.end < draft_.operations[one.operation].end)
      continue;
    one.end = std::max(one.end, mark.end);
    one.unfinished = false;
  }
}

// For a request with no mark, on a route whose others may have been renamed.
void RequestMarks::SettleUnmarked(OperationId id, Removals& removals) {
  Operation& request = draft_.operations[id];
  const auto route = routes_.find(request.tag);
  if (route == routes_.end() || !route->second.usual_tag) return;
  const TagId usual = *route->second.usual_tag;
  // A plain span's tag is not known before its end. And those that the application skipped for
  // holding no sample would make a tag of only quick requests.
  if (request.open) {
    request.tag = usual;
  } else if (tags_.sampled.contains(usual)) {
    removals.Remove(id, kNoOperation);
  }
}

// For an open request in which a bridge has an open operation.
void RequestMarks::SettleOpen(OperationId id, const absl::flat_hash_set<TagId>& winners,
                              Removals& removals) {
  const TagId own = draft_.operations[id].tag;
  const Route& route = routes_[own];
  if (route.count != 0 && !route.has_renamed) return;
  TagId& tag = marks_[id].longest.tag;
  // Some libraries name a span by its HTTP method alone, until it ends.
  if (!winners.contains(tag) && IsWanted(tag) && IsWanted(own) &&
      tags_.table.Name(own).starts_with(tags_.table.Name(tag)))
    tag = route.usual_tag.value_or(own);
  Unite(id, removals);
}

void RequestMarks::Merge(Removals& removals) && {
  OfferOperations(removals);
  index_.reset();
  if (marks_.empty()) return;
  MeasureQueues();
  const absl::flat_hash_set<TagId> winners = ChooseWinners();
  std::vector<bool> united(marks_.size());
  absl::flat_hash_map<std::pair<TagId, TagId>, uint64_t> renamings;
  for (OperationId id = 0; id < marks_.size(); ++id) {
    const Operation& request = draft_.operations[id];
    const TagId tag = marks_[id].longest.tag;
    united[id] = request.whole && !marks_[id].empty() && winners.contains(tag);
    if (united[id]) ++renamings[{request.tag, tag}];
  }
  for (const auto& [tags, count] : renamings) {
    Route& route = routes_[tags.first];
    route.has_renamed = true;
    if (2 * count > route.count ||
        (tags_.sampled.contains(tags.second) && 2 * count > route.marked))
      route.usual_tag = tags.second;
    draft_.renamed_shares[tags.first] +=
        tags_.sampled.contains(tags.second)
            ? 1
            : static_cast<double>(count) / static_cast<double>(std::max<uint64_t>(route.count, 1));
  }
  ExtendStretches(united);
  for (OperationId id = 0; id < marks_.size(); ++id) {
    if (united[id]) {
      Unite(id, removals);
    } else if (draft_.operations[id].open && !marks_[id].empty()) {
      SettleOpen(id, winners, removals);
    } else if (draft_.operations[id].origin == Origin::kFound) {
      SettleUnmarked(id, removals);
    }
  }
}

}  // namespace spanprof
