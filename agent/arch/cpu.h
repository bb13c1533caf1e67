// Everything that depends on the CPU architecture. Safe in a signal handler.
#pragma once

#include <elf.h>

#include <cstdint>
#include <string_view>

#if !defined(__x86_64__)
#error "spanprof supports x86-64 only"
#endif

namespace spanprof::agent::arch {

inline constexpr std::string_view kName = "x86_64";
inline constexpr size_t kCacheLine = 64;

// The kernel's name for the clock source that ReadCounter() reads.
inline constexpr std::string_view kCounterClockSource = "tsc";

inline uint64_t ReadCounter() { return __builtin_ia32_rdtsc(); }

// True for relocations that fill a slot with the address of an imported function.
constexpr bool IsImportRelocation(uint32_t type) {
  return type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT;
}

}  // namespace spanprof::agent::arch
