// Signal-safe.
#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace spanprof::agent {

// A T that may be read while it is written. The copy can be torn, so readers check a version
// afterwards: one who saw any word of a Store() also sees what its thread did before.
template <typename T>
class AtomicWords {
 public:
  [[nodiscard]] T Load() const {
    T value;
    LoadInto(value);
    return value;
  }

  // A copy of what Load() gives is made in wider pieces, which must wait for the stores of these.
  void LoadInto(T& value) const {
#pragma GCC unroll 8
    for (size_t i = 0; i < kCount; ++i) {
      const uint64_t word = words_[i].load(std::memory_order_acquire);
      __builtin_memcpy(reinterpret_cast<char*>(&value) + (i * sizeof(word)), &word, sizeof(word));
    }
  }

  void Store(const T& value) {
    const auto words = std::bit_cast<Words>(value);
    for (size_t i = 0; i < kCount; ++i) words_[i].store(words[i], std::memory_order_release);
  }

 private:
  static constexpr size_t kCount = sizeof(T) / sizeof(uint64_t);
  using Words = std::array<uint64_t, kCount>;

  std::array<std::atomic<uint64_t>, kCount> words_;
};

}  // namespace spanprof::agent
