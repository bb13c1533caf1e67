#include "agent/signal/open_spans.h"

#include <set>

#include "agent/waits/polling_budget.h"
#include "tests/unit/catch.h"

namespace spanprof {
namespace {

struct OpenSpansFixture {
  OpenSpansFixture() { carrier.java_id = 1; }

  std::optional<size_t> Close(int64_t java_id) {
    return spans.Close(carrier, java_id, 1, [] { return uint64_t{99}; });
  }

  Losses losses;
  OpenSpans spans{losses};
  ThreadRecord carrier{};
};

TEST_CASE_METHOD(OpenSpansFixture, "a virtual thread keeps its slot through nested spans") {
  const std::optional<size_t> slot = spans.Open(carrier, 7, 10);
  REQUIRE(slot);
  CHECK_FALSE(spans.Open(carrier, 7, 20));
  CHECK(spans.Find(7)->last_boundary == 20);
  CHECK_FALSE(Close(7));
  CHECK(spans.Find(7)->last_boundary == 99);
  CHECK(spans.IsWatched(carrier, 7));
  CHECK(Close(7) == slot);
  CHECK_FALSE(spans.IsWatched(carrier, 7));
  CHECK(carrier.watch.virtual_requests == 1);
}

TEST_CASE_METHOD(OpenSpansFixture, "virtual threads beyond the polled ones are watched too") {
  constexpr int64_t kEnd = 5000;
  std::set<size_t> slots;
  for (int64_t id = 2; id < kEnd; ++id) {
    if (const auto slot = spans.Open(carrier, id, 10)) slots.insert(*slot);
  }
  CHECK(slots.size() == OpenSpans::kPolledSlots);
  for (int64_t id = 2; id < kEnd; ++id) {
    REQUIRE(spans.has_overflow());
    REQUIRE(spans.IsWatched(carrier, id));
    if (const auto slot = Close(id)) slots.erase(*slot);
  }
  CHECK(slots.empty());
  CHECK_FALSE(spans.has_overflow());
  CHECK_FALSE(spans.watches_all_virtual());
}

TEST_CASE_METHOD(OpenSpansFixture, "waiting for a monitor does not put a thread into a span") {
  REQUIRE(spans.Claim(7) != nullptr);
  CHECK_FALSE(spans.IsWatched(carrier, 7));
  CHECK(spans.Watched(7) == nullptr);
}

TEST_CASE("polling is too dear only while long waits go on") {
  const auto ticks_until_exceeded = [](PollingBudget& budget, int waiting, int requests) {
    int ticks = 1;
    while (ticks < 1000 && !budget.IsExceeded(waiting, requests)) ++ticks;
    return ticks;
  };
  PollingBudget budget;
  CHECK(ticks_until_exceeded(budget, 8, 0) == 1000);
  CHECK(ticks_until_exceeded(budget, 300, 100) == 1000);
  CHECK(ticks_until_exceeded(budget, 108, 0) == 10);
  CHECK(budget.IsExceeded(9, 0));
  CHECK_FALSE(budget.IsExceeded(0, 0));
}

}  // namespace
}  // namespace spanprof
