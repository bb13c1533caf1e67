#include "cli/profile/overlaps.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <utility>

namespace spanprof {
namespace {

// The samples of a profile are all of one kind.
ObservedState SortOf(const Sample&) { return ObservedState::kOnCpu; }
ObservedState SortOf(const Observation& one) {
  const bool by_wall_clock = one.seen != ObservedState::kOnCpu && one.samples != 0;
  return by_wall_clock ? ObservedState::kRunning : one.seen;
}

int64_t TimeOf(const Sample& sample) { return sample.time; }
// A wait is recorded when it ends.
int64_t TimeOf(const Observation& one) { return one.end; }

struct Watch {
  [[nodiscard]] bool Covers(ObservedState sort, int64_t time) const {
    const auto after = std::ranges::upper_bound(times, time, {}, &Interval::start);
    return sorts.contains(sort) && after != times.begin() && time <= std::prev(after)->end;
  }

  std::vector<Interval> times;
  std::set<ObservedState> sorts;
};

template <typename Item>
std::vector<size_t> DropCovered(const std::vector<Contribution>& chunks, std::vector<Item>& items) {
  const auto items_of = [&](size_t index) {
    const size_t end = index + 1 < chunks.size() ? chunks[index + 1].first : items.size();
    return std::span(items).subspan(chunks[index].first, end - chunks[index].first);
  };
  std::vector<size_t> left(chunks.size());
  for (size_t index = 0; index < chunks.size(); ++index) left[index] = items_of(index).size();
  if (std::ranges::all_of(
          chunks, [&](const Contribution& chunk) { return chunk.recorder == chunks[0].recorder; }))
    return left;
  std::map<std::pair<size_t, Recorder>, Watch> watches;
  for (size_t index = 0; index < chunks.size(); ++index) {
    Watch& watch = watches[{chunks[index].process, chunks[index].recorder}];
    watch.times.push_back(chunks[index].time);
    for (const Item& item : items_of(index)) watch.sorts.insert(SortOf(item));
  }
  left.assign(chunks.size(), 0);
  size_t kept = 0;
  for (size_t index = 0; index < chunks.size(); ++index) {
    const Contribution& chunk = chunks[index];
    const auto best = watches.lower_bound({chunk.process, Recorder::kAgent});
    const auto own = watches.find({chunk.process, chunk.recorder});
    for (const Item& item : items_of(index)) {
      const auto covers = [&](const auto& better) {
        return better.second.Covers(SortOf(item), TimeOf(item));
      };
      if (std::any_of(best, own, covers)) continue;
      items[kept++] = item;
      ++left[index];
    }
  }
  items.resize(kept);
  return left;
}

}  // namespace

std::vector<size_t> DropOverlaps(const std::vector<Contribution>& chunks,
                                 std::vector<Sample>& samples) {
  return DropCovered(chunks, samples);
}

std::vector<size_t> DropOverlaps(const std::vector<Contribution>& chunks,
                                 std::vector<Observation>& observations) {
  return DropCovered(chunks, observations);
}

}  // namespace spanprof
