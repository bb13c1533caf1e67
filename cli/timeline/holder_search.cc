#include "cli/timeline/holder_search.h"

#include <algorithm>
#include <vector>

namespace spanprof {

void HolderSearch::FindFor(Slice& wait) {
  const std::vector<LockHolding>& all = timeline_.profile().activity.holdings;
  const auto key = [](const LockHolding& one) { return std::pair(one.waiter, one.time); };
  // A sampled wait began up to an interval before its sample, and the holder is noted a bit later.
  const int64_t half = timeline_.interval() / 2;
  const int64_t slack = wait.samples == 0 ? 0 : half;
  const Interval bounds{wait.start - slack, wait.end + slack};
  const auto begin = std::ranges::lower_bound(all, std::pair(wait.thread, bounds.start), {}, key);
  const auto end = std::ranges::upper_bound(all, std::pair(wait.thread, bounds.end), {}, key);
  Interval longest{0, -1};
  for (auto holding = begin; holding != end;) {
    const auto next =
        std::find_if(holding, end, [&](const auto& one) { return one.holder != holding->holder; });
    const Interval held{holding->time, next == end ? bounds.end : next->time};
    if (held.end - held.start > longest.end - longest.start) {
      longest = held;
      wait.holder = holding->holder;
    }
    holding = next;
  }
  if (wait.holder == 0) return;
  // The holder's sample of the same tick may precede the note.
  longest.start = std::max(longest.start - half, bounds.start);
  wait.holder_stack = StackOfHolder(wait, longest);
  const auto [entry, added] = methods_.try_emplace({wait.holder_stack, wait.stack});
  if (added) entry->second = frames_.Find(wait.holder_stack, wait.stack);
  wait.holder_method = entry->second;
}

StackId HolderSearch::StackOfHolder(const Slice& wait, Interval held) {
  using Holding = HolderFrames::Holding;
  // A holder that seems to have let go for this long is in a deadlock, or has leaked the lock.
  constexpr int64_t kStuck = 1'000'000'000;
  absl::flat_hash_map<StackId, int64_t> weights;
  std::pair<Holding, int64_t> best{Holding::kReleased, 0};
  StackId stack = 0;
  for (const Slice& slice : timeline_.Near(wait.holder, held.start, held.end)) {
    const auto part = Cut(slice, held.start, held.end, true);
    if (!part || slice.kind == TimeKind::kRunnable) continue;
    const bool waits = slice.kind == TimeKind::kLock;
    const auto [holding, added] = holdings_.try_emplace({slice.stack, waits, wait.stack});
    if (added) holding->second = frames_.HoldingOf(slice.stack, waits, wait.stack);
    if (holding->second == Holding::kReleased && part->end - part->start < kStuck) continue;
    const std::pair rank(holding->second, weights[slice.stack] += part->weight / part->stride);
    if (rank > best) {
      best = rank;
      stack = slice.stack;
    }
  }
  return stack;
}

}  // namespace spanprof
