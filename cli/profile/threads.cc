#include "cli/profile/threads.h"

#include <bit>
#include <utility>

#include "common/virtual_threads.h"

namespace spanprof {

Threads::Threads() : groups_{{.process = 0, .number = 0, .members = 1}} {
  described_[0].name = "[unknown_thread]";
}

uint32_t Threads::GroupFor(size_t process, bool of_java_ids, uint64_t number) {
  uint32_t& place = places_[{process, of_java_ids, number}];
  if (place == 0 && !is_full()) {
    place = groups_.size();
    groups_.push_back({.process = process, .number = number, .members = 0});
  }
  return place;
}

ThreadId Threads::Add(size_t process, int64_t java_id, Thread thread) {
  const uint64_t own_id = java_id != 0 ? java_id : thread.os_id;
  const uint32_t place = GroupFor(process, java_id != 0, own_id / kGroupSize);
  if (place == 0) return 0;
  const ThreadId id = (place * kGroupSize) + (own_id % kGroupSize);
  const Members member = Members{1} << (own_id % kGroupSize);
  if ((groups_[place].members & member) == 0) described_[id] = std::move(thread);
  groups_[place].members |= member;
  return id;
}

ThreadId Threads::AddVirtual(size_t process, uint64_t group, Members members) {
  const uint32_t place = GroupFor(process, true, group);
  if (place != 0) groups_[place].members |= members;
  return place * kGroupSize;
}

Thread Threads::operator[](ThreadId id) const {
  if (const auto found = described_.find(id); found != described_.end()) return found->second;
  const auto java_id =
      static_cast<int64_t>((groups_[id / kGroupSize].number * kGroupSize) + (id % kGroupSize));
  return {.name = std::string(VirtualThreadName(java_id).view()),
          .os_id = static_cast<int64_t>(VirtualThreadOsId(java_id))};
}

int64_t Threads::OsIdOf(size_t process, int64_t java_id) const {
  const auto place = places_.find({process, true, java_id / kGroupSize});
  if (place == places_.end() || place->second == 0) return 0;
  const auto found = described_.find((place->second * kGroupSize) + (java_id % kGroupSize));
  return found == described_.end() ? 0 : found->second.os_id;
}

void Threads::ForEach(absl::FunctionRef<void(ThreadId)> visit) const {
  for (uint32_t place = 0; place < groups_.size(); ++place) {
    for (Members left = groups_[place].members; left != 0; left &= left - 1)
      visit((place * kGroupSize) + std::countr_zero(left));
  }
}

}  // namespace spanprof
