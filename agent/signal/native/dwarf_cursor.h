// Reads DWARF's encodings of numbers. Signal-safe.
#pragma once

#include <cstdint>
#include <type_traits>

#include "agent/base/memory_reader.h"

namespace spanprof::agent {

// A position in a range of bytes. After a read past the end or of an unknown encoding, ok() is
// false for good and reads give 0. Signed numbers come sign-extended in a uint64_t, so that
// arithmetic on whatever a table holds wraps and is never undefined.
template <MemoryReader Memory>
class DwarfCursor {
 public:
  DwarfCursor(const Memory& memory, uintptr_t begin, uintptr_t end)
      : memory_(&memory), position_(begin), end_(end) {}

  [[nodiscard]] bool ok() const { return position_ <= end_; }
  [[nodiscard]] bool more() const { return position_ < end_; }
  [[nodiscard]] uintptr_t position() const { return position_; }

  void Fail() {
    position_ = 1;
    end_ = 0;
  }

  // Takes the next `size` bytes as a range of their own.
  DwarfCursor Take(uint64_t size) {
    const uintptr_t begin = position_;
    return Skip(size) ? DwarfCursor(*memory_, begin, position_) : *this;
  }

  template <typename T>
  uint64_t Fixed() {
    if (!Skip(sizeof(T))) return 0;
    return static_cast<T>(memory_->template Read<std::make_unsigned_t<T>>(position_ - sizeof(T)));
  }

  uint8_t Byte() { return Fixed<uint8_t>(); }
  uint64_t Unsigned() { return Leb128(false); }
  uint64_t Signed() { return Leb128(true); }

  // A number in the format that the low half of a DW_EH_PE encoding names.
  uint64_t Number(uint8_t encoding) {
    switch (encoding & 0x0f) {
      case 0x00:
      case 0x04:
      case 0x0c:
        return Fixed<uint64_t>();
      case 0x01:
        return Unsigned();
      case 0x02:
        return Fixed<uint16_t>();
      case 0x03:
        return Fixed<uint32_t>();
      case 0x09:
        return Signed();
      case 0x0a:
        return Fixed<int16_t>();
      case 0x0b:
        return Fixed<int32_t>();
      default:
        Fail();
        return 0;
    }
  }

  // An address that is absolute, or relative to where it is stored.
  uintptr_t Address(uint8_t encoding) {
    constexpr uint8_t kRelative = 0x10;
    if ((encoding & 0xf0) > kRelative) Fail();
    const uintptr_t base = (encoding & kRelative) != 0 ? position_ : 0;
    return base + Number(encoding);
  }

 private:
  bool Skip(uint64_t size) {
    if (!ok() || size > end_ - position_) {
      Fail();
      return false;
    }
    position_ += size;
    return true;
  }

  uint64_t Leb128(bool is_signed) {
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const uint64_t byte = Byte();
      value |= (byte & 0x7f) << shift;
      if (byte >= 0x80) continue;
      return is_signed && byte >= 0x40 ? value | (~uint64_t{0x7f} << shift) : value;
    }
    Fail();
    return 0;
  }

  const Memory* memory_;
  uintptr_t position_;
  uintptr_t end_;
};

}  // namespace spanprof::agent
