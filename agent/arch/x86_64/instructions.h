// Recognizes the x86-64 instructions with which HotSpot builds and removes frames.
// Safe in a signal handler.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "agent/base/memory_reader.h"

namespace spanprof::agent::arch {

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

  // Where a compiled method has made room for its frame, if `pc` is before that. Otherwise 0.
  [[nodiscard]] uintptr_t EndOfPrologue(uintptr_t entry, uintptr_t pc) const {
    constexpr uintptr_t kMaxPrologueBytes = 96;
    if (pc - entry >= kMaxPrologueBytes) return 0;
    for (uintptr_t at = entry; at < entry + kMaxPrologueBytes; ++at) {
      // sub rsp, with a constant of one byte or of four
      if (Is(at, "\x48\x83\xec")) return pc <= at ? at + 4 : 0;
      if (Is(at, "\x48\x81\xec")) return pc <= at ? at + 7 : 0;
    }
    return 0;
  }

  // The target of "mov rbx, method; jmp target", from either instruction. Otherwise 0.
  [[nodiscard]] uintptr_t JumpWithMethod(uintptr_t pc) const {
    constexpr uintptr_t kMoveSize = 10;
    constexpr uintptr_t kJumpSize = 5;
    if (Is(pc, "\x48\xbb")) pc += kMoveSize;
    if (!Is(pc, "\xe9") || !Is(pc - kMoveSize, "\x48\xbb")) return 0;
    return pc + kJumpSize + static_cast<int32_t>(Bytes(pc + 1));
  }

  // The interpreter's jump to the next bytecode: jmp [r10 + rbx * 8]
  [[nodiscard]] bool EndsDispatch(uintptr_t pc) const { return Is(pc - 4, "\x41\xff\x24\xda"); }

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

 private:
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
