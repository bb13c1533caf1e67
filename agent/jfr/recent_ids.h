#pragma once

#include <cstdint>
#include <utility>

#include "agent/os/mapped_array.h"

namespace spanprof::agent {

// Remembers numbers in fixed memory, and so forgets some. Neighbours share a word, so a million
// that were handed out in turn all fit, and a run of them touches little memory.
class RecentIds {
 public:
  // False only if it was added before.
  bool Add(uint64_t id) {
    Group& group = groups_[id / kGroupSize % kGroups];
    if (group.number != id / kGroupSize) group = {.number = id / kGroupSize, .members = 0};
    const uint64_t member = uint64_t{1} << (id % kGroupSize);
    return (std::exchange(group.members, group.members | member) & member) == 0;
  }

  void Clear() { groups_.Clear(); }

 private:
  static constexpr uint64_t kGroupSize = 64;
  static constexpr uint64_t kGroups = 1 << 14;

  struct Group {
    uint64_t number;
    uint64_t members;
  };
  MappedArray<Group> groups_{kGroups};
};

}  // namespace spanprof::agent
