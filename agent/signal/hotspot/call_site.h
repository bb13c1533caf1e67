// The methods that are inlined at one call in compiled code. Signal-safe.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "agent/signal/frame.h"

namespace spanprof::agent {

// Decoding a site takes a dozen cache misses for each method, and most samples pass through the
// same sites. This form of the result shares one cache line with its key.
class CallSite {
 public:
  static constexpr size_t kMaxMethods = 6;

  CallSite() = default;
  // Innermost first, and no more than kMaxMethods.
  explicit CallSite(std::span<const Frame> frames) : packed_{} {
    for (size_t i = 0; i < frames.size(); ++i) {
      packed_[i] =
          (frames[i].id << kBciBits) | (static_cast<uint64_t>(frames[i].bci + 1) & kBciMask);
    }
  }

  // `room` must hold kMaxMethods. Gives the number of frames.
  uint32_t Unpack(FrameKind outermost, Frame* room) const {
    uint32_t count = 0;
    for (; count < kMaxMethods && packed_[count] != 0; ++count) {
      room[count] = {.id = packed_[count] >> kBciBits,
                     .bci = static_cast<int32_t>(packed_[count] & kBciMask) - 1,
                     .kind = FrameKind::kInlined};
    }
    room[count - 1].kind = outermost;
    return count;
  }

 private:
  static constexpr int kBciBits = 17;
  static constexpr uint64_t kBciMask = (1 << kBciBits) - 1;

  std::array<uint64_t, kMaxMethods> packed_;
};

}  // namespace spanprof::agent
