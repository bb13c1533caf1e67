#pragma once

#include <chrono>
#include <cstdint>

namespace spanprof::agent {

// Where in its interval a thread's timer starts, chosen so that short threads get their share.
//
// The kernel looks at CPU timers only on scheduler ticks, so the CPU time that a thread uses after
// its last tick is never reported. Both parts make up for that on average, with true stacks.
struct TimerPhase {
  // Uniform over the interval, but rounded down to whole ticks.
  std::chrono::nanoseconds first_expiry;
  // With an interval below a tick, every tick signals, and the first stands for a whole tick too.
  uint32_t first_weight;

  // `offset` is drawn uniformly from [0, interval).
  static constexpr TimerPhase For(std::chrono::nanoseconds offset,
                                  std::chrono::nanoseconds interval,
                                  std::chrono::nanoseconds tick) {
    return {.first_expiry = offset / tick * tick + std::chrono::nanoseconds(1),
            .first_weight = static_cast<uint32_t>((tick + offset) / interval)};
  }
};

}  // namespace spanprof::agent
