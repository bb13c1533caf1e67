#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>

#include "agent/signal/fingerprint.h"

namespace spanprof::agent {

// Limits the time that the application's threads spend recording their own waits, often with the
// lock in hand, to about 0.5% of one core. Beyond that, one of each run of waits is drawn, and
// stands for the run. Each class of durations has its own odds, so rare long waits stay exact.
//
// Times are ticks. For any thread; never waits. Races only blur the limit.
class ReportBudget {
 public:
  void Reset(uint64_t now, uint64_t second) {
    second_ = second;
    window_start_ = origin_ = now;
    spent_ = 0;
    for (DurationClass& one : classes_)
      one.spent = one.spent_at_halving = one.halvings = one.seen = one.recorded = 0;
  }

  // How many waits this one stands for, or 0 to leave it out.
  uint64_t Admit(uint64_t now, uint64_t duration) {
    if (now > window_start_ + second_) BeginWindow(now);
    DurationClass& own = ClassOf(duration);
    const uint64_t halvings = own.halvings;
    const uint64_t number = own.seen++;
    const uint64_t weight = uint64_t{1} << halvings;
    const uint64_t drawn = Fingerprint(number >> halvings, halvings, origin_);
    return ((number ^ drawn) & (weight - 1)) == 0 ? weight : 0;
  }

  void Charge(uint64_t cost, uint64_t duration) {
    DurationClass& own = ClassOf(duration);
    // The thread may have lost its CPU meanwhile.
    cost = std::min(cost, step());
    const uint64_t spent = own.spent += cost;
    const bool is_over = (spent_ += cost) > allowance() && spent - own.spent_at_halving >= step();
    if (++own.recorded < kLeastAtEachOdds || !is_over) return;
    own.recorded = 0;
    own.spent_at_halving = spent;
    own.halvings = std::min(own.halvings + 1, kMostHalvings);
  }

 private:
  static constexpr uint64_t kMostHalvings = 20;
  // So that no one event weighs more than a few percent of a burst, however costly each is.
  static constexpr uint64_t kLeastAtEachOdds = 32;

  struct DurationClass {
    std::atomic<uint64_t> spent;
    std::atomic<uint64_t> spent_at_halving;
    std::atomic<uint64_t> halvings;
    std::atomic<uint64_t> seen;
    std::atomic<uint64_t> recorded;  // since the last halving
  };

  [[nodiscard]] uint64_t allowance() const { return second_ / 200; }
  [[nodiscard]] uint64_t step() const { return allowance() / 16; }
  // Each reaches four times as far as the one before.
  DurationClass& ClassOf(uint64_t duration) { return classes_[std::bit_width(duration) / 2]; }

  // A class that used little gets better odds, so a lull brings full detail back.
  void BeginWindow(uint64_t now) {
    const uint64_t length = now - std::min(now, window_start_.exchange(now));
    if (length < second_) return;
    const uint64_t fair = spent_.exchange(0) > allowance() / 2 ? step() : allowance() / 4;
    for (DurationClass& one : classes_) {
      const uint64_t spent = one.spent.exchange(0) / (length / second_);
      one.spent_at_halving = 0;
      const uint64_t room = std::bit_width(fair / (spent + 1));
      const uint64_t halvings = one.halvings;
      one.halvings = halvings - std::min(halvings, room);
    }
  }

  std::atomic<uint64_t> second_{1};
  std::atomic<uint64_t> origin_{0};
  std::atomic<uint64_t> window_start_{0};
  std::atomic<uint64_t> spent_{0};
  std::array<DurationClass, 33> classes_{};
};

}  // namespace spanprof::agent
