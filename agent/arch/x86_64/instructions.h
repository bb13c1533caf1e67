// Recognizes the x86-64 instructions with which HotSpot builds and removes frames.
// Safe in a signal handler.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>

#include "agent/base/memory_reader.h"

namespace spanprof::agent::arch {

// How much of its frame the code at some pc has on the stack.
enum class FrameState : uint8_t {
  kEmpty,     // only the return address
  kFpPushed,  // and the caller's frame pointer
  kEmptyOrPushed,
  kFpUnsaved,  // all the room, with the caller's frame pointer still in its register
  kComplete,
};

template <MemoryReader Memory>
class Instructions {
 public:
  explicit Instructions(const Memory& memory) : memory_(memory) {}

  [[nodiscard]] bool FollowsCall(uintptr_t pc) const {
    const uint64_t before = Bytes(pc - 8);
    const auto back = [&](int distance) {
      return static_cast<uint8_t>(before >> (64 - 8 * distance));
    };
    for (const int size : {2, 3, 4, 6, 7}) {
      if (back(size) == 0xff && (back(size - 1) & 0x38) == 0x10) return true;
    }
    return back(5) == 0xe8;
  }

  // Where the call before `return_pc` goes, or 0 if the code does not say.
  [[nodiscard]] uintptr_t CallTarget(uintptr_t return_pc) const {
    // mov r10, target; call r10
    if (Is(return_pc - 3, "\x41\xff\xd2") && Is(return_pc - 13, "\x49\xba")) {
      return Bytes(return_pc - 11);
    }
    if (!Is(return_pc - 5, "\xe8")) return 0;
    return return_pc + static_cast<int32_t>(memory_.template Read<uint32_t>(return_pc - 4));
  }

  // For a pc shortly after a compiled method's entry.
  [[nodiscard]] FrameState StateInPrologue(uintptr_t entry, uintptr_t pc) const {
    for (uintptr_t at = entry; at < pc; ++at) {
      // sub rsp, with a constant of one byte or of four
      const uintptr_t size = Is(at, "\x48\x83\xec") ? 4 : Is(at, "\x48\x81\xec") ? 7 : 0;
      if (size != 0)
        return pc == at + size && SavesFp(pc) ? FrameState::kFpUnsaved : FrameState::kComplete;
    }
    return FrameState::kEmptyOrPushed;
  }

  [[nodiscard]] FrameState StateInBody(uintptr_t pc) const {
    if (Is(pc, "\x5d")) return FrameState::kFpPushed;  // pop rbp
    // add rsp, imm; pop rbp
    if (Is(pc - 1, "\x5d") && (Is(pc - 5, "\x48\x83\xc4") || Is(pc - 8, "\x48\x81\xc4"))) {
      return FrameState::kEmpty;
    }
    for (int checks = 0; checks < 3 && !Is(pc, "\xc3"); ++checks) pc += SizeOfReturnCheck(pc);
    return Is(pc, "\xc3") ? FrameState::kEmpty : FrameState::kComplete;
  }

  // How far above sp the return address is, where a stub's frame is not of its usual `size`.
  [[nodiscard]] std::optional<uintptr_t> ReturnSlotInStub(uintptr_t pc, uintptr_t size) const {
    if (Is(pc, "\xc3") || StartsJumpToHandler(pc)) return 0;
    if (Is(pc, "\x5d\xc3") || (Is(pc, "\x5d") && StartsJumpToHandler(pc + 1))) return 8;
    // sub rsp, imm; mov [rsp + n], rbp
    if (Is(pc, "\x48\x83\xec") && SavesFp(pc + 4)) return 0;
    if (Is(pc, "\x48\x81\xec") && SavesFp(pc + 7)) return 0;
    if (Is(pc, "\x48\x8f") || Is(pc, "\x8f")) return size;  // the pop of a copy from slot to slot
    return std::nullopt;
  }

