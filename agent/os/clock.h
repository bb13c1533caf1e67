#pragma once

#include <chrono>
#include <cstdint>
#include <ctime>

#include "agent/arch/cpu.h"

namespace spanprof::agent {

enum class ClockSource : uint8_t { kCounter, kMonotonic };

inline uint64_t ReadClockNanos(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return (static_cast<uint64_t>(time.tv_sec) * 1'000'000'000) + time.tv_nsec;
}

// The counter's frequency, from its measures against two kernel clocks. NTP corrects
// CLOCK_MONOTONIC for the crystal's error, but also bends it, by up to 8% with chrony, while it
// brings the time of day back in line. CLOCK_MONOTONIC_RAW has neither.
uint64_t ChooseFrequency(uint64_t by_monotonic, uint64_t by_raw);

// The clock of all samples and spans. It starts near 0, so that times take few bytes in the file.
class Clock {
 public:
  // Uses the CPU's counter only if it is wanted and the kernel trusts it.
  explicit Clock(ClockSource wanted);
  // A tick is a nanosecond of `read`, which must be safe in a signal handler.
  using ReadNanos = uint64_t (*)();
  explicit Clock(ReadNanos read) : source_(ClockSource::kMonotonic), read_(read) {}

  // Measures the frequency over the time since construction, first waiting if that is too short.
  void Calibrate();

  // Never 0. Safe in a signal handler.
  [[nodiscard]] uint64_t Now() const {
    if (source_ == ClockSource::kCounter) [[likely]] {
      return arch::ReadCounter() - origin_;
    }
    return read_() - origin_;
  }
  [[nodiscard]] std::chrono::nanoseconds Elapsed() const { return ToDuration(Now()); }

  [[nodiscard]] ClockSource source() const { return source_; }
  [[nodiscard]] uint64_t frequency() const { return frequency_; }
  [[nodiscard]] uint64_t ToTicks(std::chrono::nanoseconds duration) const;
  [[nodiscard]] uint64_t ToNanos(uint64_t ticks) const;
  [[nodiscard]] std::chrono::nanoseconds ToDuration(uint64_t ticks) const {
    return std::chrono::nanoseconds(ToNanos(ticks));
  }

  // One instant on this clock and on a kernel clock.
  struct Reading {
    uint64_t ticks;
    uint64_t nanos;
  };
  [[nodiscard]] Reading ReadBeside(clockid_t other) const;

 private:
  ClockSource source_;
  ReadNanos read_ = [] { return ReadClockNanos(CLOCK_MONOTONIC); };
  uint64_t origin_ = 0;
  uint64_t frequency_ = 1'000'000'000;
  Reading first_{};
  Reading first_raw_{};
};

}  // namespace spanprof::agent
