#pragma once

#include <jni.h>

#include <algorithm>
#include <array>
#include <cstdint>

namespace spanprof {

// Where the object of a local reference is, until the collector moves it.
inline uintptr_t AddressOf(jobject local) {
  return *reinterpret_cast<const volatile uintptr_t*>(local);
}

// How far a stored reference may be shifted: ZGC makes room for its colors.
inline constexpr std::array kColorShifts = {0, 13, 14, 15, 16};

inline bool RefersTo(uintptr_t stored, uintptr_t object) {
  return std::ranges::any_of(kColorShifts, [&](int shift) { return stored >> shift == object; });
}

}  // namespace spanprof
