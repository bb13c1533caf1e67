#pragma once

#include <jni.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "agent/hotspot/vm_structs.h"

namespace spanprof::agent {

// Where the object of a local reference is, until the collector moves it.
inline uintptr_t AddressOf(jobject local) {
  return *reinterpret_cast<const volatile uintptr_t*>(local);
}

// A compressed reference stands for base + (reference << shift).
struct OopCompression {
  uintptr_t base = 0;
  uint32_t shift = 0;
};

inline std::optional<OopCompression> FindOopCompression(const VmStructs& structs) {
  for (const std::string prefix : {"", "_narrow_oop."}) {
    const auto base = structs.StaticAddress({"CompressedOops"}, prefix + "_base");
    const auto shift = structs.StaticAddress({"CompressedOops"}, prefix + "_shift");
    if (base && shift) return OopCompression{VmField<uintptr_t>(*base), VmField<uint32_t>(*shift)};
  }
  return std::nullopt;
}

// How far a stored reference may be shifted: ZGC makes room for its colors.
inline constexpr std::array kColorShifts = {0, 13, 14, 15, 16};

inline bool RefersTo(uintptr_t stored, uintptr_t object) {
  return std::ranges::any_of(kColorShifts, [&](int shift) { return stored >> shift == object; });
}

}  // namespace spanprof::agent
