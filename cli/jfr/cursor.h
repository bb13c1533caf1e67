#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace spanprof::jfr {

// Reads JFR's primitives from borrowed bytes. A read beyond their end fails the cursor for good
// and gives a meaningless value, so callers check ok() once, after a run of reads.
class Cursor {
 public:
  // This many bytes after the end must be readable: integers are loaded whole, and checked after.
  static constexpr size_t kSlack = 16;

  Cursor(const char* begin, const char* end, bool varints)
      : position_(begin), end_(end), varints_(varints) {}

  [[nodiscard]] bool ok() const { return ok_; }
  [[nodiscard]] const char* position() const { return position_; }
  [[nodiscard]] size_t remaining() const { return end_ - position_; }
  [[nodiscard]] Cursor At(const char* position) const { return {position, end_, varints_}; }

  void Fail() {
    ok_ = false;
    position_ = end_;
  }

  std::string_view Bytes(uint64_t size) {
    const char* start = position_;
    Advance(size);
    return {start, static_cast<size_t>(position_ - start)};
  }

  uint8_t Byte() {
    const auto value = static_cast<uint8_t>(*position_);
    Advance(1);
    return value;
  }

  // An integer whose type is `width` bytes wide. Its sign is not extended.
  uint64_t Integer(size_t width) {
    uint64_t word = Word();
    if (!varints_) [[unlikely]] {
      Advance(width);
      return __builtin_bswap64(word) >> (64 - (8 * width));
    }
    // Without a branch on the length, which varies too much to predict.
    static_assert(std::endian::native == std::endian::little);
    const uint64_t last_bytes = ~word & kHighBits;
    word &= (last_bytes ^ (last_bytes - 1)) & 0x7F7F7F7F7F7F7F7F;
    word = (word & 0x007F007F007F007F) | (word & 0x7F007F007F007F00) >> 1;
    word = (word & 0x00003FFF00003FFF) | (word & 0x3FFF00003FFF0000) >> 2;
    word = (word & 0x000000000FFFFFFF) | (word & 0x0FFFFFFF00000000) >> 4;
    if (last_bytes == 0) [[unlikely]] {
      word |= uint64_t{static_cast<uint8_t>(position_[8])} << 56;
      Advance(9);
    } else {
      Advance((std::countr_zero(last_bytes) / 8) + 1);
    }
    return word;
  }
  uint64_t Long() { return Integer(8); }
  uint32_t Int() { return static_cast<uint32_t>(Integer(4)); }

  // The bytes of the next `count` integers, each wider than a byte, as one number that stands for
  // their values. It is 0, and nothing is read, unless they are compressed into 7 bytes.
  uint64_t ShortRun(uint32_t count) {
    const uint64_t word = Word();
    uint64_t ends = ~word & (kHighBits >> 8);
    for (; count > 1; --count) ends &= ends - 1;
    if (ends == 0 || !varints_) return 0;
    Advance((std::countr_zero(ends) / 8) + 1);
    return (word & (ends ^ (ends - 1))) | uint64_t{1} << 63;
  }

  [[nodiscard]] bool has_varints() const { return varints_; }

  // Only if has_varints().
  void SkipVarints(uint64_t count) {
    while (count > 0 && ok_) {
      uint64_t ends = ~Word() & kHighBits;
      if (ends == 0) [[unlikely]] {
        Advance(9);
        --count;
        continue;
      }
      const uint64_t found = ((ends >> 7) * 0x0101010101010101) >> 56;
      if (found <= count) {
        count -= found;
        Advance(std::bit_width(ends) / 8);
        continue;
      }
      for (; count > 1; --count) ends &= ends - 1;
      return Advance((std::countr_zero(ends) / 8) + 1);
    }
  }

  // Only if has_varints(), and only integers are left, the last below 2^56. Moves to it if it is
  // short. A longer run of bytes could begin with the ninth of the integer before.
  bool SkipToLastShortVarint() {
    constexpr size_t kMostBytes = 4;
    for (size_t size = 1; size <= kMostBytes && size < remaining(); ++size) {
      if (static_cast<int8_t>(*(end_ - size - 1)) >= 0) {
        position_ = end_ - size;
        return true;
      }
    }
    return false;
  }

  // The number of items that follow. Each takes a byte at least, which bounds every loop.
  uint32_t Count() {
    const uint32_t count = Int();
    if (count > remaining()) Fail();
    return ok_ ? count : 0;
  }

 private:
  static constexpr uint64_t kHighBits = 0x8080808080808080;

  [[nodiscard]] uint64_t Word() const {
    uint64_t word = 0;
    std::memcpy(&word, position_, sizeof(word));
    return word;
  }

  void Advance(uint64_t size) {
    if (size > remaining()) [[unlikely]] {
      Fail();
    } else {
      position_ += size;
    }
  }

  const char* position_;
  const char* end_;
  bool varints_;
  bool ok_ = true;
};

}  // namespace spanprof::jfr
