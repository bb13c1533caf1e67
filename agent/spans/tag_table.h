#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>
#include <string_view>

#include "agent/os/mapped_array.h"

namespace spanprof::agent {

// The texts of frequent tags, by id, for the life of the process. Id 0 is the null tag.
// Any thread may define tags, and none waits. A thread may read an id that it has been handed.
class TagTable {
 public:
  static constexpr uint32_t kCapacity = 1 << 14;
  static constexpr size_t kMaxLength = 512;  // TagCache.MAX_LENGTH

  // Has `copy(char16_t* destination, size_t count)` write the text. Gives nothing once the table is
  // full.
  template <typename Copy>
  std::optional<uint32_t> Define(size_t length, const Copy& copy) {
    if (length > kMaxLength || last_id_ >= kCapacity) return std::nullopt;
    const uint32_t id = ++last_id_;
    if (id >= kCapacity) return std::nullopt;
    char16_t* text = &characters_[characters_used_.fetch_add(length)];
    copy(text, length);
    texts_[id] = {text, length};
    return id;
  }

  [[nodiscard]] std::u16string_view Text(uint32_t id) const { return texts_[id]; }

 private:
  MappedArray<std::u16string_view> texts_{kCapacity};
  MappedArray<char16_t> characters_{kCapacity * kMaxLength};
  std::atomic<uint32_t> last_id_{0};
  std::atomic<size_t> characters_used_{0};
};

}  // namespace spanprof::agent
