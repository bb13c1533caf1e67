#pragma once

#include <cstdint>
#include <cstring>
#include <string>

namespace spanprof::agent {

// A MemoryReader to which nothing is mapped but `bytes`, at `base`.
struct ByteMemory {
  template <typename T>
  [[nodiscard]] T Read(uintptr_t address) const {
    T value = 0;
    const uintptr_t offset = address - base;
    if (offset < bytes.size() && sizeof(T) <= bytes.size() - offset) {
      std::memcpy(&value, &bytes[offset], sizeof(T));
    } else {
      ++faults;
    }
    return value;
  }

  uintptr_t base = 0;
  std::string bytes;
  mutable uint64_t faults = 0;
};

}  // namespace spanprof::agent
