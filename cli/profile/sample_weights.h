// What a sample counts for, and which events are samples of what.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "cli/profile/content_reader.h"
#include "cli/profile/profile.h"

namespace spanprof {

// Turns the number in one field of a type into a weight. If the type lacks the field, each event
// counts once and has no unit.
class Weigher {
 public:
  // Of samples that far apart, in nanoseconds; 0 if unknown.
  static Weigher OfIntervals(int64_t interval);
  static Weigher OfDurations(const jfr::Field* field, const jfr::TickClock& clock);
  // Gives a count of 0, for CountPeriods() to fill in.
  static Weigher OfPeriods(const jfr::Field* field, const jfr::TickClock& clock);
  static Weigher OfBytes(const jfr::Field* field);

  [[nodiscard]] Weight Weigh(uint64_t stored) const;
  [[nodiscard]] Unit unit() const { return unit_; }

 private:
  enum class Count : uint8_t { kNoField, kOne, kAmount, kLater };

  Weigher() = default;
  Weigher(Count count, double value_per_amount, Unit unit)
      : count_(count), value_per_amount_(value_per_amount), unit_(unit) {}

  Count count_ = Count::kNoField;
  double value_per_amount_ = 1;
  Unit unit_ = Unit::kNone;
};

// Turns periods into counts of `interval`, or of the shortest period if that is less. What
// rounding leaves over goes to the next sample, so that totals stay right.
void CountPeriods(std::vector<Sample>& samples, int64_t interval);

// Tells which of a chunk's ExecutionSamples are wall-clock samples, as async-profiler's can be.
class WallClockTest {
 public:
  WallClockTest(const jfr::EventList<events::ExecutionSample>& samples,
                const ChunkContext& context);

  [[nodiscard]] bool IsWallClock(const events::ExecutionSample& sample) const {
    return sample.state == events::ThreadState::kSleeping ||
           (running_is_wall_ && sample.state == events::ThreadState::kRunning);
  }

 private:
  bool running_is_wall_;
};

// Tells which of a chunk's parks are waits for a lock, and not idleness.
class LockTest {
 public:
  explicit LockTest(StackResolver& stacks) : stacks_(stacks) {}

  bool IsLockWait(const events::ThreadPark& park);

 private:
  StackResolver& stacks_;
  absl::flat_hash_map<uint64_t, bool> by_class_;
};

}  // namespace spanprof
