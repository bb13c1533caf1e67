// Loads that survive a bad address. Safe in a signal handler.
#pragma once

#include <cstdint>
#include <span>

namespace spanprof::agent::arch {

// Both addresses are relative to their own field, so the table needs no relocation.
struct LoadFixup {
  [[nodiscard]] uintptr_t load() const { return reinterpret_cast<uintptr_t>(&to_load) + to_load; }
  [[nodiscard]] uintptr_t next() const { return reinterpret_cast<uintptr_t>(&to_next) + to_next; }

  int32_t to_load;
  int32_t to_next;
};

// The linker defines these for a section whose name is an identifier.
extern "C" [[gnu::visibility("hidden")]] const LoadFixup __start_spanprof_fixups[];
extern "C" [[gnu::visibility("hidden")]] const LoadFixup __stop_spanprof_fixups[];

inline std::span<const LoadFixup> LoadFixups() {
  return {+__start_spanprof_fixups, +__stop_spanprof_fixups};
}

#define SPANPROF_GUARDED(load)                          \
  asm volatile("1: " load                               \
               "\n2:\n"                                 \
               ".pushsection spanprof_fixups, \"a?\"\n" \
               ".balign 4\n"                            \
               ".long 1b - ., 2b - .\n"                 \
               ".popsection"                            \
               : "+r"(value)                            \
               : "r"(address))

// One instruction, listed in LoadFixups(). A fault handler that skips it makes the result 0.
template <typename T>
[[gnu::always_inline]] inline T GuardedLoad(uintptr_t address) {
  T value = 0;
#if defined(__x86_64__)
  SPANPROF_GUARDED("mov (%1), %0");
#else
  if constexpr (sizeof(T) == 1) SPANPROF_GUARDED("ldrb %w0, [%1]");
  if constexpr (sizeof(T) == 2) SPANPROF_GUARDED("ldrh %w0, [%1]");
  if constexpr (sizeof(T) == 4) SPANPROF_GUARDED("ldr %w0, [%1]");
  if constexpr (sizeof(T) == 8) SPANPROF_GUARDED("ldr %x0, [%1]");
#endif
  return value;
}

#undef SPANPROF_GUARDED

}  // namespace spanprof::agent::arch
