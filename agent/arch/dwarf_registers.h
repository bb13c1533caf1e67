// How the CPU appears in unwind tables. Safe in a signal handler.
#pragma once

#include <cstdint>

#include "agent/arch/walked_cpu.h"

namespace spanprof::agent::arch {

inline constexpr uint64_t kDwarfFp = kWalksAarch64 ? 29 : 6;
inline constexpr uint64_t kDwarfSp = kWalksAarch64 ? 31 : 7;
inline constexpr uint64_t kDwarfPc = kWalksAarch64 ? 32 : 16;
// The link register, in which a call leaves its return address. x86-64 has none.
inline constexpr uint64_t kDwarfLink = kWalksAarch64 ? 30 : UINT64_MAX;

// How far the stack pointer is below the caller's at a function's first and last instruction.
inline constexpr int kEmptyFrameSize = kWalksAarch64 ? 0 : 8;

// glibc starts the signal trampoline's table entry at a one-byte nop before the function.
inline constexpr uintptr_t kSignalTrampolinePadding = kWalksAarch64 ? 0 : 1;

}  // namespace spanprof::agent::arch
