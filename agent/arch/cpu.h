// The CPU that the agent runs on. Safe in a signal handler.
#pragma once

#include <elf.h>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace spanprof::agent::arch {

inline constexpr size_t kCacheLine = 64;

// kCounterClockSource is the kernel's name for the clock that ReadCounter() reads. An import
// relocation fills a slot with the address of a function. OrderLoads() keeps the plain loads before
// it ahead of those after it.
#if defined(__x86_64__)

inline constexpr std::string_view kName = "x86_64";
inline constexpr std::string_view kCounterClockSource = "tsc";

inline uint64_t ReadCounter() { return __builtin_ia32_rdtsc(); }

constexpr bool IsImportRelocation(uint32_t type) {
  return type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT;
}

inline void OrderLoads() { asm volatile("" ::: "memory"); }

#elif defined(__aarch64__)

inline constexpr std::string_view kName = "aarch64";
inline constexpr std::string_view kCounterClockSource = "arch_sys_counter";

// Without the barrier, the CPU may read it long before its turn.
inline uint64_t ReadCounter() {
  uint64_t ticks = 0;
  asm volatile("isb\n mrs %0, cntvct_el0" : "=r"(ticks));
  return ticks;
}

constexpr bool IsImportRelocation(uint32_t type) {
  return type == R_AARCH64_JUMP_SLOT || type == R_AARCH64_GLOB_DAT;
}

inline void OrderLoads() { asm volatile("dmb ishld" ::: "memory"); }

#else
#error "spanprof supports x86-64 and AArch64 only"
#endif

}  // namespace spanprof::agent::arch