  // Whether a stub that passes an exception on has the return address in a register only.
  [[nodiscard]] bool HoldsReturnPc(uintptr_t pc) const {
    constexpr uintptr_t kMaxBytesToJump = 32;
    if (Is(pc, "\x52\x48\x83\xec")) return true;  // push rdx; sub rsp, imm8
    for (uintptr_t at = pc - 1; at >= pc - kMaxBytesToJump; --at) {
      if (StartsJumpToHandler(at)) return true;
      if (at + 3 <= pc && Is(at, "\x41\xff")) return false;
    }
    return false;
  }

  // Whether an adapter into the interpreter has yet to put its caller's sp in r13.
  [[nodiscard]] bool SetsSenderSpLater(uintptr_t pc) const {
    constexpr uintptr_t kMaxBytesAhead = 2048;  // The collector's barrier may come first.
    for (uintptr_t at = pc; at < pc + kMaxBytesAhead; ++at) {
      // lea r13, [rsp + 8]; or, after pop rax, mov r13, rsp in either encoding
      if (Is(at, "\x4c\x8d\x6c\x24\x08") || Is(at - 1, "\x58\x4c\x8b\xec") ||
          Is(at - 1, "\x58\x49\x89\xe5")) {
        return true;
      }
      // Adapters end in jmp rcx or jmp r11.
      if (Is(at, "\xff\xe1") || Is(at, "\x41\xff\xe3")) return false;
    }
    return false;
  }

  // Where the frame pointer is set, in the interpreter's entry of a kind of method.
  [[nodiscard]] uintptr_t EndOfInterpreterPrologue(uintptr_t pc, uintptr_t end) const {
    constexpr uintptr_t kEnterSize = 4;
    // push rbp; mov rbp, rsp; push r13
    while (pc + sizeof(uint64_t) < end && !Is(pc, "\x55\x48\x8b\xec\x41\x55") &&
           !Is(pc, "\x55\x48\x89\xe5\x41\x55")) {
      ++pc;
    }
    return pc + kEnterSize;
  }

  // The last steps of an interpreted native method: mov rsp, r11; jmp rdi
  [[nodiscard]] bool EndsNativeCall(uintptr_t pc) const {
    return Is(pc, "\xff\xe7") || Is(pc, "\x49\x8b\xe3\xff\xe7") || Is(pc, "\x4c\x89\xdc\xff\xe7");
  }

 private:
  // mov [rsp + n], rbp
  [[nodiscard]] bool SavesFp(uintptr_t pc) const {
    return Is(pc, "\x48\x89\x2c\x24") || Is(pc, "\x48\x89\x6c\x24") || Is(pc, "\x48\x89\xac\x24");
  }

  // pop rdx; and then a jump through a register, or mov r8, rax in either encoding
  [[nodiscard]] bool StartsJumpToHandler(uintptr_t pc) const {
    return Is(pc, "\x5a\x41\xff") || Is(pc, "\x5a\xff") || Is(pc, "\x5a\x4c\x8b\xc0") ||
           Is(pc, "\x5a\x49\x89\xc0");
  }

  // Safepoint polls in the forms of JDK 8, 11 and 17, and a native wrapper's check for an
  // exception.
  [[nodiscard]] uintptr_t SizeOfReturnCheck(uintptr_t pc) const {
    if (Is(pc, "\x41\x85\x02")) return 3;
    if (Is(pc, "\x4d\x8b\x57") || Is(pc, "\x49\x3b\x67")) return 4;
    if (Is(pc, "\x49\x83\x7f\x08")) return 5;
    if (Is(pc, "\x85\x05") || Is(pc, "\x0f\x87") || Is(pc, "\x0f\x85")) return 6;
    if (Is(pc, "\x4d\x8b\x97") || Is(pc, "\x49\x3b\xa7")) return 7;
    if (Is(pc, "\x49\x81\x7f\x08")) return 8;
    return Is(pc, "\x49\xba") ? 10 : 0;
  }

  [[nodiscard]] uint64_t Bytes(uintptr_t address) const {
    return memory_.template Read<uint64_t>(address);
  }

  template <size_t N>
  [[nodiscard]] bool Is(uintptr_t address, const char (&bytes)[N]) const {
    return StartsWith(Bytes(address), bytes);
  }

  const Memory& memory_;
};

}  // namespace spanprof::agent::arch
