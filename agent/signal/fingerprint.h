// Signal-safe.
#pragma once

#include <cstdint>

namespace spanprof::agent {

// Hashes up to four words, in two multiplications that do not wait for each other.
constexpr uint64_t Fingerprint(uint64_t a, uint64_t b, uint64_t c = 0, uint64_t d = 0) {
  const auto fold = [](__uint128_t left, uint64_t right) {
    const __uint128_t product = left * right;
    return static_cast<uint64_t>(product ^ (product >> 64));
  };
  // The fractions of the square roots of 2, 3, 5 and 7.
  return fold(a ^ 0x6a09'e667'f3bc'c908, b ^ 0xbb67'ae85'84ca'a73b) +
         fold(c ^ 0x3c6e'f372'fe94'f82b, d ^ 0xa54f'f53a'5f1d'36f1);
}

}  // namespace spanprof::agent
