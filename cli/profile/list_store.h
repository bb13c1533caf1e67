#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "cli/jfr/huge_pages.h"

namespace spanprof {

// Keeps copies of lists side by side, where they never move.
template <typename T>
class ListStore {
 public:
  std::span<const T> Keep(std::span<const T> list) {
    constexpr size_t kFirstBlock = (1 << 20) / sizeof(T);
    constexpr size_t kLargestBlock = 16 * kFirstBlock;
    if (blocks_.empty() || blocks_.back().capacity() - blocks_.back().size() < list.size()) {
      const size_t size =
          blocks_.empty() ? kFirstBlock : std::min(8 * blocks_.back().capacity(), kLargestBlock);
      ReserveInHugePages(blocks_.emplace_back(), std::max(size, list.size()));
    }
    std::vector<T>& block = blocks_.back();
    const auto first = block.insert(block.end(), list.begin(), list.end());
    return {first, block.end()};
  }

 private:
  std::vector<std::vector<T>> blocks_;  // which never grow past their capacity
};

}  // namespace spanprof
