// What stack walkers are given to work with. Signal-safe.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

namespace spanprof::agent {

// Walkers follow pointers that may be wrong, so they read all memory through one of these, which
// also lets tests drive them with no JVM. Read<T>(address), for an integer T of 1 to 8 bytes at any
// alignment, gives 0 where nothing can be read.
template <typename Memory>
concept MemoryReader = requires(const Memory& memory, uintptr_t address) {
  { memory.template Read<uint8_t>(address) } -> std::same_as<uint8_t>;
  { memory.template Read<uint64_t>(address) } -> std::same_as<uint64_t>;
};

template <MemoryReader Memory>
uintptr_t ReadWord(const Memory& memory, uintptr_t address) {
  return memory.template Read<uint64_t>(address);
}

// Whether eight bytes that were read as one word begin with the bytes of a literal.
template <size_t N>
bool StartsWith(uint64_t word, const char (&bytes)[N]) {
  static_assert(N > 1 && N - 1 <= sizeof(word));
  uint64_t expected = 0;
  __builtin_memcpy(&expected, bytes, N - 1);
  return (word ^ expected) << (64 - (8 * (N - 1))) == 0;
}

// The registers that locate one frame.
struct FramePosition {
  bool operator==(const FramePosition&) const = default;

  uintptr_t pc;
  uintptr_t sp;
  uintptr_t fp;
  // False where the thread was interrupted: pc is then the next instruction, not one after a call.
  bool is_return_address;
  // The link register of an interrupted thread, without its signature. Otherwise 0.
  uintptr_t link = 0;
};

}  // namespace spanprof::agent
