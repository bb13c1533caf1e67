#include "tests/unit/cli/test_causes.h"

namespace spanprof {
namespace {

const std::string kLedgerLock = kHandler + "a.Ledger.post";

// Many threads, of whose ticks and lock waits one in `stride` is recorded, with that weight.
class ThinnedService : public TestService {
 public:
  ThinnedService(unsigned seed, uint64_t stride, bool samples_waits = true)
      : TestService(seed, samples_waits), stride_(stride), samples_waits_(samples_waits) {
    chunk.UseVirtualThreads();
  }

  // At any time of the first ten seconds, on a thread of its own.
  template <typename Work>
  void Serve(const Work& work) {
    ++thread_;
    const uint64_t start = now = 1 + (random() % (10'000 * kMs / 1000) * 1000);
    work();
    chunk.AddSpan(thread_, start, now, "GET /");
  }

  void Wait(uint64_t millis, const std::string& stack, const char* state = "STATE_SLEEPING") {
    const uint64_t end = now + (millis * kMs);
    for (uint64_t tick = (now + kTick - 1) / kTick * kTick; tick < end; tick += kTick) {
      if (samples_waits_ && random() % stride_ == 0)
        chunk.AddWallSamples(thread_, tick, tick, stride_, state, stack);
    }
    now = end;
  }

  void Queue(uint64_t millis) {
    for (uint64_t copies = random() % stride_ == 0 ? stride_ : 0; copies > 0; --copies)
      chunk.AddMonitorWait(thread_, now, now + (millis * kMs), kLedgerLock);
    Wait(millis, kLedgerLock, "STATE_BLOCKED");
  }

 private:
  uint64_t stride_;
  bool samples_waits_;
  uint64_t thread_ = 0;
};

std::vector<Difference> TimeOfAll(TestService& service) {
  service.Read();
  const auto breakdowns = BreakDownByTag(service.selection->spans(), *service.timeline,
                                         [](const Span&) { return LatencyClass::kBaseline; });
  const RequestGroup group{&breakdowns.begin()->second.normal, &service.selection->profile()};
  CallPaths paths;
  AddStacks({&group, 1}, paths);
  return WhereTimeGoes(group, paths);
}

TEST_CASE("thinned samples give the right cause and size, though most requests have none") {
  for (unsigned seed = 0; seed < 2; ++seed) {
    for (const uint64_t stride : {4, 64, 256}) {
      ThinnedService service(seed, stride);
      for (int i = 0; i < 10'000; ++i)
        service.Serve([&] { i % 10 == 0 ? service.Wait(80, kNap) : service.Wait(0, kNap); });
      CAPTURE(seed, stride);
      OnlyCause(ExplainPlay(service), TimeKind::kWait, "a.Pay.retry", 80);
    }
  }
}

TEST_CASE("causes share the delay also where slow requests have less of something else") {
  ThinnedService service(3, 1);
  for (int i = 0; i < 400; ++i) {
    service.Serve([&] {
      if (i % 10 != 0) return service.Wait(100, kHandler + "a.Cache.get");
      service.Wait(300, kNap);
      service.Queue(100);
    });
  }
  const Explanation found = ExplainPlay(service);
  REQUIRE(found.causes.size() == 2);
  CHECK(found.causes[0].share == Approx(0.75).margin(0.02));
  CHECK(found.causes[1].share == Approx(0.25).margin(0.02));
}

TEST_CASE("where all thinned samples agree, the durations give the size of a small excess") {
  ThinnedService service(7, 1024);
  for (int i = 0; i < 10'000; ++i)
    service.Serve([&] { service.Wait(i % 10 == 0 ? 650 : 500, kNap); });
  OnlyCause(ExplainPlay(service), TimeKind::kWait, "a.Pay.retry", 150);
}

TEST_CASE("normal requests that thinning skipped are not taken to do nothing") {
  ThinnedService service(9, 64);
  for (int i = 0; i < 130; ++i)
    service.Serve([&] { i < 100 ? void(service.now += 20 * kMs) : service.Wait(3000, kNap); });
  CHECK(IsAbout(OnlyCause(ExplainPlay(service), TimeKind::kWait, "a.Pay.retry", 2980).normal, 20));
}

TEST_CASE("a thinned lock wait counts once, with or without samples of it") {
  for (const bool samples_waits : {true, false}) {
    ThinnedService service(1, 16, samples_waits);
    for (int i = 0; i < 20'000; ++i) {
      service.Serve([&] {
        service.Queue(30);
        if (samples_waits) service.Wait(30, kNap);
      });
    }
    const std::vector<Difference> parts = TimeOfAll(service);
    CAPTURE(samples_waits, Summary(parts));
    REQUIRE(parts.size() == (samples_waits ? 2 : 1));
    const auto lock = std::ranges::find(parts, "a.Ledger.post", &Difference::frame);
    CHECK((lock != parts.end() && lock->kind == TimeKind::kLock));
    for (const Difference& part : parts) CHECK(IsAbout(part.change(), 30));
  }
}

TEST_CASE("a GC pause that thinned requests sleep through is not their time") {
  ThinnedService service(2, 512);
  // Some requests meet none, or all do.
  const uint64_t period = GENERATE(1000, 300) * kMs;
  for (uint64_t start = 1; start < 11'000 * kMs; start += period)
    service.chunk.AddGcPause(start, start + (period / 6));
  for (int i = 0; i < 10'000; ++i) service.Serve([&] { service.Wait(500, kNap); });
  const std::vector<Difference> parts = TimeOfAll(service);
  REQUIRE(Summary(parts) == "wait a.Pay.retry");
  CHECK(IsAbout(parts[0].change(), 500));
}

TEST_CASE("nor are the pauses that a slow thinned request sleeps through part of its delay") {
  ThinnedService service(8, 512);
  for (uint64_t start = 1; start < 13'000 * kMs; start += 300 * kMs)
    service.chunk.AddGcPause(start, start + (50 * kMs));
  for (int i = 0; i < 10'000; ++i)
    service.Serve([&] { service.Wait(i % 10 == 0 ? 2000 : 5, kNap); });
  OnlyCause(ExplainPlay(service), TimeKind::kWait, "a.Pay.retry", 1995);
}

TEST_CASE("a GC pause that holds thinned requests up is their cause") {
  ThinnedService service(3, 64);
  const auto pause_at = [](uint64_t time) {
    return time / (1000 * kMs) * (1000 * kMs) + (900 * kMs);
  };
  for (uint64_t second = 0; second < 11; ++second)
    service.chunk.AddGcPause(pause_at(second * 1000 * kMs), (second + 1) * 1000 * kMs);
  for (int i = 0; i < 20'000; ++i) {
    service.Serve([&] {
      const uint64_t pause = pause_at(service.now);
      service.Wait(8, kNap);
      if (service.now > pause) service.now = std::max(service.now, pause + (100 * kMs));
    });
  }
  const Explanation explanation = ExplainPlay(service);
  const TagFinding& tag = explanation.tags.at(0);
  OnlyCause(explanation, TimeKind::kGc, "[gc_pause]",
            static_cast<double>(tag.slow_mean - tag.normal_mean) / kMs);
}

TEST_CASE("diff does not take thinning for a change, and sees a change through it") {
  const auto play = [](ThinnedService& service, uint64_t queued) {
    for (int i = 0; i < 10'000; ++i) {
      service.Serve([&] {
        service.Wait(20, kNap);
        service.Wait(queued, kLedgerLock, "STATE_BLOCKED");
      });
    }
    service.Read();
  };
  ThinnedService whole(4, 2);
  play(whole, 10);
  for (unsigned seed = 0; seed < 3; ++seed) {
    ThinnedService same(seed, 128);
    play(same, 10);
    CHECK(Summary(DiffPlays(whole, same).causes).empty());
  }
  ThinnedService worse(5, 128);
  play(worse, 50);
  const TagChange change = DiffPlays(whole, worse);
  REQUIRE(Summary(change.causes) == "lock a.Ledger.post");
  CHECK(IsAbout(change.causes[0].change(), 40));
}

TEST_CASE("requests that thinning left without any sample are not said to be unexplained") {
  ThinnedService service(6, 2048);
  for (int i = 0; i < 20'000; ++i) service.Serve([&] { service.Wait(i < 10 ? 90 : 10, kNap); });
  CHECK(Summary(ExplainPlay(service).causes).empty());
}

}  // namespace
}  // namespace spanprof
