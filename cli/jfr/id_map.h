#pragma once

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"

namespace spanprof::jfr {

// A map from a file's ids, which are mostly small, and then cost one array look-up.
template <typename Value, Value kAbsent>
class IdMap {
 public:
  [[nodiscard, gnu::always_inline]] Value Find(uint64_t id) const {
    if (id < small_.size()) return small_[id];
    const auto found = large_.find(id);
    return found == large_.end() ? kAbsent : found->second;
  }

  // Keeps an earlier value.
  void Insert(uint64_t id, Value value) {
    if (id >= kSmallIds) {
      large_.emplace(id, value);
      return;
    }
    if (id >= small_.size()) small_.resize(id + 1, kAbsent);
    if (small_[id] == kAbsent) small_[id] = value;
  }

  // Finds the id, or inserts what `make()` gives.
  template <typename Make>
  Value FindOrMake(uint64_t id, const Make& make) {
    Value value = Find(id);
    if (value == kAbsent) Insert(id, value = make());
    return value;
  }

 private:
  static constexpr uint64_t kSmallIds = 1024;

  std::vector<Value> small_;
  absl::flat_hash_map<uint64_t, Value> large_;
};

}  // namespace spanprof::jfr
