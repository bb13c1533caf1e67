#pragma once

#include <cstdint>

namespace spanprof::agent {

// Tells when a busy process serves its requests without any having to wait for long. Then nobody is
// to blame for anything, and looking at threads outside spans only takes CPU time from it.
//
// A lull in the requests is no calm, since they may lie in a queue behind a thread outside spans.
class CalmWatch {
 public:
  // Once for each tick. A long wait is one of a span that is older than a tick, and neither for a
  // CPU nor for the JVM: those have witnesses of their own.
  void Tick(double cores, bool has_open_span, bool has_long_wait) {
    ticks_without_span_ = has_open_span ? 0 : ticks_without_span_ + 1;
    const bool goes_on = cores >= kLeastCores && !has_long_wait && ticks_without_span_ < kLull;
    calm_ticks_ = goes_on ? calm_ticks_ + 1 : 0;
  }

  [[nodiscard]] bool is_calm() const { return calm_ticks_ >= kTicksToTrust; }

 private:
  static constexpr double kLeastCores = 0.25;
  static constexpr uint64_t kLull = 16;
  static constexpr uint64_t kTicksToTrust = 32;

  uint64_t ticks_without_span_ = 0;
  uint64_t calm_ticks_ = 0;
};

}  // namespace spanprof::agent
