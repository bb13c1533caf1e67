#include "agent/jfr/sample_events.h"

#include <limits>
#include <utility>

namespace spanprof::agent {
namespace {

ThreadState StateOf(SampleKind wait) {
  switch (wait) {
    case SampleKind::kBlocked:
      return ThreadState::kBlocked;
    case SampleKind::kWaitingForCpu:
      return ThreadState::kWaitingForCpu;
    case SampleKind::kStopped:
      return ThreadState::kStopped;
    case SampleKind::kPageFault:
      return ThreadState::kPageFault;
    default:
      return ThreadState::kSleeping;
  }
}

}  // namespace

void SampleEvents::Add(const Sample& sample, std::span<const Frame> frames) {
  switch (sample.kind) {
    case SampleKind::kCpu:
      return AddCpu(sample, frames);
    case SampleKind::kSleeping:
    case SampleKind::kBlocked:
    case SampleKind::kWaitingForCpu:
    case SampleKind::kStopped:
    case SampleKind::kPageFault:
      return AddWall(sample, frames, StateOf(sample.kind));
    case SampleKind::kMonitorEnter:
    case SampleKind::kPark:
      return AddLockWait(sample, frames);
    case SampleKind::kLockHolder:
      pools_.DefineThread(sample.thread);
      pools_.DefineThread(sample.extent);
      return out_.SmallEvent(jfr::kLockHolder, sample.time, sample.thread, sample.extent);
    case SampleKind::kGcPause:
      return out_.SmallEvent(jfr::kGcPause, sample.time, sample.extent);
    case SampleKind::kSamplerDelay:
      return out_.SmallEvent(jfr::kSamplerDelay, sample.time, sample.extent);
    case SampleKind::kOpenSpan:
      pools_.DefineThread(sample.thread);
      return out_.SmallEvent(jfr::kOpenSpan, sample.time, sample.extent, sample.thread,
                             sample.handed_off, sample.ended);
    case SampleKind::kStuckThread:
      pools_.DefineThread(sample.thread);
      return out_.SmallEvent(jfr::kStuckThread, sample.time, sample.extent, sample.thread,
                             frames.empty() ? 0 : StackOf(sample, frames), StateOf(sample.state),
                             sample.ended);
  }
}

void SampleEvents::AddCpu(const Sample& sample, std::span<const Frame> frames) {
  using CpuForm = SampleSettings::CpuForm;
  if (sample.watched && settings_.wall_interval != 0) {
    running_ticks_ += sample.weight * settings_.cpu_interval;
    Sample running = sample;
    running.weight = running_ticks_ / settings_.wall_interval;
    running_ticks_ %= settings_.wall_interval;
    if (running.weight != 0) AddWall(running, frames, ThreadState::kRunning);
  }
  if (settings_.cpu_form == CpuForm::kNone) return;
  const uint64_t stack = StackOf(sample, frames);
  stack_ends_[static_cast<size_t>(sample.walk.end)] += sample.weight;
  if (settings_.cpu_form == CpuForm::kCpuTimeSample) {
    return out_.SmallEvent(jfr::kCpuTimeSample, sample.time, stack, sample.thread,
                           sample.walk.failed, sample.weight * settings_.cpu_interval, false);
  }
  // Readers count these events, so each interval needs its own.
  for (uint64_t i = 0; i < sample.weight; ++i) {
    out_.SmallEvent(jfr::kExecutionSample, sample.time, sample.thread, stack,
                    ThreadState::kDefault);
  }
}

void SampleEvents::AddWall(const Sample& sample, std::span<const Frame> frames, ThreadState state) {
  const bool is_copy =
      state == ThreadState::kRunning && settings_.cpu_form != SampleSettings::CpuForm::kNone;
  if (!is_copy) ++stack_ends_[static_cast<size_t>(sample.walk.end)];
  out_.SmallEvent(jfr::kWallClockSample, sample.time, sample.thread, StackOf(sample, frames), state,
                  sample.weight, sample.extent);
}

// The first frame names the lock's class. The last holder, timeouts and address are not known.
void SampleEvents::AddLockWait(const Sample& sample, std::span<const Frame> frames) {
  constexpr auto kNoTime = static_cast<uint64_t>(std::numeric_limits<int64_t>::min());
  const uint64_t stack = StackOf(sample, frames.subspan(1));
  const uint64_t lock_class = pools_.ClassNamedBy(frames[0]);
  const bool parked = sample.kind == SampleKind::kPark;
  // Readers add these events up, so each wait needs its own.
  for (uint64_t i = 0; i < sample.weight; ++i) {
    out_.Event(parked ? jfr::kThreadPark : jfr::kMonitorEnter, [&] {
      out_.Long(sample.time).Long(sample.extent).Long(sample.thread).Long(stack).Long(lock_class);
      if (parked) {
        out_.Long(kNoTime).Long(kNoTime);
      } else {
        out_.Long(0);
      }
      out_.Long(0);
    });
  }
}

uint64_t SampleEvents::StackOf(const Sample& sample, std::span<const Frame> frames) {
  pools_.DefineThread(sample.thread);
  return pools_.StackId(frames, sample.walk.end != StackEnd::kWhole);
}

void SampleEvents::AddTruncationCounts(uint64_t ticks) {
  const auto counts = std::exchange(stack_ends_, {});
  for (size_t end = static_cast<size_t>(StackEnd::kWhole) + 1; end < counts.size(); ++end) {
    if (counts[end] == 0) continue;
    out_.Event(jfr::kTruncatedStacks,
               [&] { out_.Long(ticks).String(kStackEndNames[end]).Long(counts[end]); });
  }
}

}  // namespace spanprof::agent
