#include "cli/profile/sample_weights.h"

#include <algorithm>
#include <limits>

#include "absl/container/flat_hash_map.h"
#include "common/lock_classes.h"

namespace spanprof {
namespace {

constexpr int64_t kMaxCount = std::numeric_limits<int32_t>::max();

template <typename Accept>
void KeepByQualifier(SampleGroup& group, const Accept& accept) {
  absl::flat_hash_map<uint64_t, bool> verdicts;
  std::erase_if(group.samples, [&](const RawSample& sample) {
    const auto [entry, added] = verdicts.try_emplace(sample.qualifier);
    if (added) entry->second = accept(sample.qualifier);
    return !entry->second;
  });
}

}  // namespace

ThreadStates::ThreadStates(const SampleGroup& group, const ChunkNotes& notes,
                           const jfr::Constants& constants)
    : constants_(constants) {
  if (const jfr::Field* field = group.fields.field(SampleGroup::kQualifier)) type_ = field->type;
  const bool has_default_state =
      type_ != nullptr && std::ranges::any_of(constants.IdsOf(*type_), [&](uint64_t id) {
        return Name(id) == "STATE_DEFAULT";
      });
  // CPU samples have a state of their own in newer files, and a wall-clock recording has none.
  runnable_is_wall_ = has_default_state || (notes.wall_interval != 0 && notes.cpu_interval == 0);
}

std::string ThreadStates::Name(uint64_t id) const {
  return constants_.Text(type_, id).value_or("");
}

bool ThreadStates::BelongsTo(std::string_view kind, uint64_t id) const {
  return StateBelongsTo(kind, Name(id), runnable_is_wall_);
}

void KeepSamplesOfKind(std::vector<SampleGroup>& groups, const ChunkNotes& notes,
                       const jfr::Constants& constants, StackResolver& stacks) {
  int lowest_rank = std::numeric_limits<int>::max();
  for (SampleGroup& group : groups) {
    const SampleRule& rule = group.rule;
    if (!rule.kind.empty() && rule.type == kExecutionSampleEvent) {
      const ThreadStates states(group, notes, constants);
      KeepByQualifier(group, [&](uint64_t id) { return states.BelongsTo(rule.kind, id); });
    }
    if (!rule.kind.empty() && rule.type == kParkEvent) {
      KeepByQualifier(group, [&](uint64_t id) { return IsLockClass(stacks.ClassName(id)); });
    }
    if (!group.samples.empty()) lowest_rank = std::min(lowest_rank, rule.rank);
  }
  std::erase_if(groups, [&](const SampleGroup& group) {
    return group.samples.empty() || group.rule.rank != lowest_rank;
  });
}

Scale::Scale(const SampleGroup& group, const ChunkNotes& notes, const jfr::TickClock& clock)
    : weighing_(group.rule.weighing),
      has_amount_(group.fields.field(SampleGroup::kAmount) != nullptr),
      interval_(group.rule.kind == "wall" || group.rule.type == kWallSampleEvent
                    ? notes.wall_interval
                    : notes.cpu_interval),
      unit_(UnitOf(weighing_)) {
  if (weighing_ == Weighing::kInterval) {
    value_per_amount_ = static_cast<double>(interval_);
    if (interval_ == 0) unit_ = Unit::kNone;
  } else if (!has_amount_) {
    weighing_ = Weighing::kCount;
    unit_ = Unit::kNone;
  } else if (unit_ == Unit::kNanoseconds) {
    const double stated = group.fields.field(SampleGroup::kAmount)->nanos_per_unit;
    value_per_amount_ = stated != 0 ? stated : clock.nanos_per_tick;
  }
}

Weight Scale::Weigh(const RawSample& sample) const {
  int64_t amount = has_amount_ ? std::max<int64_t>(static_cast<int64_t>(sample.amount), 0) : 1;
  int64_t count = weighing_ == Weighing::kPeriod ? 0 : 1;
  if (weighing_ == Weighing::kInterval) count = amount = std::clamp<int64_t>(amount, 1, kMaxCount);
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

}  // namespace spanprof
