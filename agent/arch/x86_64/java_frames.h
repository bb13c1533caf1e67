// How HotSpot uses x86-64's registers and stack. Safe in a signal handler.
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
inline constexpr intptr_t kLocalsOffset = -56;  // but not on JDK 8
inline constexpr intptr_t kBytecodePointerOffsetOnJdk8 = -56;
inline constexpr intptr_t kBytecodePointerOffset = -64;
inline constexpr intptr_t kCallWrapperOffset = -48;

inline constexpr bool kInterpretedFramesOverlap = false;

// The numbers of registers, as instructions have them.
inline constexpr uint8_t kRax = 0;
inline constexpr uint8_t kExceptionPc = 2;
inline constexpr uint8_t kRsp = 4;
inline constexpr uint8_t kRbp = 5;
inline constexpr uint8_t kSenderSp = 13;
inline constexpr uint8_t kThread = 15;

// Of an interrupted thread. Those between `fp` and `general` mean something in the interpreter
// only.
struct Registers {
  [[nodiscard]] FramePosition Top() const {
    return {.pc = pc, .sp = sp, .fp = fp, .is_return_address = false};
  }

  uintptr_t pc;
  uintptr_t sp;
  uintptr_t fp;
  uintptr_t method;
  uintptr_t entry_sender_sp;
  uintptr_t entry_return_pc;
  uintptr_t bytecode_pointer;
  std::array<uintptr_t, 16> general;
};

}  // namespace spanprof::agent::arch
