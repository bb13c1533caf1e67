// How x86-64 appears in unwind tables. Safe in a signal handler.
#pragma once

#include <cstdint>

namespace spanprof::agent::arch {

inline constexpr uint64_t kDwarfFp = 6;
inline constexpr uint64_t kDwarfSp = 7;
inline constexpr uint64_t kDwarfPc = 16;

// How far the stack pointer is below the caller's at a function's first and last instruction.
inline constexpr int kEmptyFrameSize = 8;

// glibc starts the signal trampoline's table entry at a one-byte nop before the function.
inline constexpr uintptr_t kSignalTrampolinePadding = 1;

// Code is never mapped above this many bits of address.
inline constexpr int kCodeAddressBits = 48;

}  // namespace spanprof::agent::arch
