// How HotSpot uses AArch64's registers and stack. Safe in a signal handler.
#pragma once

#include <array>
#include <cstdint>

#include "agent/arch/walked_cpu.h"
#include "agent/base/memory_reader.h"

namespace spanprof::agent::arch {

// From the frame pointer.
inline constexpr intptr_t kReturnPcOffset = 8;
inline constexpr intptr_t kSenderSpOffset = -8;
inline constexpr intptr_t kMethodOffset = -24;
inline constexpr intptr_t kLocalsOffset = -64;  // but not on JDK 8
inline constexpr intptr_t kBytecodePointerOffsetOnJdk8 = -56;
inline constexpr intptr_t kBytecodePointerOffset = -72;
inline constexpr intptr_t kCallWrapperOffset = -64;

// The interpreter keeps sp below all the operands that a method may need, and builds a callee's
// frame in what is unused of that room. So an interpreted caller's own sp can lie below its
// callee's.
inline constexpr bool kInterpretedFramesOverlap = true;

// Of an interrupted thread. Those between `link` and `general` mean something in the interpreter
// and in adapters only.
struct Registers {
  [[nodiscard]] FramePosition Top() const {
    return {.pc = pc, .sp = sp, .fp = fp, .is_return_address = false, .link = PlainPc(link)};
  }

  uintptr_t pc;
  uintptr_t sp;
  uintptr_t fp;
  uintptr_t link;
  uintptr_t method;
  uintptr_t entry_sender_sp;
  uintptr_t older_entry_sender_sp;  // up to JDK 19
  uintptr_t bytecode_pointer;
  uintptr_t exception_pc;
  std::array<uintptr_t, 29> general;  // x0 to x28
};

}  // namespace spanprof::agent::arch
