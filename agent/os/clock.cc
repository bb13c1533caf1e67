#include "agent/os/clock.h"

#include <algorithm>
#include <limits>
#include <thread>

#include "absl/numeric/int128.h"
#include "absl/strings/ascii.h"
#include "common/file.h"

namespace spanprof::agent {
namespace {

constexpr uint64_t kNanosPerSecond = 1'000'000'000;

// Readings are good to some 10 ns, so this gives the frequency to about one part in a million.
constexpr std::chrono::milliseconds kCalibrationTime{10};

// A crystal is off by less than one part in this many.
constexpr uint64_t kCrystalTolerance = 5000;

bool KernelTrustsCounter() {
  return absl::StripAsciiWhitespace(
             ReadKernelFile("/sys/devices/system/clocksource/clocksource0/current_clocksource")) ==
         arch::kCounterClockSource;
}

uint64_t Scale(uint64_t value, uint64_t multiplier, uint64_t divisor) {
  return absl::Uint128Low64(absl::uint128(value) * multiplier / divisor);
}

}  // namespace

uint64_t ChooseFrequency(uint64_t by_monotonic, uint64_t by_raw) {
  const uint64_t difference = std::max(by_monotonic, by_raw) - std::min(by_monotonic, by_raw);
  return difference <= by_raw / kCrystalTolerance ? by_monotonic : by_raw;
}

Clock::Clock(ClockSource wanted)
    : source_(wanted == ClockSource::kCounter && KernelTrustsCounter() ? ClockSource::kCounter
                                                                       : ClockSource::kMonotonic) {
  origin_ = Now() - 1;
  first_ = ReadBeside(CLOCK_MONOTONIC);
  first_raw_ = ReadBeside(CLOCK_MONOTONIC_RAW);
}

void Clock::Calibrate() {
  if (source_ != ClockSource::kCounter) return;
  const std::chrono::nanoseconds elapsed(ReadClockNanos(CLOCK_MONOTONIC) - first_.nanos);
  std::this_thread::sleep_for(kCalibrationTime - elapsed);
  const auto frequency_since = [this](const Reading& first, clockid_t clock) {
    const Reading last = ReadBeside(clock);
    return Scale(last.ticks - first.ticks, kNanosPerSecond, last.nanos - first.nanos);
  };
  frequency_ = ChooseFrequency(frequency_since(first_, CLOCK_MONOTONIC),
                               frequency_since(first_raw_, CLOCK_MONOTONIC_RAW));
}

uint64_t Clock::ToTicks(std::chrono::nanoseconds duration) const {
  return Scale(duration.count(), frequency_, kNanosPerSecond);
}

uint64_t Clock::ToNanos(uint64_t ticks) const { return Scale(ticks, kNanosPerSecond, frequency_); }

// Takes the tightest of several brackets, since any one of them can be preempted.
Clock::Reading Clock::ReadBeside(clockid_t other) const {
  Reading best{};
  uint64_t best_width = std::numeric_limits<uint64_t>::max();
  for (int attempt = 0; attempt < 16; ++attempt) {
    const uint64_t before = Now();
    const uint64_t nanos = ReadClockNanos(other);
    const uint64_t width = Now() - before;
    if (width < best_width) {
      best_width = width;
      best = {.ticks = before + (width / 2), .nanos = nanos};
    }
  }
  return best;
}

}  // namespace spanprof::agent
