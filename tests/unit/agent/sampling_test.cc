#include <algorithm>
#include <random>
#include <vector>

#include "agent/signal/sample_history.h"
#include "agent/threads/timer_phase.h"
#include "tests/unit/catch.h"

namespace spanprof::agent {
namespace {

using namespace std::chrono_literals;
using std::chrono::nanoseconds;

TEST_CASE("the history answers as a search of all samples does") {
  std::mt19937 random(1);
  SampleHistory history;
  // Two of the three share a slot.
  const auto id_of = [](ThreadKey thread) {
    return static_cast<int64_t>(thread * SampleHistory::kSlots / 2);
  };
  std::vector<std::vector<uint64_t>> times(3);
  uint64_t now = 1;
  for (int i = 0; i < 1000; ++i) {
    const ThreadKey thread = random() % times.size();
    now += 1 + (random() % 10);
    times[thread].push_back(now);
    history.Note(id_of(thread), thread, now);
  }
  for (int i = 0; i < 2000; ++i) {
    const ThreadKey thread = random() % times.size();
    const uint64_t start = 1 + (random() % (now + 20));
    const uint64_t end = start + (random() % 20);
    const auto first = std::ranges::lower_bound(times[thread], start);
    REQUIRE(history.MayHold(id_of(thread), thread, start, end) ==
            (first != times[thread].end() && *first <= end));
  }
}

TEST_CASE("beyond the history, a span is kept only if the answer is really unknown") {
  SampleHistory history;
  history.Note(1, 1, 100);
  history.Note(1, 1, 200);
  CHECK_FALSE(history.MayHold(1, 1, 120, 180));
  for (uint64_t i = 0; i < SampleHistory::kCapacity; ++i) history.Note(2, 2, 1000 + i);
  CHECK(history.MayHold(1, 1, 120, 180));
  CHECK_FALSE(history.MayHold(1, 1, 201, 5000));
  CHECK_FALSE(history.MayHold(3, 3, 1, 5000));
}

// The weight that a thread gets from a kernel that looks at its timer at `first_tick` and after.
int64_t SimulateThread(const TimerPhase& phase, nanoseconds interval, nanoseconds tick,
                       nanoseconds first_tick, nanoseconds life) {
  int64_t total = 0;
  nanoseconds expiry = phase.first_expiry;
  for (nanoseconds now = first_tick; now < life; now += tick) {
    if (now < expiry) continue;
    const int64_t elapsed = 1 + ((now - expiry) / interval);
    expiry += elapsed * interval;
    total += total == 0 ? std::max<int64_t>(elapsed, phase.first_weight) : elapsed;
  }
  return total;
}

TEST_CASE("short threads get their share on average") {
  const nanoseconds tick = GENERATE(1ms, 4ms, 10ms);
  const nanoseconds interval = GENERATE(1ms, 3ms, 4ms, 10ms);
  const nanoseconds life = GENERATE(1ms, 3ms, 7ms, 30ms);
  constexpr int kSteps = 120;
  int64_t total = 0;
  for (int offset = 0; offset < kSteps; ++offset) {
    const TimerPhase phase = TimerPhase::For(interval * offset / kSteps, interval, tick);
    for (int first_tick = 0; first_tick < kSteps; ++first_tick) {
      total += SimulateThread(phase, interval, tick, tick * first_tick / kSteps + 2ns, life);
    }
  }
  const double share = 1.0 * total * interval / (life * kSteps * kSteps);
  CAPTURE(tick.count(), interval.count(), life.count());
  CHECK(share > 0.9);
  CHECK(share < 1.1);
}

}  // namespace
}  // namespace spanprof::agent
