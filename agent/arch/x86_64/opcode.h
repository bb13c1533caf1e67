// Takes one x86-64 instruction apart. Safe in a signal handler.
#pragma once

#include <cstdint>
#include <string_view>

#include "agent/base/memory_reader.h"

namespace spanprof::agent::arch {

struct Opcode {
  // `code` is the opcode's byte, plus kEscaped after 0F. All longer and vector ones are kOther.
  static constexpr uint16_t kEscaped = 0x100;
  static constexpr uint16_t kOther = 0x200;
  static constexpr uint8_t kNoRegister = 16;

  uint8_t size = 0;  // 0 for what HotSpot never runs, and for the APX extensions
  uint16_t code = 0;
  bool is_wide = false;
  uint8_t extension = 0;  // tells apart the instructions that share a code
  uint8_t reg = 0;
  // The other operand is this register, or memory at `displacement` from it. An address with an
  // index, or with no base, has kNoRegister.
  uint8_t base = kNoRegister;
  bool is_memory = false;
  int64_t displacement = 0;
  int64_t immediate = 0;
};

class OpcodeReader {
 public:
  template <MemoryReader Memory>
  static Opcode At(const Memory& memory, uintptr_t pc) {
    // Zeros are padding, or unreadable.
    const uint64_t first = ReadWord(memory, pc);
    if (static_cast<uint16_t>(first) == 0) return {};
    return OpcodeReader(first, ReadWord(memory, pc + sizeof(first))).Read();
  }

 private:
  static constexpr uint8_t kMaxSize = 15;
  // What follows each opcode, in rows of 16 as in the CPU's manual:
  //   . nothing   m an operand   r nothing, as the opcode names a register   x not known
  //   b a constant byte   z a constant of 2 or 4 bytes   q one of 8   v one as wide as r
  //   B, Z an operand and b or z   t the same, for "test" alone   p it is a prefix
  static constexpr std::string_view kPlain =
      "mmmmbzxxmmmmbzxx"
      "mmmmbzxxmmmmbzxx"
      "mmmmbzpxmmmmbzpx"
      "mmmmbzpxmmmmbzpx"
      "xxxxxxxxxxxxxxxx"
      "rrrrrrrrrrrrrrrr"
      "xxxmppppzZbBxxxx"
      "bbbbbbbbbbbbbbbb"
      "BZxBmmmmmmmmmmmm"
      "..........x....."
      "qqqq....bz......"
      "bbbbbbbbvvvvvvvv"
      "BBx.xxBZx.xxxxxx"
      "mmmmxxxxmmmmmmmm"
      "bbbbxxxxzzxbxxxx"
      "pxppx.tt......mm";
  static constexpr std::string_view kAfterEscape =
      "mmmmx.xxxxxxxmxx"
      "mmmmmmmmmmmmmmmm"
      "xxxxxxxxmmmmmmmm"
      "x.xxxxxxxxxxxxxx"
      "mmmmmmmmmmmmmmmm"
      "mmmmmmmmmmmmmmmm"
      "mmmmmmmmmmmmmmmm"
      "BBBBmmm.mmmmmmmm"
      "zzzzzzzzzzzzzzzz"
      "mmmmmmmmmmmmmmmm"
      "xx.mBmxxxxxmBmmm"
      "mmmmmmmmmxBmmmmm"
      "mmBmBBBm........"
      "mmmmmmmmmmmmmmmm"
      "mmmmmmmmmmmmmmmm"
      "mmmmmmmmmmmmmmmx";
  static_assert(kPlain.size() == 256 && kAfterEscape.size() == 256);

  OpcodeReader(uint64_t first, uint64_t second) : rest_((__uint128_t{second} << 64) | first) {}

