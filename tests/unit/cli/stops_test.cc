#include "tests/unit/cli/test_causes.h"

namespace spanprof {
namespace {

double ExcessOf(const Explanation& explanation, TimeKind kind) {
  double excess = 0;
  for (const Cause& cause : explanation.causes)
    excess += cause.kind == kind ? static_cast<double>(cause.excess) : 0;
  return excess;
}

TEST_CASE("a GC pause counts from the end of the wait that it met") {
  TestService service(1);
  const std::string park = kHandler + "a.Pay.retry jdk.internal.misc.Unsafe.park";
  double paused = 0;
  SECTION("the thread wakes in the pause") {
    // Older recordings do not tell the stop from the wait, but by the new batch.
    const std::string state = GENERATE("STATE_STOPPED", "STATE_SLEEPING");
    paused = 40;
    Play(service, 2000, 20, [&, state] {
      service.PauseIn(20, 140);
      service.Sleep(100, park);
      service.Spend(40, state, park);
    });
  }
  SECTION("the sleep ends just after the pause") {
    Play(service, 2000, 20, [&] {
      service.PauseIn(20, 99);
      service.Sleep(100, kNap);
    });
  }
  SECTION("the thread waits for another, which the pause holds up") {
    paused = 79;
    Play(service, 2000, 20, [&] {
      service.PauseIn(99, 178);
      service.Sleep(179, park);
    });
  }
  const Explanation explanation = ExplainPlay(service);
  CAPTURE(ExcessOf(explanation, TimeKind::kWait), ExcessOf(explanation, TimeKind::kGc));
  CHECK(IsAbout(ExcessOf(explanation, TimeKind::kWait), 100));
  CHECK(IsAbout(ExcessOf(explanation, TimeKind::kGc), paused));
}

TEST_CASE("a late sampler is no frozen process if requests ended meanwhile") {
  TestService service(2);
  Play(service, 1000, 50, [&] {
    const uint64_t start = service.now;
    service.Sleep(100, kNap);
    service.chunk.AddSamplerDelay(start + (20 * kMs), service.now);
    for (uint64_t time = start; time < service.now; time += 5 * kMs)
      service.chunk.AddSpan(9, time, time + 1000, "ping");
  });
  OnlyCause(ExplainPlay(service), TimeKind::kWait, "a.Pay.retry", 100);
}

TEST_CASE("a page fault is a wait for a file") {
  TestService service(3);
  Play(service, 1000, 50,
       [&] { service.Spend(40, "STATE_PAGE_FAULT", kHandler + "a.Index.scan"); });
  OnlyCause(ExplainPlay(service), TimeKind::kIo, "a.Index.scan", 40);
}

}  // namespace
}  // namespace spanprof
