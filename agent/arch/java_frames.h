// How HotSpot uses x86-64's registers and stack. Safe in a signal handler.
#pragma once

#include <ucontext.h>

#include <cstdint>

namespace spanprof::agent::arch {

inline constexpr uintptr_t kWord = 8;

// From the frame pointer.
inline constexpr intptr_t kReturnPcOffset = 8;
inline constexpr intptr_t kSenderSpOffset = -8;
inline constexpr intptr_t kMethodOffset = -24;
inline constexpr intptr_t kLocalsOffset = -56;  // but not on JDK 8
inline constexpr intptr_t kBytecodePointerOffsetOnJdk8 = -56;
inline constexpr intptr_t kBytecodePointerOffset = -64;
inline constexpr intptr_t kCallWrapperOffset = -48;

// Of an interrupted thread. All but the first three mean something in the interpreter and in
// adapters only, while a frame is being built or removed.
struct Registers {
  static Registers Of(const ucontext_t& context) {
    const auto value = [&](int name) {
      return static_cast<uintptr_t>(context.uc_mcontext.gregs[name]);
    };
    return {.pc = value(REG_RIP),
            .sp = value(REG_RSP),
            .fp = value(REG_RBP),
            .method = value(REG_RBX),
            .entry_sender_sp = value(REG_R13),
            .entry_return_pc = value(REG_RAX),
            .bytecode_pointer = value(REG_R13),
            .exit_sender_sp = value(REG_RBX),
            .exit_return_pc = value(REG_R13),
            .native_exit_sender_sp = value(REG_R11),
            .native_exit_return_pc = value(REG_RDI),
            .exception_pc = value(REG_RDX)};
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

inline void ResumeAt(ucontext_t& context, uintptr_t pc) {
  context.uc_mcontext.gregs[REG_RIP] = static_cast<greg_t>(pc);
}

}  // namespace spanprof::agent::arch
