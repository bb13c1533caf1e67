// What a walk has learnt about one call in compiled code. Signal-safe.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "agent/arch/walked_cpu.h"
#include "agent/signal/frame.h"

namespace spanprof::agent {

// The methods that are inlined there, and the size of their frame. Decoding a site takes a dozen
// cache misses for each method, and most samples pass through the same sites. This form of the
// result shares one cache line with its key.
class KnownSite {
 public:
  static constexpr size_t kMaxMethods = 7;
  static constexpr int kIdBits = 21;

  static bool CanHold(uintptr_t frame_bytes, size_t methods) {
    return methods <= kMaxMethods && frame_bytes / arch::kWord <= UINT16_MAX;
  }

  KnownSite() = default;
  // Innermost first. Of their ids it keeps the low kIdBits.
  KnownSite(uint32_t compile_id, uintptr_t frame_bytes, std::span<const Frame> frames)
      : compile_id_(compile_id), frame_words_(frame_bytes / arch::kWord), bcis_{}, methods_{} {
    for (size_t i = 0; i < frames.size(); ++i) {
      const bool lacks_bci = frames[i].bci < 0;
      bcis_[i] = lacks_bci ? 0 : frames[i].bci;
      methods_[i] = {.id = static_cast<uint32_t>(frames[i].id),
                     .lacks_bci = lacks_bci,
                     .kind = static_cast<uint32_t>(frames[i].kind)};
    }
  }

  [[nodiscard]] uint32_t compile_id() const { return compile_id_; }
  [[nodiscard]] uintptr_t frame_bytes() const { return frame_words_ * arch::kWord; }

  // The first that is not inlined is the last.
  [[nodiscard]] Frame FrameAt(size_t index, uint64_t high_id_bits) const {
    const Method method = methods_[index];
    return {.id = high_id_bits | method.id,
            .bci = bcis_[index] - method.lacks_bci,
            .kind = static_cast<FrameKind>(method.kind)};
  }

 private:
  struct Method {
    uint32_t id : kIdBits;
    uint32_t lacks_bci : 1;
    uint32_t kind : 10;
  };

  uint32_t compile_id_;
  uint16_t frame_words_;
  std::array<uint16_t, kMaxMethods> bcis_;
  std::array<Method, kMaxMethods> methods_;
};

}  // namespace spanprof::agent
