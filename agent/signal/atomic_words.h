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
    Words words;
#pragma GCC unroll 8
    for (size_t i = 0; i < kCount; ++i) words[i] = words_[i].load(std::memory_order_acquire);
    return std::bit_cast<T>(words);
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
