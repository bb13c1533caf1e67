#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <utility>

namespace spanprof::agent {

// Tells when some of the JVM's events come so often that they must be off for a while. The JVM
// calls them on the application's threads, at a cost that no callback can lower.
class EventBudget {
 public:
  using Nanos = std::chrono::nanoseconds;

  explicit EventBudget(Nanos cost_of_event) : cost_of_event_(cost_of_event) {}

  // Call it at each tick. `events` is their count so far, which may wrap around.
  bool Allows(Nanos now, uint32_t events, Nanos allowance) {
    const uint32_t recent = events - std::exchange(events_, events);
    debt_ = std::max(debt_ + (recent * cost_of_event_) - allowance, Nanos(0));
    if (now < resting_until_ || debt_ > kMostDebt) {
      if (now >= resting_until_) resting_until_ = now + kRest;
      debt_ = {};
    }
    return now >= resting_until_;
  }

 private:
  static constexpr Nanos kMostDebt = std::chrono::milliseconds(20);
  // Switching makes the JVM go through all its threads, so it should be rare.
  static constexpr Nanos kRest = std::chrono::seconds(10);

  const Nanos cost_of_event_;
  uint32_t events_ = 0;
  Nanos debt_{};
  Nanos resting_until_{};
};

}  // namespace spanprof::agent
