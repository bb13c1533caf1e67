#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

namespace spanprof::agent {

inline constexpr size_t kMaxVarintSize = 9;

// JFR's integer: 7 bits a byte, low group first, and all 8 bits in a ninth byte.
// Unrolled branches beat branch-free code here: lengths repeat, so the CPU predicts where the next
// field goes instead of waiting for it.
[[gnu::always_inline]] inline char* PutVarint(char* out, uint64_t value) {
#pragma GCC unroll 8
  for (size_t i = 1; i < kMaxVarintSize; ++i, value >>= 7) {
    if (value < 0x80) break;
    *out++ = static_cast<char>(value | 0x80);
  }
  *out++ = static_cast<char>(value);
  return out;
}

// A varint of exactly four bytes, for sizes that are filled in afterwards.
inline constexpr size_t kPaddedVarintSize = 4;

inline void PutPaddedVarint(char* out, uint32_t value) {
  for (size_t i = 1; i < kPaddedVarintSize; ++i, value >>= 7)
    *out++ = static_cast<char>(value | 0x80);
  *out = static_cast<char>(value);
}

// A growing run of bytes in JFR's encodings.
class ByteBuffer {
 public:
  // Room for `size` more bytes. Write into it, then pass the end of what was written to Advance().
  char* Reserve(size_t size) {
    if (size_ + size > bytes_.size()) bytes_.resize(std::max(size_ + size, 2 * bytes_.size()));
    return bytes_.data() + size_;
  }
  void Advance(const char* end) { size_ = end - bytes_.data(); }

  ByteBuffer& Bytes(std::string_view bytes) {
    Advance(std::copy(bytes.begin(), bytes.end(), Reserve(bytes.size())));
    return *this;
  }
  ByteBuffer& Byte(uint8_t value) {
    *Reserve(1) = static_cast<char>(value);
    ++size_;
    return *this;
  }
  ByteBuffer& Bool(bool value) { return Byte(value ? 1 : 0); }
  ByteBuffer& Long(uint64_t value) {
    Advance(PutVarint(Reserve(kMaxVarintSize), value));
    return *this;
  }
  // Some readers fail on a negative int in its 64-bit form.
  ByteBuffer& Int(int32_t value) { return Long(static_cast<uint32_t>(value)); }
  ByteBuffer& BigEndian(uint64_t value, size_t size) {
    while (size-- > 0) Byte(static_cast<uint8_t>(value >> (8 * size)));
    return *this;
  }

  ByteBuffer& NullString() { return Byte(0); }
  ByteBuffer& Utf8String(std::string_view utf8) { return Byte(3).Long(utf8.size()).Bytes(utf8); }
  // The JDK reads an empty string in the UTF-8 form as null, if it is the first that it meets.
  ByteBuffer& String(std::string_view utf8) { return utf8.empty() ? Byte(1) : Utf8String(utf8); }

  // Writes an event of any size, whose fields `write_fields()` appends.
  template <typename WriteFields>
  void Event(uint64_t type, const WriteFields& write_fields) {
    const size_t start = size_;
    Advance(Reserve(kPaddedVarintSize) + kPaddedVarintSize);
    Long(type);
    write_fields();
    PutPaddedVarint(&bytes_[start], size_ - start);
  }

  [[nodiscard]] std::string_view view() const { return {bytes_.data(), size_}; }
  [[nodiscard]] size_t size() const { return size_; }
  void Clear() { size_ = 0; }

 private:
  std::string bytes_;
  size_t size_ = 0;
};

}  // namespace spanprof::agent
