#include <cmath>
#include <functional>
#include <numeric>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "cli/analysis/span_summary.h"
#include "cli/timeline/span_timeline.h"
#include "cli/why/changes.h"
#include "cli/why/explain.h"
#include "tests/unit/cli/test_causes.h"

namespace spanprof {
namespace {

using enum TimeKind;

bool HasNote(const Explanation& explanation, std::string_view part) {
  return std::ranges::any_of(explanation.notes, [&](const std::string& note) {
    return note.find(part) != std::string::npos;
  });
}

TEST_CASE("a CPU burst is charged to the application's method, not the shared leaf") {
  TestService service(1);
  Play(service, 1000, 50, [&] {
    service.Compute(43, kHandler + "a.Index.rebuild a.Util.hash java.util.Arrays.fill memset");
  });
  const Cause cause = OnlyCause(ExplainPlay(service), kCpu, "a.Index.rebuild", 43);
  CHECK(cause.requests == 20);
  CHECK(IsAbout(cause.total_excess, 20 * 43));
  CHECK(cause.stack.names()[0] == "memset");
}

TEST_CASE("stacks that are cut at the root join the whole ones") {
  TestService service(2);
  Play(service, 1000, 50, [&] {
    service.Compute(20, kHandler + "a.Index.rebuild a.Index.sort");
    service.Compute(20, "[frozen_frames] a.Index.sort");
  });
  OnlyCause(ExplainPlay(service), kCpu, "a.Index.rebuild", 40);
}

TEST_CASE("small differences add up in their caller") {
  TestService service(3);
  const auto steps = [&](double millis) {
    for (int step = 0; step < 30; ++step)
      service.Compute(millis, kHandler + "a.Plan.run a.Plan.step" + std::to_string(step));
  };
  for (int i = 0; i < 1000; ++i) service.Request("GET /", [&] { steps(i % 30 == 0 ? 2.3 : 0.3); });
  OnlyCause(ExplainPlay(service), kCpu, "a.Plan.run", 60);
}

TEST_CASE("waits are told apart by their frames") {
  const std::string locks = " java.util.concurrent.locks.";
  const std::string park = locks + "LockSupport.park jdk.internal.misc.Unsafe.park";
  const std::string acquire = locks + "AbstractQueuedSynchronizer.acquire" + park;
  const std::vector<std::pair<TimeKind, std::string>> waits = {
      {kIo, " sun.nio.ch.NioSocketImpl.read sun.nio.ch.Poller.poll" + park},
      {kLock, locks + "ReentrantLock.lock" + acquire},
      {kWait, " java.util.concurrent.CountDownLatch.await" + acquire},
      {kWait, locks + "AbstractQueuedSynchronizer$ConditionObject.await" + park},
      {kIo, " org.postgresql.Driver.query java.net.SocketInputStream.socketRead0"}};
  for (const auto& [kind, frames] : waits) {
    TestService service(4);
    const std::string stack = absl::StrCat(kHandler, "a.Db.ask", frames);
    Play(service, 500, 40, [&] { service.Sleep(50, stack); });
    OnlyCause(ExplainPlay(service), kind, "a.Db.ask", 50);
  }
}

TEST_CASE("the excerpt of a stack says what a library waited for, and skips a framework") {
  TestService service(4);
  Play(service, 500, 40, [&] {
    service.Sleep(50, kHandler +
                          "org.springframework.Mvc.invoke java.lang.reflect.Method.invoke "
                          "a.Api.list a.Api$$Lambda.run a.Db.ask a.Db$$Lambda.get "
                          "org.hibernate.Session.open com.zaxxer.Pool.get com.zaxxer.Bag.borrow "
                          "java.util.Queue.poll java.util.Queue.await sun.misc.Unsafe.park");
  });
  const Cause cause = OnlyCause(ExplainPlay(service), kWait, "a.Db.ask", 50);
  std::vector<std::string> excerpt;
  for (const size_t index : cause.stack.Excerpt("a.Db.ask"))
    excerpt.push_back(cause.stack.names()[index]);
  CHECK(absl::StrJoin(excerpt, " ") ==
        "sun.misc.Unsafe.park java.util.Queue.poll com.zaxxer.Bag.borrow "
        "org.hibernate.Session.open a.Db.ask a.Api.list a.Web.handle");
}

TEST_CASE("a note stands for many tags with too few requests, but not for a few") {
  for (const size_t rare : {3, 4, 150}) {
    TestService service(4);
    Play(service, 500, 40, [&] { service.Sleep(50, kNap); });
    for (size_t id = 0; id < rare; ++id)
      service.Request(absl::StrCat("GET /", id), [&] { service.Compute(2, kUsualWork); });
    const Explanation explanation = ExplainPlay(service);
    CHECK(explanation.tags[0].verdict == Verdict::kExplained);
    CHECK(std::ranges::count(explanation.tags, false, &TagFinding::summed_up) ==
          (rare == 3 ? 4 : 1));
    CHECK(HasNote(explanation, absl::StrCat(rare, " tags have too few")) == (rare != 3));
  }
}

TEST_CASE("a lock is counted once, and names its holder") {
  TestService service(5);
  Play(service, 1000, 50, [&] {
    service.WaitForLock(33, kHandler + "a.Stock.take", 7, "a.Job.restock java.lang.Thread.sleep");
  });
  const Cause cause = OnlyCause(ExplainPlay(service), kLock, "a.Stock.take", 33);
  CHECK(cause.excess == 33 * kMs);
  CHECK(cause.holder_thread == "t7");
  CHECK(cause.holder_frame == "a.Job.restock");
}

TEST_CASE("a lock is named where it is taken, though its callers are too quick to be sampled") {
  TestService service(5);
  Play(service, 1000, 50, [&] {
    service.WaitForLock(33, kHandler + "a.Cart.total a.Stock.take", 7, "a.Job.restock");
  });
  OnlyCause(ExplainPlay(service), kLock, "a.Stock.take", 33);
}

TEST_CASE("a GC pause is not blamed on the code that it stopped") {
  for (const std::string& stopped : {kUsualWork, kNap}) {
    TestService service(6);
    Play(service, 1000, 50, [&] {
      service.PauseIn(0, 45);
      service.Sleep(45, stopped);
    });
    OnlyCause(ExplainPlay(service), kGc, "[gc_pause]", 45);
  }
}

TEST_CASE("a thread that the JVM is slow to release was still stopped by the pause") {
  // A frame with no class is native, as where the JVM calls a class loader.
  for (const char* between : {"", " JavaCalls::call_helper java.lang.ClassLoader.loadClass"}) {
    TestService service(19);
    Play(service, 1000, 50, [&] {
      service.PauseIn(0, 80);
      service.Sleep(95, kUsualWork + between + " java.util.HashMap.get");
    });
    const Cause cause = ExplainPlay(service).causes.at(0);
    CAPTURE(between);
    CHECK((cause.kind == kGc && cause.excess == 80 * kMs));
  }
}

TEST_CASE("a stop outside any pause is not blamed on the code that it stopped") {
  TestService service(19);
  Play(service, 1000, 50, [&] {
    service.PauseIn(60, 80);
    service.Spend(80, "STATE_STOPPED", kUsualWork);
  });
  const Explanation explanation = ExplainPlay(service);
  REQUIRE(explanation.causes.size() == 2);
  const Cause& stop = explanation.causes[0];
  CHECK((stop.kind == kGc && stop.frame == "[safepoint]" && IsAbout(stop.excess, 60)));
  CHECK(explanation.causes[1].frame == "[gc_pause]");
  CHECK(HasNote(explanation, "-Xlog:safepoint"));
}

TEST_CASE("a late sampler shows a frozen process, but only if no thread ran meanwhile") {
  TestService service(20);
  const auto delay = [&] { service.chunk.AddSamplerDelay(service.now, service.now + (80 * kMs)); };
  SECTION("frozen") {
    Play(service, 1000, 50, [&] {
      delay();
      service.now += 80 * kMs;
    });
    OnlyCause(ExplainPlay(service), kRunnable, "[process_frozen]", 80);
  }
  SECTION("frozen in a GC pause") {
    Play(service, 1000, 50, [&] {
      delay();
      service.PauseIn(0, 85);
      service.now += 85 * kMs;
    });
    OnlyCause(ExplainPlay(service), kGc, "[gc_pause]", 85);
  }
  SECTION("another thread ran") {
    Play(service, 1000, 50, [&] {
      delay();
      for (int tick = 0; tick < 8; ++tick, service.now += 10 * kMs)
        service.chunk.AddCpuSample(9, service.now, "a.Job.run");
    });
    OnlyCause(ExplainPlay(service), kUnexplained, "[unexplained]", 80);
  }
  SECTION("samples are too rare to tell") {
    service.chunk.AddSetting("interval", "50ms");
    Play(service, 1000, 50, [&] {
      delay();
      service.now += 80 * kMs;
    });
    for (const Cause& cause : ExplainPlay(service).causes) CHECK(cause.kind == kUnexplained);
  }
  SECTION("the request slept through it") {
    Play(service, 1000, 50, [&] {
      delay();
      service.Sleep(150, kNap);
    });
    OnlyCause(ExplainPlay(service), kWait, "a.Pay.retry", 150);
  }
}

TEST_CASE("a thread that sleeps through a GC pause is not delayed by it") {
  TestService service(7);
  Play(service, 1000, 50, [&] {
    service.PauseIn(5, 45);
    service.Sleep(70, kNap);
  });
  OnlyCause(ExplainPlay(service), kWait, "a.Pay.retry", 70);
}

TEST_CASE("two causes are ranked, whatever share of requests is slow") {
  for (const int every : {100, 10, 2}) {
    TestService service(8);
    Play(service, 2000, every, [&] {
      service.Spend(25, "STATE_WAITING_FOR_CPU", "[waiting_for_cpu]");
      service.Sleep(60, kNap);
    });
    const Explanation explanation = ExplainPlay(service);
    CHECK(explanation.tags[0].slow_count == 2000U / every);
    REQUIRE(explanation.causes.size() == 2);
    CHECK((explanation.causes[0].kind == kWait && IsAbout(explanation.causes[0].excess, 60)));
    CHECK((explanation.causes[1].kind == kRunnable && IsAbout(explanation.causes[1].excess, 25)));
  }
}

TEST_CASE("a smooth tail is explained, and one extreme request does not hide it") {
  TestService service(9);
  std::exponential_distribution<double> delay(0.1);
  service.Request("GET /", [&] { service.Sleep(3000, kNap); });
  Play(service, 2000, 1, [&] { service.Sleep(delay(service.random), kNap); });
  const Explanation explanation = ExplainPlay(service);
  const TagFinding& tag = explanation.tags[0];
  CHECK((tag.slow_count > 40 && tag.slow_count < 400));
  OnlyCause(explanation, kWait, "a.Pay.retry",
            static_cast<double>(tag.slow_mean - tag.normal_mean) / kMs);
}

TEST_CASE("a steady service has no cause") {
  for (unsigned seed = 0; seed < 6; ++seed) {
    TestService service(seed);
    std::uniform_real_distribution<double> even(10, 30);
    std::normal_distribution<double> bell(100, 5);
    Play(service, 1000, seed % 3 == 0 ? 50 : 1, [&] {
      service.Sleep(std::array{1.5, even(service.random), bell(service.random)}[seed % 3], kNap);
    });
    CAPTURE(seed);
    CHECK(ExplainPlay(service).causes.empty());
  }
}

TEST_CASE("the CPU sample that comes with being preempted is no cause") {
  TestService service(18);
  Play(service, 3000, 30, [&] {
    if (service.random() % 5 < 2)
      service.chunk.AddCpuSample(TestService::kWorker, service.now, kUsualWork);
    service.Spend(9, "STATE_WAITING_FOR_CPU", "[waiting_for_cpu]");
  });
  const Explanation explanation = ExplainPlay(service);
  REQUIRE(explanation.causes.at(0).kind == kRunnable);
  CHECK(std::ranges::count(explanation.causes, kCpu, &Cause::kind) == 0);
}

TEST_CASE("preemption is no CPU cause even if it has too few samples to be named itself") {
  TestService service(GENERATE(range(1U, 9U)));
  // Shows that this is a recording in which waits for a CPU are seen.
  service.chunk.AddSamplerDelay(1, 2);
  int hit = 0;
  Play(service, 3000, 150, [&] {
    const uint64_t time = service.now + kMs;
    if (++hit % 6 == 0) {
      service.chunk.AddWallSamples(TestService::kWorker, time, time, 1, "STATE_WAITING_FOR_CPU",
                                   "[waiting_for_cpu]");
    } else {
      service.chunk.AddCpuSample(TestService::kWorker, time, kUsualWork);
    }
    service.now += 9 * kMs;
  });
  const Explanation explanation = ExplainPlay(service);
  CHECK(explanation.tags.at(0).slow_count == 20);
  CAPTURE(Summary(explanation.causes));
  CHECK(explanation.causes.empty());
}

TEST_CASE("too few samples are said to be too few") {
  TestService service(10);
  Play(service, 300, 100, [&] { service.Sleep(9, kNap); });
  const Explanation explanation = ExplainPlay(service);
  CHECK(explanation.causes.empty());
  CHECK(explanation.tags[0].verdict == Verdict::kTooFewSamples);
}

TEST_CASE("without wall-clock samples, waiting is unexplained") {
  TestService service(11, false);
  Play(service, 1000, 50, [&] { service.Sleep(50, kNap); });
  const Explanation explanation = ExplainPlay(service);
  OnlyCause(explanation, kUnexplained, "[unexplained]", 50);
  CHECK(HasNote(explanation, "wall=10ms"));
}

TEST_CASE("a latency filter says which requests are slow") {
  TestService service(12);
  Play(service, 4000, 10, [&] { service.Sleep(3, kNap); });
  FilterOptions options;
  options.latency = "4ms";
  const Explanation explanation = ExplainPlay(service, options);
  CHECK(explanation.tags[0].slow_count == 400);
  CHECK(explanation.causes.at(0).frame == "a.Pay.retry");
}

TEST_CASE("tags that differ in an id are grouped by the pattern that is suggested") {
  TestService service(13);
  for (int id = 0; id < 500; ++id) {
    service.Request("GET /v2/orders/" + std::to_string(id),
                    [&] { service.Sleep(id % 25 == 0 ? 51 : 1, kNap); });
  }
  const Explanation apart = ExplainPlay(service);
  CHECK(apart.causes.empty());
  CHECK(HasNote(apart, "--group 'GET /v2/orders/*'"));
  FilterOptions options;
  options.groups = {" GET /v2/orders/* "};
  const Cause cause = OnlyCause(ExplainPlay(service, options), kWait, "a.Pay.retry", 50);
  CHECK(service.selection->tags().Name(cause.tag) == "GET /v2/orders/*");
}

TEST_CASE("a span's pieces cover it exactly, whatever overlaps") {
  TestService service(14);
  const auto some = [&] { return static_cast<double>(service.random() % 40'000) / 1000; };
  Play(service, 200, 1, [&] {
    service.PauseIn(some(), 40);
    for (int overrun = 0; overrun < 5; ++overrun)
      service.chunk.AddCpuSample(TestService::kWorker, service.now, kUsualWork);
    service.Request("inner", [&] {
      service.Sleep(some(), kNap);
      service.Request("innermost", [&] { service.WaitForLock(some(), kHandler, 2, kNap); });
    });
  });
  FilterOptions options;
  options.tags = {"GET /"};
  service.Read(options);
  std::vector<Span> spans = FindSlowest(service.selection->spans(), 1000);
  REQUIRE(spans.size() == 200);
  for (const SpanTimeline& parts :
       BuildSpanTimelines(spans, service.selection->every_span(), *service.timeline)) {
    int64_t now = parts.span.start;
    for (const Slice& piece : parts.pieces) {
      REQUIRE((piece.start == now && piece.weight > 0 && piece.end == now + piece.weight));
      now = piece.end;
    }
    REQUIRE(now == parts.span.end);
    REQUIRE(std::reduce(parts.kinds.begin(), parts.kinds.end()) == parts.span.duration());
    REQUIRE(parts.nested.size() == 2);
    REQUIRE(parts.nested[1].depth == 2);
  }
}

TEST_CASE("diff compares time per request, however many requests there are") {
  TestService before(15);
  Play(before, 6000, 50, [&] { before.Sleep(50, kNap); });
  TestService after(16);
  Play(after, 1000, 10, [&] { after.Sleep(50, kNap); });
  TestService again(17);
  Play(again, 1000, 50, [&] { again.Sleep(50, kNap); });
  for (TestService* service : {&before, &after, &again}) service->Read();
  const TagChange worse = DiffPlays(before, after);
  CHECK(IsAbout(worse.change(), 4));
  REQUIRE(worse.causes.size() == 1);
  CHECK(worse.causes[0].frame == "a.Pay.retry");
  CHECK(IsAbout(worse.causes[0].change(), 4));
  CHECK(IsAbout(DiffPlays(after, before).causes.at(0).change(), -4));
  CHECK(DiffPlays(before, again).causes.empty());
}

}  // namespace
}  // namespace spanprof
