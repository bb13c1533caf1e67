#include <array>
#include <bit>
#include <random>
#include <vector>

#include "agent/signal/fingerprint.h"
#include "agent/waits/report_budget.h"
#include "agent/wall/calm_watch.h"
#include "agent/wall/event_budget.h"
#include "agent/wall/sampling_budget.h"
#include "tests/unit/catch.h"

namespace spanprof::agent {
namespace {

using namespace std::chrono_literals;

// Threads of one age class, which a made-up sampler looks at.
struct Crowd {
  uint8_t age_class;
  uint64_t threads;
  std::chrono::nanoseconds cost;
  uint64_t looks = 0;
  uint64_t weight = 0;
};

// Gives the time spent for each tick.
std::chrono::nanoseconds RunTicks(SamplingBudget& budget, std::vector<Crowd>& crowds, int ticks) {
  std::chrono::nanoseconds spent{};
  std::chrono::nanoseconds total{};
  for (int tick = 0; tick < ticks; ++tick) {
    budget.BeginTick(0, false, std::exchange(spent, {}));
    for (const Crowd& crowd : crowds) {
      for (uint64_t i = 0; i < crowd.threads; ++i) budget.Count(crowd.age_class, 1);
    }
    budget.Plan();
    for (Crowd& crowd : crowds) {
      for (uint64_t i = 0; i < crowd.threads; ++i) {
        const uint32_t stride = budget.StrideIfDue(crowd.age_class, 1, Fingerprint(i, 0));
        if (stride == 0) continue;
        budget.Charge(crowd.age_class, crowd.cost);
        spent += crowd.cost;
        ++crowd.looks;
        crowd.weight += budget.WeightOf(stride, true);
      }
    }
    total += spent;
  }
  return total / ticks;
}

TEST_CASE("a few waiting threads are looked at in every tick") {
  SamplingBudget budget(10ms);
  std::vector<Crowd> crowds = {{0, 8, 25us}, {5, 30, 2us}};
  RunTicks(budget, crowds, 500);
  CHECK(crowds[0].looks == 8 * 500);
  CHECK(crowds[1].weight == 30 * 500);
}

TEST_CASE("a crowd is thinned to the allowance, and its total stays right") {
  const uint64_t threads = GENERATE(100, 5000);
  const std::chrono::nanoseconds cost = GENERATE(5us, 20us, 100us);
  constexpr int kTicks = 2000;
  SamplingBudget budget(10ms);
  std::vector<Crowd> crowds = {{1, threads, cost}, {6, 3, 2us}};
  CHECK(RunTicks(budget, crowds, kTicks) < budget.allowance() * 11 / 10);
  CHECK(crowds[0].weight == Approx(threads * kTicks).epsilon(0.05));
  CHECK(crowds[1].looks == 3 * kTicks);
}

TEST_CASE("a huge crowd's few samples add up, and fall evenly on its threads") {
  constexpr uint64_t kThreads = 30'000;
  constexpr uint64_t kTicks = 200;
  std::array<uint64_t, 2> weight_by_parity{};
  for (uint64_t seed = 0; seed < 8; ++seed) {
    SamplingBudget budget(10ms);
    uint64_t weight = 0;
    for (uint64_t age = 0; age < kTicks; ++age) {
      const uint8_t age_class = SamplingBudget::ClassOf(age);
      budget.BeginTick(0, false, 100us);
      for (uint64_t i = 0; i < kThreads; ++i) budget.Count(age_class, 1);
      budget.Plan();
      for (uint64_t i = 0; i < kThreads; ++i) {
        const uint32_t stride = budget.StrideIfDue(age_class, 1, Fingerprint(i, seed));
        weight += stride;
        weight_by_parity[i % 2] += stride;
      }
    }
    CHECK(weight == Approx(kThreads * kTicks).epsilon(0.01));
  }
  CHECK(weight_by_parity[0] == Approx(weight_by_parity[1]).epsilon(0.1));
}

TEST_CASE("long waits that begin together keep their samples, though each one's first is costly") {
  constexpr uint64_t kThreads = 24;
  constexpr uint64_t kIntervalsOfWait = 8;
  SamplingBudget budget(10ms);
  std::chrono::nanoseconds spent{};
  uint64_t looks = 0;
  for (uint64_t round = 0; round < 50; ++round) {
    std::vector<bool> seen(kThreads);
    for (uint64_t age = 0; age < 2 * kIntervalsOfWait; ++age) {
      const uint8_t age_class = SamplingBudget::ClassOf(age);
      const uint64_t waiting = age < kIntervalsOfWait ? kThreads : 0;
      budget.BeginTick(0, false, std::exchange(spent, 40us));
      for (uint64_t i = 0; i < waiting; ++i) budget.Count(age_class, 1);
      budget.Plan();
      for (uint64_t i = 0; i < waiting; ++i) {
        if (budget.StrideIfDue(age_class, 1, Fingerprint(i, round)) == 0) continue;
        const std::chrono::nanoseconds cost = seen[i] ? 4us : 80us;
        seen[i] = true;
        budget.Charge(age_class, cost);
        spent += cost;
        ++looks;
      }
    }
  }
  CHECK(looks == 50 * kThreads * kIntervalsOfWait);
}

TEST_CASE("disturbed ticks count only for a wait that was seen before them") {
  SamplingBudget budget(10ms);
  for (int tick = 0; tick < 10; ++tick) budget.BeginTick(0, false, {});
  budget.BeginTick(1, false, {});
  budget.BeginTick(50, true, {});
  CHECK(budget.WeightOf(1, true) == 51);
  CHECK(budget.WeightOf(1, false) == 1);
  CHECK(budget.WeightOf(8, true) == 59);
  CHECK(budget.WeightOf(8, false) == 9);
  for (int tick = 0; tick < 52; ++tick) budget.BeginTick(0, false, {});
  CHECK(budget.WeightOf(64, false) == 64 + 51);
}

TEST_CASE("ticks that were missed at the start count once, however long the stride") {
  const uint32_t stride = GENERATE(4, 4096);
  SamplingBudget budget(10ms);
  uint64_t weight = 0;
  for (int tick = 0; tick < 800; ++tick) {
    budget.BeginTick(tick == 5 ? 40 : 0, false, {});
    weight += budget.WeightOf(stride, false);
  }
  CHECK(weight == 840 * stride);
}

TEST_CASE("calm takes a busy process whose requests go on with no long wait") {
  CalmWatch watch;
  const auto is_calm_after = [&](int ticks, double cores, bool has_span, bool has_long_wait) {
    while (ticks-- > 0) watch.Tick(cores, has_span, has_long_wait);
    return watch.is_calm();
  };
  CHECK(!is_calm_after(100, 0.1, true, false));
  CHECK(!is_calm_after(31, 1, true, false));
  CHECK(is_calm_after(1, 1, true, false));
  CHECK(!is_calm_after(1, 1, true, true));
  CHECK(is_calm_after(32, 1, true, false));
  CHECK(is_calm_after(15, 1, false, false));
  CHECK(!is_calm_after(1, 1, false, false));
}

TEST_CASE("threads record their own waits within a budget, and the total stays right") {
  constexpr uint64_t kSecond = 1'000'000'000;
  constexpr uint64_t kCost = 10'000;
  constexpr uint64_t kSeconds = 30;
  const uint64_t waits_in_second = GENERATE(100, 50'000);
  std::mt19937_64 random(1);
  ReportBudget budget;
  budget.Reset(0, kSecond);
  uint64_t waited = 0;
  uint64_t recorded = 0;
  uint64_t events = 0;
  for (uint64_t now = 0; now < kSeconds * kSecond; now += kSecond / waits_in_second) {
    const uint64_t duration = 10'000'000 + (random() % 40'000'000);
    waited += duration;
    if (const uint64_t weight = budget.Admit(now, duration)) {
      budget.Charge(kCost, duration);
      recorded += weight * duration;
      ++events;
    }
  }
  CHECK(events * kCost < kSeconds * kSecond / 150);
  CHECK(recorded == Approx(waited).epsilon(waits_in_second == 100 ? 0 : 0.05));
  CHECK(budget.Admit(kSeconds * kSecond, kSecond) == 1);
}

TEST_CASE("a burst of costly waits adds up, also where two kinds of them alternate") {
  constexpr uint64_t kSecond = 1'000'000'000;
  const uint64_t cost = GENERATE(20'000, 400'000);
  const uint64_t waits = GENERATE(3000, 100'000);
  for (uint64_t origin = 0; origin < 50; ++origin) {
    ReportBudget budget;
    budget.Reset(origin, kSecond);
    std::array<uint64_t, 2> recorded{};
    uint64_t events = 0;
    for (uint64_t wait = 0; wait < waits; ++wait) {
      if (const uint64_t weight = budget.Admit(origin + wait, 2 * kSecond)) {
        budget.Charge(cost, 2 * kSecond);
        recorded[wait % 2] += weight;
        ++events;
      }
    }
    CHECK(recorded[0] + recorded[1] == Approx(waits).epsilon(0.05));
    CHECK(recorded[0] == Approx(waits / 2).epsilon(0.5));
    CHECK(events < 700);
  }
}

TEST_CASE("the JVM's events rest for a while once they have cost too much") {
  EventBudget budget(2us);
  std::chrono::nanoseconds now{1s};
  uint32_t events = UINT32_MAX - 1000;
  budget.Allows(now, events, 24h);
  const auto ticks_allowed = [&](uint32_t events_in_tick) {
    int allowed = 0;
    for (int tick = 0; tick < 900; ++tick)
      allowed += budget.Allows(now += 10ms, events += events_in_tick, 150us) ? 1 : 0;
    return allowed;
  };
  CHECK(ticks_allowed(70) == 900);
  CHECK(ticks_allowed(2000) == 5);
  CHECK(ticks_allowed(0) == 795);
}

}  // namespace
}  // namespace spanprof::agent
