#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <utility>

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

  // Reads runs of `count` integers, each wider than a byte, and gives `visit` the bytes of each run
  // as one number that stands for their values. Stops after `most`, before a run that takes over 7
  // bytes, and near the end. Returns how many it read.
  template <typename Visit>
  size_t ShortRuns(uint32_t count, size_t most, const Visit& visit) {
    size_t done = 0;
    while (done < most && varints_ && remaining() >= kBlock) {
      const char* const block = position_;
      uint64_t ends = EndsInBlock();
      int used = 0;
      for (; done < most; ++done, ends &= ends - 1) {
        for (uint32_t skipped = 1; skipped < count; ++skipped) ends &= ends - 1;
        const int size = std::countr_zero(ends) + 1 - used;
        if (ends == 0 || size > 7) break;
        visit((WordAt(block + used) & ~(~uint64_t{0} << (8 * size))) | uint64_t{1} << 63);
        used += size;
      }
      if (used == 0) break;
      position_ = block + used;
    }
    return done;
  }

  [[nodiscard]] bool has_varints() const { return varints_; }

  // Only if has_varints().
  void SkipVarints(uint64_t count) {
    while (count >= kBlock / 4 && remaining() >= kBlock) {
      const uint64_t ends = EndsInBlock();
      // The ninth byte of an integer ends it whatever its high bit is.
      uint64_t long_runs = ~ends;
      for (const int shift : {1, 2, 4}) long_runs &= long_runs >> shift;
      if (long_runs != 0 || std::cmp_greater(std::popcount(ends), count)) break;
      count -= std::popcount(ends);
      position_ += std::bit_width(ends);
    }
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
  static constexpr size_t kBlock = 64;

  static uint64_t WordAt(const char* bytes) {
    uint64_t word = 0;
    std::memcpy(&word, bytes, sizeof(word));
    return word;
  }
  [[nodiscard]] uint64_t Word() const { return WordAt(position_); }

  // A bit for each of the next kBlock bytes that has no high bit. With these at hand, no load has
  // to wait for the length of the integer before.
  [[nodiscard]] uint64_t EndsInBlock() const {
    uint64_t ends = 0;
#pragma GCC unroll 8
    for (size_t offset = 0; offset < kBlock; offset += 8)
      ends |= ((~WordAt(position_ + offset) & kHighBits) * 0x0002040810204081) >> 56 << offset;
    return ends;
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
