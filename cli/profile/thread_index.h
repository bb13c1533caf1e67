#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "cli/jfr/id_map.h"
#include "cli/profile/span.h"

namespace spanprof {

// Where each thread's items lie in a list that is sorted by thread. Threads without items, which
// can be millions, take no room.
class ThreadIndex {
 public:
  ThreadIndex() = default;
  template <typename Items>
  explicit ThreadIndex(const Items& items) {
    for (size_t position = 0; position < items.size(); ++position) {
      const ThreadId thread = items[position].thread;
      if (position == 0 || thread != items[position - 1].thread) {
        places_.Insert(thread, ranges_.size());
        ranges_.emplace_back(position, position);
      }
      ++ranges_.back().second;
    }
  }

  // The position of the first, and that after the last.
  [[nodiscard]] std::pair<size_t, size_t> RangeOf(ThreadId thread) const {
    return ranges_[places_.Find(thread)];
  }

 private:
  jfr::IdMap<uint32_t, 0> places_;
  std::vector<std::pair<size_t, size_t>> ranges_ = {{0, 0}};
};

}  // namespace spanprof
