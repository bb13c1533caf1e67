#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "cli/profile/list_store.h"

namespace spanprof {

// Numbers distinct lists of ids from 0, which is the empty list. Deep stacks are most of a profile,
// so the lists lie side by side in the order of their numbers, and are hashed only once.
class ListSet {
 public:
  using List = std::span<const uint32_t>;

  ListSet() { Intern({}, false); }
  ListSet(ListSet&&) noexcept = default;
  ListSet& operator=(ListSet&&) noexcept = default;
  ~ListSet() = default;

  // A list with the mark and the same list without it are distinct.
  uint32_t Intern(List list, bool mark);

  // It stays good as long as the set.
  List operator[](uint32_t id) const { return {entries_[id].items, entries_[id].size}; }
  [[nodiscard]] bool IsMarked(uint32_t id) const { return entries_[id].mark; }
  [[nodiscard]] uint32_t size() const { return entries_.size(); }

 private:
  struct Entry {
    const uint32_t* items;
    uint32_t size;
    bool mark;
  };
  struct Key {
    bool operator==(const Key& other) const {
      return hash == other.hash && entry.mark == other.entry.mark &&
             std::ranges::equal(List(entry.items, entry.size),
                                List(other.entry.items, other.entry.size));
    }
    template <typename H>
    friend H AbslHashValue(H state, const Key& key) {
      return H::combine(std::move(state), key.hash);
    }

    Entry entry;
    uint32_t hash;
    uint32_t id;
  };

  ListStore<uint32_t> items_;
  std::vector<Entry> entries_;
  absl::flat_hash_set<Key> keys_;
};

}  // namespace spanprof
