// The fields of one AArch64 instruction. Safe in a signal handler.
#pragma once

#include <cstdint>
#include <optional>

namespace spanprof::agent::arch {

inline constexpr uintptr_t kOpcodeSize = 4;

// The numbers of registers. Depending on the instruction, the last is sp or always zero.
inline constexpr uint32_t kFpNumber = 29;
inline constexpr uint32_t kLinkNumber = 30;
inline constexpr uint32_t kSpNumber = 31;

struct Opcode {
  // A load or store at an offset from a register.
  struct Transfer {
    int64_t offset = 0;
    int64_t base_change = 0;
    bool loads = false;     // into general registers
    bool is_whole = false;  // of 64 bits of general registers
    bool is_pair = false;
  };

  [[nodiscard]] bool Is(uint32_t mask, uint32_t value) const { return (bits & mask) == value; }
  [[nodiscard]] uint32_t Field(int lowest, int width) const {
    return (bits >> lowest) & ((1U << width) - 1);
  }
  [[nodiscard]] int64_t SignedField(int lowest, int width) const {
    return static_cast<int32_t>(bits << (32 - lowest - width)) >> (32 - width);
  }

  [[nodiscard]] uint32_t target() const { return Field(0, 5); }
  [[nodiscard]] uint32_t base() const { return Field(5, 5); }
  [[nodiscard]] uint32_t second_target() const { return Field(10, 5); }

  // bl, or blr with or without authentication
  [[nodiscard]] bool IsCall() const {
    return Is(0xFC000000, 0x94000000) || Is(0xFEFFF000, 0xD63F0000);
  }
  // ret, retaa or retab
  [[nodiscard]] bool IsReturn() const { return bits == 0xD65F03C0 || Is(0xFFFFFBFF, 0xD65F0BFF); }
  [[nodiscard]] bool IsJump() const { return Is(0xFC000000, 0x14000000); }
  // A branch through a register, a trap, or no instruction at all.
  [[nodiscard]] bool LeavesSight() const {
    return Is(0xFE000000, 0xD6000000) || Is(0xFF000000, 0xD4000000) || Is(0xFFFF0000, 0);
  }

  // For add or sub of a constant, and so mov to or from sp.
  [[nodiscard]] std::optional<int64_t> Addend() const {
    if (!Is(0xBF800000, 0x91000000)) return std::nullopt;
    const int64_t amount = int64_t{Field(10, 12)} << (12 * Field(22, 1));
    return Field(30, 1) != 0 ? -amount : amount;
  }
  // add or sub sp, xN, xM
  [[nodiscard]] bool SetsSpByRegister() const { return Is(0xBFE0001F, 0x8B20001F); }

  [[nodiscard]] std::optional<Transfer> AsTransfer() const {
    constexpr uint32_t kAfter = 1;
    constexpr uint32_t kBefore = 3;
    const bool is_vector = Field(26, 1) != 0;
    const uint32_t size = Field(30, 2);
    Transfer transfer;
    uint32_t indexing = 0;
    if (Is(0x3A000000, 0x28000000)) {
      transfer = {.offset = SignedField(15, 7) * (4 << (is_vector ? size : size / 2)),
                  .loads = !is_vector && Field(22, 1) != 0,
                  .is_whole = !is_vector && size == 2,
                  .is_pair = true};
      indexing = Field(23, 2);
    } else if (Is(0x3A000000, 0x38000000)) {
      const bool is_scaled = Field(24, 1) != 0;
      const bool has_register_offset = !is_scaled && Field(21, 1) != 0;
      transfer = {.offset = is_scaled ? int64_t{Field(10, 12)} << size : SignedField(12, 9),
                  .loads = !is_vector && Field(22, 2) != 0,
                  .is_whole = !is_vector && size == 3 && !has_register_offset && Field(23, 1) == 0};
      indexing = is_scaled || has_register_offset ? 0 : Field(10, 2);
    } else {
      return std::nullopt;
    }
    if (indexing == kAfter || indexing == kBefore) transfer.base_change = transfer.offset;
    if (indexing == kAfter) transfer.offset = 0;
    return transfer;
  }

  // stp x29, x30, [sp ...], in any form
  [[nodiscard]] bool SavesLink() const { return Is(0xFE407FFF, 0xA8007BFD); }

  uint32_t bits;
};

}  // namespace spanprof::agent::arch
