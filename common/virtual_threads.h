// How a recording describes a virtual thread. All of it follows from the Java id, so a reader need
// not store it.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <string_view>

namespace spanprof {

// Its id in the constant pool. Those of platform threads are even.
constexpr uint64_t VirtualThreadKey(int64_t java_id) {
  return (static_cast<uint64_t>(java_id) << 1) | 1;
}
constexpr bool IsVirtualThread(uint64_t key) { return (key & 1) != 0; }
constexpr int64_t VirtualThreadId(uint64_t key) { return static_cast<int64_t>(key >> 1); }

// JMC tells threads apart by their OS id alone, so each gets one beyond the kernel's.
constexpr uint64_t VirtualThreadOsId(int64_t java_id) { return (uint64_t{1} << 40) + java_id; }

class VirtualThreadName {
 public:
  explicit VirtualThreadName(int64_t java_id) {
    char* digits = std::ranges::copy(std::string_view("virtual-"), letters_.begin()).out;
    size_ = std::to_chars(digits, letters_.end(), java_id).ptr - letters_.data();
  }

  [[nodiscard]] std::string_view view() const { return {letters_.data(), size_}; }

 private:
  std::array<char, 32> letters_{};
  size_t size_;
};

}  // namespace spanprof