  Opcode Read() {
    uint8_t byte = Next();
    for (; kPlain[byte] == 'p' && at_ < kMaxSize; byte = Next()) is_short_ |= byte == 0x66;
    if ((byte & 0xf0) == 0x40) {
      rex_ = byte;
      byte = Next();
    }
    opcode_.is_wide = (rex_ & 8) != 0;
    const char shape = ReadCode(byte);
    if (shape == 'x' || shape == 'p') return {};
    if (shape == 'r' || shape == 'v') opcode_.base = Register(byte, 1);
    if (shape == 'm' || shape == 'B' || shape == 'Z' || shape == 't') ReadOperand();
    opcode_.immediate = NextSigned(ImmediateSize(shape));
    opcode_.size = at_ <= kMaxSize ? at_ : 0;
    return opcode_;
  }

  // Gives the shape of the rest.
  char ReadCode(uint8_t byte) {
    opcode_.code = Opcode::kOther;
    switch (byte) {
      case 0x0f:
        byte = Next();
        if (byte == 0x38 || byte == 0x3a) return ReadInMap(byte == 0x38 ? 2 : 3, 0);
        opcode_.code = Opcode::kEscaped + byte;
        return kAfterEscape[byte];
      case 0xc5:  // VEX, in two bytes
        return ReadInMap(1, 1);
      case 0xc4:  // VEX, in three
        return ReadInMap(Next() & 0x1f, 1);
      case 0x62:  // EVEX
        return ReadInMap(Next() & 7, 2);
      default:
        opcode_.code = byte;
        return kPlain[byte];
    }
  }

  char ReadInMap(int map, uint8_t prefix_bytes) {
    Skip(prefix_bytes);
    const uint8_t byte = Next();
    if (map == 1) return kAfterEscape[byte];
    if (map == 3) return 'B';
    return map == 2 || map == 5 || map == 6 ? 'm' : 'x';
  }

  void ReadOperand() {
    const uint8_t fields = Next();
    const int mode = fields >> 6;
    opcode_.extension = (fields >> 3) & 7;
    opcode_.reg = Register(opcode_.extension, 4);
    opcode_.base = Register(fields, 1);
    opcode_.is_memory = mode != 3;
    if (!opcode_.is_memory) return;
    constexpr uint8_t kNone = 4;  // as a base: a byte with an index follows
    uint8_t base = fields & 7;
    if (base == kNone) {
      const uint8_t scaled = Next();
      base = scaled & 7;
      opcode_.base = Register(scaled >> 3, 2) == kNone ? Register(base, 1) : Opcode::kNoRegister;
    }
    const bool has_no_base = mode == 0 && base == 5;
    if (has_no_base) opcode_.base = Opcode::kNoRegister;
    opcode_.displacement = NextSigned(mode == 2 || has_no_base ? 4 : mode);
  }

  [[nodiscard]] int ImmediateSize(char shape) const {
    const int usual = is_short_ && !opcode_.is_wide ? 2 : 4;
    switch (shape) {
      case 'b':
      case 'B':
        return 1;
      case 'z':
      case 'Z':
        return usual;
      case 'v':
        return opcode_.is_wide ? 8 : usual;
      case 'q':
        return 8;
      case 't':
        if (opcode_.extension > 1) return 0;
        return opcode_.code == 0xf6 ? 1 : usual;
      default:
        return 0;
    }
  }

  [[nodiscard]] uint8_t Register(uint8_t field, uint8_t rex_bit) const {
    return (field & 7) + ((rex_ & rex_bit) != 0 ? 8 : 0);
  }

  void Skip(int size) {
    at_ += size;
    rest_ >>= 8 * size;
  }

  uint8_t Next() { return static_cast<uint8_t>(NextSigned(1)); }

  int64_t NextSigned(int size) {
    const auto bytes = static_cast<uint64_t>(rest_);
    const int unused = 64 - (8 * size);
    Skip(size);
    return size == 0 ? 0 : static_cast<int64_t>(bytes << unused) >> unused;
  }

  __uint128_t rest_;  // the next byte is the lowest
  uint8_t at_ = 0;
  uint8_t rex_ = 0;
  bool is_short_ = false;
  Opcode opcode_;
};

}  // namespace spanprof::agent::arch
