// The registers of a thread, as the kernel gives them to a signal handler. Safe in one.
#pragma once

#include <ucontext.h>

#include <cstdint>

#include "agent/arch/java_frames.h"

namespace spanprof::agent::arch {

#if defined(__x86_64__)

inline Registers RegistersOf(const ucontext_t& context) {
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
          .general = {value(REG_RAX), value(REG_RCX), value(REG_RDX), value(REG_RBX),
                      value(REG_RSP), value(REG_RBP), value(REG_RSI), value(REG_RDI), value(REG_R8),
                      value(REG_R9), value(REG_R10), value(REG_R11), value(REG_R12), value(REG_R13),
                      value(REG_R14), value(REG_R15)}};
}

inline void ResumeAt(ucontext_t& context, uintptr_t pc) {
  context.uc_mcontext.gregs[REG_RIP] = static_cast<greg_t>(pc);
}

inline ucontext_t ContextAt(uintptr_t pc, uintptr_t sp, uintptr_t fp) {
  ucontext_t context{};
  ResumeAt(context, pc);
  context.uc_mcontext.gregs[REG_RSP] = static_cast<greg_t>(sp);
  context.uc_mcontext.gregs[REG_RBP] = static_cast<greg_t>(fp);
  return context;
}

#else

inline Registers RegistersOf(const ucontext_t& context) {
  const auto& x = context.uc_mcontext.regs;
  Registers registers{.pc = context.uc_mcontext.pc,
                      .sp = context.uc_mcontext.sp,
                      .fp = x[29],
                      .link = x[30],
                      .method = x[12],
                      .entry_sender_sp = x[19],
                      .older_entry_sender_sp = x[13],
                      .bytecode_pointer = x[22],
                      .exception_pc = x[3],
                      .general = {}};
  for (size_t number = 0; number < registers.general.size(); ++number)
    registers.general[number] = x[number];
  return registers;
}

inline void ResumeAt(ucontext_t& context, uintptr_t pc) { context.uc_mcontext.pc = pc; }

inline ucontext_t ContextAt(uintptr_t pc, uintptr_t sp, uintptr_t fp) {
  ucontext_t context{};
  ResumeAt(context, pc);
  context.uc_mcontext.sp = sp;
  context.uc_mcontext.regs[29] = fp;
  return context;
}

#endif

// What a stack walk needs to start at the caller of the function that this is inlined into.
[[gnu::always_inline]] inline ucontext_t CallerContext() {
#if defined(__clang__) && defined(__aarch64__)
  const void* sp = __builtin_sponentry();  // Its __builtin_dwarf_cfa() is the frame pointer.
#else
  const void* sp = __builtin_dwarf_cfa();
#endif
  // Within the call, which may be the last instruction of the caller.
  return ContextAt(PlainPc(reinterpret_cast<uintptr_t>(__builtin_return_address(0))) - 1,
                   reinterpret_cast<uintptr_t>(sp),
                   *static_cast<const uintptr_t*>(__builtin_frame_address(0)));
}

}  // namespace spanprof::agent::arch
