#include "cli/profile/sample_weights.h"

#include <algorithm>
#include <limits>

#include "common/lock_classes.h"

namespace spanprof {
namespace {

constexpr int64_t kMaxCount = std::numeric_limits<int32_t>::max();

}  // namespace

Weigher Weigher::OfIntervals(int64_t interval) {
  return {Count::kAmount, static_cast<double>(interval),
          interval == 0 ? Unit::kNone : Unit::kNanoseconds};
}

Weigher Weigher::OfDurations(const jfr::Field* field, const jfr::TickClock& clock) {
  if (field == nullptr) return {};
  return {Count::kOne, field->nanos_per_unit != 0 ? field->nanos_per_unit : clock.nanos_per_tick,
          Unit::kNanoseconds};
}

Weigher Weigher::OfPeriods(const jfr::Field* field, const jfr::TickClock& clock) {
  Weigher weigher = OfDurations(field, clock);
  if (field != nullptr) weigher.count_ = Count::kLater;
  return weigher;
}

Weigher Weigher::OfBytes(const jfr::Field* field) {
  return field == nullptr ? Weigher() : Weigher(Count::kOne, 1, Unit::kBytes);
}

Weight Weigher::Weigh(uint64_t stored) const {
  int64_t amount =
      count_ == Count::kNoField ? 1 : std::max<int64_t>(static_cast<int64_t>(stored), 0);
  int64_t count = count_ == Count::kLater ? 0 : 1;
  if (count_ == Count::kAmount) count = amount = std::clamp<int64_t>(amount, 1, kMaxCount);
  return {.count = count,
          .value = jfr::ClampNanos((static_cast<double>(amount) * value_per_amount_) + 0.5)};
}

void CountPeriods(std::vector<Sample>& samples, int64_t interval) {
  // Ticks do not convert to whole nanoseconds, so a period may fall just short of the interval.
  for (const Sample& sample : samples) {
    if (sample.count == 0 && sample.value > 0 && sample.value < interval - (interval / 100))
      interval = sample.value;
  }
  int64_t left_over = 0;
  for (Sample& sample : samples) {
    if (sample.count != 0) continue;
    const int64_t period = sample.value + left_over;
    const int64_t count = std::clamp<int64_t>((period + (interval / 2)) / interval, 1, kMaxCount);
    sample.count = static_cast<uint32_t>(count);
    left_over = std::clamp(period - (count * interval), -interval / 2, interval / 2);
  }
}

// CPU samples have a state of their own in newer files, and a wall-clock recording has none.
WallClockTest::WallClockTest(const jfr::EventList<events::ExecutionSample>& samples,
                             const ChunkContext& context)
    : running_is_wall_(
          jfr::ThreadStatePool(samples.field(&events::ExecutionSample::state), context.constants)
              .Has(events::ThreadState::kDefault) ||
          (context.notes.wall_interval != 0 && context.notes.cpu_interval == 0)) {}

bool LockTest::IsLockWait(const events::ThreadPark& park) {
  const auto [entry, added] = by_class_.try_emplace(park.lock_class.id);
  if (added) entry->second = IsLockClass(stacks_.ClassName(park.lock_class.id));
  return entry->second;
}

}  // namespace spanprof
