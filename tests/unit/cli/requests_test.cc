// Which spans are judged as requests, which of those are slow, and what a usual one does.
#include "cli/analysis/latency_stats.h"
#include "cli/why/explain.h"
#include "tests/unit/cli/test_scene.h"

namespace spanprof {
namespace {

const std::string kShop = "java.lang.Thread.run a.Shop.handle ";
const std::string kPricing = kShop + "a.Shop.askPricing java.lang.Thread.sleep";
const std::string kStock = kShop + "a.Shop.askStock sun.nio.ch.Net.poll";

void CheckPart(const UsualPart& part, TimeKind kind, const std::string& frame, double millis,
               double share) {
  CHECK(KindName(part.kind) == KindName(kind));
  CHECK(part.frame == frame);
  CHECK_THAT(Millis(part.time), Within(millis, 0.1));
  CHECK_THAT(part.share, Within(share, 0.1));
}

TEST_CASE("where all requests are slow, the answer is where a usual one's time goes") {
  for (const int count : {3, 100}) {
    TestService service(1);
    for (int i = 0; i < count; ++i) {
      service.Request("price", [&] {
        service.Sleep(300, kPricing);
        service.Sleep(100, kStock);
      });
    }
    service.Read();
    const Explanation explanation = Explain(*service.selection, *service.timeline);
    const TagFinding& tag = explanation.tags.at(0);
    CHECK((explanation.causes.empty() && tag.UsualMatters()));
    REQUIRE(tag.usual.size() == 2);
    CheckPart(tag.usual[0], TimeKind::kWait, "a.Shop.askPricing", 300, 0.75);
    CheckPart(tag.usual[1], TimeKind::kIo, "a.Shop.askStock", 100, 0.25);
  }
}

TEST_CASE("a usual request's time leaves the slow ones out") {
  TestScene scene(60'000);
  for (int i = 0; i < 100; ++i)
    scene.Request(1, "price", i * 600, i % 10 == 0 ? 500 : 30, i % 10 == 0 ? kStock : kPricing);
  scene.Explain();
  REQUIRE(scene.Finding("price").usual.size() == 1);
  CheckPart(scene.Finding("price").usual[0], TimeKind::kWait, "a.Shop.askPricing", 30, 1);
}

TEST_CASE("a usual request's time is right from thinned samples") {
  constexpr uint64_t kWeight = 200;
  TestScene scene(100'000);
  for (uint64_t thread = 1; thread <= 20'000; ++thread) {
    const double start = static_cast<double>(thread) * 4;
    scene.Request(thread, "price", start, 100);
    if (scene.random() % (kWeight / 10) != 0) continue;
    const uint64_t time = TestScene::At(start + 50);
    scene.chunk().AddWallSamples(thread, time, time, kWeight, "STATE_SLEEPING",
                                 scene.random() % 4 == 0 ? kStock : kPricing);
  }
  scene.chunk().AddThinning("wall", 200'000, 1000);
  scene.Explain();
  const TagFinding tag = scene.Finding("price");
  REQUIRE(tag.usual.size() == 2);
  CheckPart(tag.usual[0], TimeKind::kWait, "a.Shop.askPricing", 75, 0.75);
  CHECK_THAT(Millis(tag.usual[0].time + tag.usual[1].time), Within(100, 0.05));
}

TEST_CASE("the 99th percentile is that of `spans`") {
  TestScene scene(1000);
  std::lognormal_distribution<double> length(0, 0.3);
  for (const int count : {1, 2, 99, 100, 101, 3000}) {
    for (int i = 0; i < count; ++i)
      scene.Request((count * 10'000) + i, std::to_string(count), 0, length(scene.random));
  }
  scene.Explain();
  for (const LatencyStats& stats : MeasureLatencies(scene.selection->spans(), std::array{99.0}))
    CHECK(scene.Finding(scene.TagName(stats.tag)).p99 == stats.percentiles[0]);
}

TEST_CASE("a span that ended on another thread is counted, and joined to no samples") {
  TestScene scene(60'000);
  scene.Wait(1, 0, 60'000, "a.Replies.run a.Replies.unrelatedChore");
  scene.Wait(0, 0, 60'000, "a.Replies.run a.Replies.unrelatedChore");
  for (int i = 0; i < 600; ++i) scene.Request(0, "fetch", i * 100, i % 20 == 0 ? 60 : 1);
  SECTION("all of a tag") {
    CHECK(scene.Explain().causes.empty());
    const TagFinding tag = scene.Finding("fetch");
    CHECK((tag.verdict == Verdict::kNotJoinable && tag.count == 600 && tag.slow_count == 30));
    CHECK((Millis(tag.slow_mean) == 60 && Millis(tag.normal_mean) == 1 && tag.usual.empty()));
    CHECK(Contains(tag.note, "ended on another thread"));
  }
  SECTION("half of it") {
    for (int i = 0; i < 600; ++i)
      scene.Request(2, "fetch", (i * 100) + (i % 10), i % 20 == 0 ? 60 : 1,
                    i % 20 == 0 ? kStock : kPricing);
    const std::vector<Cause> causes = scene.Explain().causes;
    REQUIRE(causes.size() == 1);
    CHECK(causes[0].frame == "a.Shop.askStock");
    CHECK_THAT(causes[0].share, Within(0.5, 0.1));
    CHECK(Contains(scene.Finding("fetch").note, "600 of its spans ended on another thread"));
  }
}

// Each request holds two queries, and the slow ones a slow query.
void PlayNested(TestScene& scene, uint64_t thread, int count) {
  for (int i = 0; i < count; ++i) {
    const double slow = i % 20 == 0 ? 60 : 0;
    scene.Request(thread, "query", i * 100, 1, i % 5 == 1 ? kPricing : "");
    scene.Request(thread, "query", (i * 100) + 3, 1 + slow, kStock);
    scene.Request(thread, "GET /", i * 100, 5 + slow);
  }
}

TEST_CASE("only outermost spans are judged, unless --tag asks otherwise") {
  TestScene scene(60'000);
  PlayNested(scene, 1, 600);
  uint64_t outermost_queries = 0;
  SECTION("all queries are in requests") {}
  SECTION("a few were cut off from theirs") { scene.Serve(2, "query", 0, 200, 1, ""); }
  SECTION("many run by themselves") {
    scene.Serve(2, "query", 0, 3000, 1, "");
    outermost_queries = 300;
  }
  SECTION("one span lies around the whole job") { scene.Request(1, "job", 0, 60'000); }
  const Explanation explanation = scene.Explain();
  REQUIRE(explanation.causes.size() == 1);
  CHECK(scene.TagName(explanation.causes[0].tag) == "GET /");
  CHECK(scene.Finding("GET /").count == 600);
  CHECK(scene.Finding("query").count == outermost_queries);
  CHECK(Contains(explanation.notes.at(0), "'query'"));
  CHECK(scene.Explain({.tags = {"query"}}).causes.at(0).frame == "a.Shop.askStock");
  CHECK(scene.Finding("query").count >= 1200);
}

TEST_CASE("a span's parts are found in other files, and at any depth") {
  TestScene scene(1);
  uint64_t alone = 0;
  uint64_t requests = 0;
  std::array<double, 6> starts{};
  for (int step = 1; step <= 3000; ++step) {
    if (scene.random() % 40 == 0) scene.NextFile(step, step + 1);
    const uint64_t thread = 1 + (scene.random() % 5);
    double& start = starts[thread];
    if (scene.random() % 3 != 0) {
      scene.Request(thread, "part", step + 0.2, 0.1);
      scene.Request(thread, "part", step, 0.5);
      alone += start == 0 ? 1 : 0;
    } else if (start == 0) {
      start = step;
    } else {
      scene.Request(thread, "request", start, step - start);
      start = 0;
      ++requests;
    }
  }
  for (uint64_t thread = 1; thread <= 5; ++thread) {
    if (starts[thread] == 0) continue;
    scene.Request(thread, "request", starts[thread], 3001 - starts[thread]);
    ++requests;
  }
  scene.Explain();
  CHECK(scene.Finding("request").count == requests);
  CHECK(scene.Finding("part").count == alone);
}

TEST_CASE("concurrent requests on one thread are no parts of each other") {
  TestScene scene(10'000);
  for (int i = 0; i < 1000; ++i) scene.Request(1, "GET /", i * 7, i % 10 == 0 ? 50 : 3);
  scene.Explain();
  CHECK(scene.Finding("GET /").count == 1000);
}

TEST_CASE("a traced request's operations and spans are its parts, but not a job that outlasts it") {
  TestScene scene(10'000);
  for (uint64_t i = 0; i < 20; ++i) {
    const auto add = [&](const TestOperation& operation, uint64_t thread, int from, int to) {
      const double start = static_cast<double>(i) * 100;
      const std::array times = {TestScene::At(start + from), TestScene::At(start + to)};
      scene.chunk().AddActivation(operation, thread, times[0], times[1]);
      scene.chunk().AddOperation(operation, thread, times[0], times[1]);
    };
    add({"GET /", (3 * i) + 1}, 1, 0, 10);
    add({"query", (3 * i) + 2, (3 * i) + 1}, 2, 2, 8);
    add({"mail", (3 * i) + 3, (3 * i) + 1}, 3, 9, 50);
    scene.Request(2, "parse", static_cast<double>(i * 100) + 3, 1);
  }
  CHECK(scene.Explain().tags.size() == 2);
  CHECK((scene.Finding("GET /").count == 20 && scene.Finding("mail").count == 20));
}

TEST_CASE("a delay of a few milliseconds is slow for a quick request") {
  TestService service(1);
  for (int i = 0; i < 10'000; ++i) {
    service.Request("GET /", [&] {
      service.Compute(0.1, kShop + "a.Shop.render");
      if (i % 40 == 0) service.Sleep(3, kStock);
    });
  }
  service.Read();
  const Explanation explanation = Explain(*service.selection, *service.timeline);
  CHECK(explanation.tags.at(0).slow_count == 250);
  CHECK(explanation.causes.at(0).frame == "a.Shop.askStock");
}

TEST_CASE("a common short delay is a cause beside a rare long one") {
  TestService service(1);
  for (int i = 0; i < 4000; ++i) {
    service.Request("GET /", [&] {
      service.Compute(1, kShop + "a.Shop.render");
      if (i % 100 == 1) service.Sleep(400, kPricing);
      if (i % 10 == 0) service.Sleep(10, kStock);
    });
  }
  service.Read();
  const std::vector<Cause> causes = Explain(*service.selection, *service.timeline).causes;
  REQUIRE(causes.size() == 2);
  CHECK((causes[0].frame == "a.Shop.askPricing" && causes[1].frame == "a.Shop.askStock"));
  CHECK_THAT(Millis(causes[1].total_excess), Within(400 * 10, 0.1));
}

}  // namespace
}  // namespace spanprof
