#include "agent/jfr/buffered_events.h"

#include <utility>

#include "agent/jfr/write_event.h"
#include "events/all.h"

namespace spanprof::agent {

template <typename Event>
void BufferedEventEncoder::Write(Event event, const BufferedEvent& buffered, uint64_t copies) {
  const size_t names =
      std::min(events::kFieldCount<Event, events::ClassRef>, buffered.frames.size());
  size_t next_name = 0;
  event.Fields([&]<typename Value>(Value& value, const events::Field&) {
    if constexpr (std::is_same_v<Value, events::ThreadRef>) {
      if (value.id != 0) pools_.DefineThread(value.id);
    } else if constexpr (std::is_same_v<Value, events::ClassRef>) {
      if (next_name < names) value.id = pools_.ClassNamedBy(buffered.frames[next_name++]);
    } else if constexpr (std::is_same_v<Value, events::StackRef>) {
      if (!buffered.walk) return;
      value.id =
          pools_.StackId(buffered.frames.subspan(names), buffered.walk->end != StackEnd::kWhole);
    }
  });
  // Readers count events or add them up, so each that it stands for needs its own.
  for (uint64_t i = 0; i < copies; ++i) WriteEvent(batch_.events, event);
}

template <typename Event>
void BufferedEventEncoder::AddDeclared(const BufferedEvent& buffered) {
  Write(buffered.As<Event>(), buffered, buffered.weight);
  if (!Event::kType.is_status) ++batch_.waits;
  if (std::is_same_v<Event, events::WallClockSample> && buffered.walk)
    ++stack_ends_[static_cast<size_t>(buffered.walk->end)];
}

void BufferedEventEncoder::Add(const BufferedEvent& buffered) {
  if (buffered.Is<CpuSample>()) return AddCpuSample(buffered);
  static constexpr auto kAdders = [] {
    std::array<void (BufferedEventEncoder::*)(const BufferedEvent&), events::Type::kLastId + 1>
        all{};
    events::ForEachType([&]<typename Event>(const Event&) {
      all[Event::kType.id] = &BufferedEventEncoder::AddDeclared<Event>;
    });
    return all;
  }();
  (this->*kAdders[buffered.type])(buffered);
}

void BufferedEventEncoder::AddCpuSample(const BufferedEvent& buffered) {
  using CpuForm = SampleSettings::CpuForm;
  const auto [time, thread, is_watched] = buffered.As<CpuSample>();
  const Walk walk = buffered.walk.value_or(Walk());
  const uint64_t cpu_time = buffered.weight * settings_.cpu_interval;
  uint64_t& stack_ends = stack_ends_[static_cast<size_t>(walk.end)];
  batch_.samples += buffered.weight;
  if (is_watched && settings_.wall_interval != 0) {
    running_ticks_ += cpu_time;
    const auto intervals = static_cast<uint32_t>(running_ticks_ / settings_.wall_interval);
    running_ticks_ %= settings_.wall_interval;
    if (intervals != 0) {
      Write(events::WallClockSample{.start = time,
                                    .thread = {thread},
                                    .state = events::ThreadState::kRunning,
                                    .samples = intervals},
            buffered, 1);
      if (settings_.cpu_form == CpuForm::kNone) ++stack_ends;
    }
  }
  if (settings_.cpu_form == CpuForm::kNone) return;
  stack_ends += buffered.weight;
  if (settings_.cpu_form == CpuForm::kCpuTimeSample) {
    Write(
        events::CpuTimeSample{
            .start = time, .thread = {thread}, .failed = walk.failed, .period = cpu_time},
        buffered, 1);
  } else {
    Write(
        events::ExecutionSample{
            .start = time, .thread = {thread}, .state = events::ThreadState::kDefault},
        buffered, buffered.weight);
  }
}

void BufferedEventEncoder::AddTruncationCounts(uint64_t ticks) {
  const auto counts = std::exchange(stack_ends_, {});
  for (size_t end = static_cast<size_t>(StackEnd::kWhole) + 1; end < counts.size(); ++end) {
    if (counts[end] == 0) continue;
    WriteEvent(batch_.events,
               events::TruncatedStacks{
                   .start = ticks, .reason = kStackEndNames[end], .count = counts[end]});
  }
}

}  // namespace spanprof::agent
