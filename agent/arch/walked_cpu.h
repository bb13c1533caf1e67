// The CPU whose code the walkers read. That is the one they run on, but for tests and fuzz targets,
// which read either on any machine.
#pragma once

#include <cstdint>

#ifndef SPANPROF_WALKS_AARCH64
#ifdef __aarch64__
#define SPANPROF_WALKS_AARCH64 1
#else
#define SPANPROF_WALKS_AARCH64 0
#endif
#endif

namespace spanprof::agent::arch {

inline constexpr bool kWalksAarch64 = SPANPROF_WALKS_AARCH64;

inline constexpr uintptr_t kWord = 8;

// Code is never mapped above this many bits of address.
inline constexpr int kCodeAddressBits = 48;

// A return address as it was saved, without the signature that pointer authentication puts into it.
// Which bits that takes depends on the kernel, so the CPU is asked. Safe in a signal handler.
inline uintptr_t PlainPc(uintptr_t saved) {
#if SPANPROF_WALKS_AARCH64 && defined(__aarch64__)
  register uintptr_t link asm("x30") = saved;
  asm("hint #7" : "+r"(link));  // xpaclri, which older CPUs ignore
  return link;
#else
  return kWalksAarch64 ? saved % (uintptr_t{1} << kCodeAddressBits) : saved;
#endif
}

}  // namespace spanprof::agent::arch
