// Works out where AArch64 code is about to return to, by following its next instructions.
// Safe in a signal handler.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

#include "agent/arch/aarch64/java_frames.h"
#include "agent/arch/aarch64/opcode.h"
#include "agent/base/memory_reader.h"

namespace spanprof::agent::arch {

// It keeps what the usual epilogues need: moves, additions of constants and loads from the stack.
// Any other result is 0. Conditional branches are not taken.
template <MemoryReader Memory>
class RunAhead {
 public:
  struct Exit {
    FramePosition caller;
    // Otherwise the code is about to save its return address, as it begins a frame.
    bool has_returned;
  };

  RunAhead(const Memory& memory, const Registers& registers)
      : memory_(memory), pc_(registers.pc), first_sp_(registers.sp) {
    std::ranges::copy(registers.general, x_.begin());
    x_[kFpNumber] = registers.fp;
    x_[kLinkNumber] = registers.link;
    x_[kSpNumber] = registers.sp;
  }

  // Nothing if it comes to a call first, or the steps run out.
  std::optional<Exit> Run(int steps) {
    for (; steps > 0 && x_[kSpNumber] != 0; --steps) {
      const Opcode opcode{memory_.template Read<uint32_t>(pc_)};
      if (opcode.IsReturn()) return ExitAt(x_[kSpNumber], true);
      if (opcode.IsCall() || opcode.LeavesSight()) break;
      pc_ += kOpcodeSize * (opcode.IsJump() ? opcode.SignedField(0, 26) : 1);
      const std::optional<Opcode::Transfer> transfer = opcode.AsTransfer();
      if (!transfer) {
        Compute(opcode);
      } else if (opcode.SavesLink()) {
        return ExitAt(x_[kSpNumber] + transfer->offset + (2 * kWord), false);
      } else {
        Move(opcode, *transfer);
      }
    }
    return std::nullopt;
  }

 private:
  static constexpr uintptr_t kMostStackBytes = 1 << 20;

  [[nodiscard]] Exit ExitAt(uintptr_t sp, bool has_returned) const {
    return {
        {.pc = PlainPc(x_[kLinkNumber]), .sp = sp, .fp = x_[kFpNumber], .is_return_address = true},
        has_returned};
  }

  void Move(Opcode opcode, const Opcode::Transfer& transfer) {
    const uintptr_t address = x_[opcode.base()] + transfer.offset;
    x_[opcode.base()] += transfer.base_change;
    if (!transfer.loads) return;
    const bool is_known = transfer.is_whole && address - first_sp_ < kMostStackBytes;
    Set(opcode.target(), is_known ? ReadWord(memory_, address) : 0);
    if (transfer.is_pair)
      Set(opcode.second_target(), is_known ? ReadWord(memory_, address + kWord) : 0);
  }

  void Compute(Opcode opcode) {
    if (const std::optional<int64_t> addend = opcode.Addend()) {
      x_[opcode.target()] = x_[opcode.base()] + *addend;
    } else if (opcode.Is(0xFFFFFC00, 0x927CEC00)) {  // and xD, xN, #-16
      x_[opcode.target()] = x_[opcode.base()] & ~uintptr_t{15};
    } else if (opcode.Is(0xFFE0FFE0, 0xAA0003E0)) {  // mov xD, xM
      const uint32_t source = opcode.Field(16, 5);
      Set(opcode.target(), source == kSpNumber ? 0 : x_[source]);
    } else if (opcode.SetsSpByRegister() ||
               opcode.Is(0xBE8003E0, 0x0C8003E0)) {  // ld1 ..., [sp], N
      x_[kSpNumber] = 0;
    } else if (opcode.Is(0x1C000000, 0x10000000) || opcode.Is(0x0E000000, 0x0A000000)) {
      Set(opcode.target(), 0);  // any other arithmetic
    }
  }

  void Set(uint32_t number, uintptr_t value) {
    if (number != kSpNumber) x_[number] = value;
  }

  const Memory& memory_;
  uintptr_t pc_;
  const uintptr_t first_sp_;
  std::array<uintptr_t, 32> x_{};
};

}  // namespace spanprof::agent::arch
