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

// One instruction, listed in LoadFixups(). A fault handler that skips it makes the result 0.
template <typename T>
[[gnu::always_inline]] inline T GuardedLoad(uintptr_t address) {
  T value = 0;
  asm volatile(
      "1: mov (%1), %0\n"
      "2:\n"
      ".pushsection spanprof_fixups, \"a?\"\n"
      ".balign 4\n"
      ".long 1b - ., 2b - .\n"
      ".popsection"
      : "+r"(value)
      : "r"(address));
  return value;
}

}  // namespace spanprof::agent::arch
