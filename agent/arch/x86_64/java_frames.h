// How HotSpot uses x86-64's registers and stack. Safe in a signal handler.
#pragma once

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

// Of an interrupted thread. All but the first three mean something in the interpreter and in
// adapters only, while a frame is being built or removed.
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
  uintptr_t exit_sender_sp;
  uintptr_t exit_return_pc;
  uintptr_t native_exit_sender_sp;
  uintptr_t native_exit_return_pc;
  uintptr_t exception_pc;
};

}  // namespace spanprof::agent::arch
