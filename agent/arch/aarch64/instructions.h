// Recognizes the AArch64 instructions with which HotSpot builds and removes frames.
// Safe in a signal handler.
#pragma once

#include <cstdint>
#include <optional>

#include "agent/arch/aarch64/opcode.h"
#include "agent/base/memory_reader.h"

namespace spanprof::agent::arch {

// How much of its frame the code at some pc has on the stack.
enum class FrameState : uint8_t {
  kEmpty,  // the return address is in the link register
  kBeingBuilt,
  kBeingRemoved,
  kComplete,
};

template <MemoryReader Memory>
class Instructions {
 public:
  struct Prologue {
    uintptr_t bytes = 0;  // by which it has lowered sp
    bool has_saved_link = false;
  };

  explicit Instructions(const Memory& memory) : memory_(memory) {}

  [[nodiscard]] bool FollowsCall(uintptr_t pc) const {
    return pc % kOpcodeSize == 0 && At(pc - kOpcodeSize).IsCall();
  }

  [[nodiscard]] bool FollowsSave(uintptr_t pc) const { return At(pc - kOpcodeSize).SavesLink(); }

  // What the code from `entry` up to `pc` has done. Nothing once its frame of `size` is built.
  [[nodiscard]] std::optional<Prologue> PrologueAt(uintptr_t entry, uintptr_t pc,
                                                   uintptr_t size) const {
    constexpr uintptr_t kMaxPrologueBytes = 48 * kOpcodeSize;
    if (pc - entry > kMaxPrologueBytes) return std::nullopt;
    Prologue done;
    for (uintptr_t at = entry; at < pc; at += kOpcodeSize) {
      const Opcode opcode = At(at);
      if (opcode.SavesLink()) {
        done.has_saved_link = true;
        done.bytes -= opcode.AsTransfer().value_or(Opcode::Transfer()).base_change;
      } else if (opcode.SetsSpByRegister()) {
        done.bytes = size;
      } else if (opcode.target() == kSpNumber && opcode.base() == kSpNumber) {
        done.bytes -= opcode.Addend().value_or(0);
      }
      if (done.has_saved_link && done.bytes >= size) return std::nullopt;
    }
    return done;
  }

  // Whether an adapter has put its caller's sp in a register. One into the interpreter does so
  // before it lowers sp; one out of it finds it there.
  [[nodiscard]] bool HasSenderSp(uintptr_t pc) const {
    constexpr uintptr_t kMaxBytesAhead = 64 * kOpcodeSize;
    for (uintptr_t at = pc; at < pc + kMaxBytesAhead; at += kOpcodeSize) {
      const Opcode opcode = At(at);
      if (opcode.Addend() == 0 && opcode.base() == kSpNumber && HoldsSenderSp(opcode.target()))
        return false;
      if (opcode.LeavesSight() && !opcode.IsCall()) break;
    }
    return true;
  }

  // Where the frame pointer is set and the caller's sp is saved, in the interpreter's entry of a
  // kind of method.
  [[nodiscard]] uintptr_t EndOfInterpreterPrologue(uintptr_t pc, uintptr_t end) const {
    bool has_fp = false;
    bool has_sender_sp = false;
    for (; pc < end && !(has_fp && has_sender_sp); pc += kOpcodeSize) {
      const Opcode opcode = At(pc);
      has_fp |= opcode.Addend() > 0 && opcode.target() == kFpNumber && opcode.base() == kSpNumber;
      // stp xzr, xN, [sp, #N]
      has_sender_sp |= opcode.Is(0xFFC003FF, 0xA90003FF) && HoldsSenderSp(opcode.second_target());
    }
    return pc;
  }

 private:
  static bool HoldsSenderSp(uint32_t number) { return number == 13 || number == 19; }

  [[nodiscard]] Opcode At(uintptr_t pc) const { return {memory_.template Read<uint32_t>(pc)}; }

  const Memory& memory_;
};

}  // namespace spanprof::agent::arch
