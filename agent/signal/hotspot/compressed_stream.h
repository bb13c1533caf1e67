// HotSpot's UNSIGNED5 varints, in which it stores scopes and line numbers. Signal-safe.
#pragma once

#include <cstdint>

#include "agent/base/memory_reader.h"

namespace spanprof::agent {

template <MemoryReader Memory>
class CompressedStream {
 public:
  CompressedStream(const Memory& memory, uintptr_t position, uint8_t bias)
      : memory_(memory), position_(position), bias_(bias) {}

  uint8_t Byte() { return memory_.template Read<uint8_t>(position_++); }

  uint32_t Unsigned() {
    uint32_t value = 0;
    for (uint32_t shift = 0; shift <= 24; shift += 6) {
      const uint32_t byte = Byte();
      value += (byte - bias_) << shift;
      if (byte < 192) break;
    }
    return value;
  }

  // In two's complement.
  uint32_t Signed() {
    const uint32_t value = Unsigned();
    return (value >> 1) ^ -(value & 1);
  }

 private:
  const Memory& memory_;
  uintptr_t position_;
  uint8_t bias_;
};

}  // namespace spanprof::agent
