// Spans that hand work on, and those that mark a request which the agent found too.
#include <random>

#include "cli/analysis/trace_query.h"
#include "cli/analysis/trace_requests.h"
#include "tests/unit/cli/test_causes.h"
#include "tests/unit/cli/test_server.h"

namespace spanprof {
namespace {

// Request N of 20 arrives at N * 1000, is taken up 100 ms later, and served for 50 ms.
void ServeTwenty(TestServer& server, const std::function<void(double start, uint64_t id)>& within) {
  for (int i = 1; i <= 20; ++i)
    within((i * 1000) + 100, server.Served("GET /a", 1, i * 1000, 100, 50));
}

TEST_CASE("a span that hands work on counts once, among the others of its tag") {
  TestServer server;
  for (int i = 0; i < 20; ++i) server.Request(1, "job", i * 100, 10);
  server.Marked("job", 5095, 5196, {{1, 5095, 5196, 0, kInFuture}, {2, 5155, 5195, 60, kInTask}});
  // With no thread, it ended elsewhere.
  server.Request(GENERATE(0, 1), "job", 5095, 100);
  CHECK(server.Spans() == "job: 21 x 10, ");
  CHECK(server.Pieces() == "queue 60, wait t2 40, ");
  CHECK(server.Finding("job").unjoined_count == 0);
}

TEST_CASE("a span that the application skipped is no request, but its tasks are its parent's") {
  TestServer server;
  const uint64_t outer = server.Found("GET /a", 95, 195, {{1, 95, 195, 0, kInFuture}});
  server.Marked("skipped", 95.5, 195, {{1, 95.5, 195}, {2, 155, 195, 60, kInTask}}, outer);
  server.Marked("skipped", 1000, 2000, {{1, 1000, 2000}, {2, 1000, 1500}});
  CHECK(server.Spans() == "GET /a: 1 x 100, ");
  CHECK(server.Pieces() == "queue 60, wait t2 40, ");
}

TEST_CASE("a span that was open around another is its parent only if they nest") {
  TestServer server;
  const auto mark = [&](const std::string& tag, double start, double end, uint64_t thread,
                        uint64_t parent) {
    server.Request(thread, tag, start, end - start);
    return server.Marked(tag, start, end, {{1, start, start + 1}}, parent);
  };
  SECTION("a part") {
    for (int i = 0; i < 20; ++i)
      mark("part", (i * 100) + 10, (i * 100) + 20, 1, mark("job", i * 100, (i * 100) + 50, 1, 0));
    CHECK(server.Judged() == "job: 20, ");
  }
  SECTION("requests that an event loop hands on") {
    for (int i = 0; i < 20; ++i)
      mark("job", (i * 100) + 10, (i * 100) + (i % 2 == 0 ? 20 : 70), 0,
           mark("job", i * 100, (i * 100) + 50, 0, 0));
    CHECK(server.Judged() == "job: 40, ");
  }
}

TEST_CASE("the application's mark of a found request wins, and gains the time before it") {
  TestServer server;
  const bool hands_on = GENERATE(false, true);
  // The response may be complete before the mark ends.
  const double length = GENERATE(40, 60);
  ServeTwenty(server, [&](double start, uint64_t id) {
    server.Request(1, "db.query", start + 10, 30);
    server.Request(1, "checkout", start + 5, length);
    if (hands_on)
      server.Marked("checkout", start + 5, start + 5 + length, {{1, start + 5, start + 5 + length}},
                    id);
  });
  server.Served("GET /health", 1, 50'000, 0, 1);
  const std::string checkout = absl::StrCat("checkout: 20 x ", 105 + length, ", ");
  CHECK(server.Spans() == "GET /health: 1 x 1, " + checkout + "db.query: 20 x 30, ");
  CHECK(server.Spans({"checkout"}) == checkout);
  CHECK(server.Spans({"GET /a"}) == "none");
  CHECK(server.Judged() == "GET /health: 1, checkout: 20, ");
  CHECK(server.Pieces() == absl::StrCat("queue 100, unexplained t1 ", 5 + length, ", "));
}

TEST_CASE("a short mark wins if it leaves the server only a moment") {
  TestServer server;
  for (int i = 0; i < 20; ++i) {
    server.Served("GET /a", 1, i * 100, 20, 2);
    server.Request(1, "ping", (i * 100) + 21, 0.25);
  }
  CHECK(server.Spans() == "ping: 20 x 21.25, ");
}

TEST_CASE("other marks are parts of the found request") {
  TestServer server;
  SECTION("one covers little of it") {
    ServeTwenty(server,
                [&](double start, uint64_t) { server.Request(1, "db.query", start + 10, 10); });
  }
  SECTION("there are several") {
    ServeTwenty(server, [&](double start, uint64_t) {
      server.Request(1, "db.query", start + 1, 40);
      server.Request(1, "db.query", start + 42, 5);
    });
  }
  SECTION("it is a method that trace= names") {
    server.chunk().layout.inline_strings = false;
    server.chunk().Add(events::Rewriting{.subject = "trace=a.Web.*",
                                         .class_name = "a.Web",
                                         .outcome = events::Rewriting::kRewritten});
    ServeTwenty(server,
                [&](double start, uint64_t) { server.Request(1, "a.Web.handle", start + 1, 48); });
  }
  SECTION("few of the route's requests have it") {
    ServeTwenty(server, [&](double start, uint64_t id) {
      if (id % 5 == 0) server.Request(1, "cache.refill", start + 1, 48);
    });
  }
  CHECK(server.Judged() == "GET /a: 20, ");
  CHECK(server.Spans({"GET /a"}) == "GET /a: 20 x 150, ");
}

TEST_CASE("a job that a request sets off does not rename it") {
  TestServer server;
  for (int i = 0; i < 20; ++i) {
    const double start = i * 1000;
    server.Found("POST /jobs", start, start + 2,
                 {{1, start, start + 2}, {2, start + 1, start + 2, 0, "", true}});
    server.Request(2, "job", start + 1.5, 500);
  }
  CHECK(server.Judged() == "POST /jobs: 20, job: 20, ");
}

TEST_CASE("requests whose marks were skipped for holding no sample stay out") {
  TestServer server;
  server.chunk().AddSampledTag("checkout");
  ServeTwenty(server, [&](double start, uint64_t id) {
    if (id % 5 == 0) server.Request(1, "checkout", start + 1, 48);
  });
  CHECK(server.Spans() == "checkout: 4 x 149, ");
}

TEST_CASE("a bridge's operation wins too, and keeps its trace and its children") {
  TestServer server;
  // Its hook may run before or after the agent's.
  const double lead = GENERATE(-1, 1);
  const bool has_activation = GENERATE(false, true);
  ServeTwenty(server, [&](double start, uint64_t id) {
    const TestOperation root{"GET /orders", id, 0,
                             absl::StrCat(absl::Hex(id, absl::kZeroPad16), "0123456789abcdef")};
    const auto [from, to] =
        std::pair(TestScene::At(start - lead), TestScene::At(start + 50 + lead));
    server.chunk().AddOperation(root, 1, from, to);
    if (has_activation) server.chunk().AddActivation(root, 1, from, to);
    server.chunk().AddOperation({"SELECT", 100 + id, id, root.trace}, 1, TestScene::At(start + 5),
                                TestScene::At(start + 9));
  });
  CHECK(server.Spans() == absl::StrCat("GET /orders: 20 x ", 150 + lead, ", SELECT: 20 x 4, "));
  CHECK(server.Judged() == "GET /orders: 20, ");
  const TraceId trace =
      TraceQuery::Parse("0000000000000003").value().FindIn(server.selection->traces()).value();
  const std::vector<Span> requests = FindRequests(*server.selection, trace);
  REQUIRE(requests.size() == 1);
  CHECK(requests[0].start == static_cast<int64_t>(TestScene::At(3000)));
}

TEST_CASE("a bridge that marks a few requests renames them, unless they are the slow ones") {
  TestServer server;
  const bool slow = GENERATE(false, true);
  for (uint64_t id = 1; id <= 100; ++id) {
    const double start = static_cast<double>(id) * 500;
    const double length = slow && id % 10 == 0 ? 200 : 10;
    server.Served("GET /a", 1, start, 0, length);
    if (id % 10 == 0)
      server.chunk().AddOperation({"traced", id}, 1, TestScene::At(start),
                                  TestScene::At(start + length));
  }
  CHECK(server.Judged() == (slow ? "GET /a: 100, " : "GET /a: 90, traced: 10, "));
}

TEST_CASE("an operation that was first seen after its response counts once") {
  TestServer server;
  for (uint64_t id = 1; id <= 20; ++id) {
    const double start = static_cast<double>(id) * 500;
    server.Served("GET /a", 1, start, 0, 10);
    server.chunk().AddActivation({"traced", id}, 1, TestScene::At(start + 11),
                                 TestScene::At(start + 12));
    server.chunk().AddOperation({"traced", id}, 1, TestScene::At(start), TestScene::At(start + 12));
  }
  CHECK(server.Judged() == "traced: 20, ");
}

TEST_CASE("open requests that came in a burst each get their own operation of a bridge") {
  TestServer server;
  for (uint64_t id = 1; id <= 3; ++id) {
    const double start = 1000 + (static_cast<double>(id) / 10);
    server.Found(absl::StrCat("GET /", id), start, 2000, {{1, start, start + 0.09}},
                 {.id = id, .open = true});
    // The last is not yet named.
    server.chunk().AddActivation({id == 3 ? "GET" : absl::StrCat("op", id), id}, 0,
                                 TestScene::At(start + 0.08), TestScene::At(99'500));
  }
  CHECK(server.Judged() == "GET /3: 1, op1: 1, op2: 1, ");
}

TEST_CASE("no operation of a bridge is left over when open requests overlap on several threads") {
  std::mt19937 random(GENERATE(range(0, 20)));
  const auto up_to = [&](double most) { return most * static_cast<double>(random() % 100) / 100; };
  TestServer server;
  for (uint64_t id = 1; id <= 12; ++id) {
    const double start = 1000 + up_to(1);
    const double length = 0.01 + up_to(0.6);
    server.Found("GET /a", start, 2000, {{id, start, start + length}}, {.id = id, .open = true});
    server.chunk().AddActivation({"GET", id}, 0, TestScene::At(start + up_to(length)),
                                 TestScene::At(99'500));
  }
  CHECK(server.Judged() == "GET /a: 12, ");
}

TEST_CASE("a hung request that is marked too counts once, under the mark's tag") {
  TestServer server;
  server.Found("GET /a", 90'000, 91'000, {{2, 90'000, 91'000, 0, "", true}},
               {.id = 999, .open = true, .followed = true});
  server.Wait(2, 90'000, TestServer::kEnd, kInSleep);
  server.Open(2, 90'001, TestServer::kEnd);
  SECTION("by the application") {
    ServeTwenty(server,
                [&](double start, uint64_t) { server.Request(1, "checkout", start + 1, 48); });
  }
  SECTION("by a bridge") {
    ServeTwenty(server, [&](double start, uint64_t id) {
      server.chunk().AddOperation({"checkout", id}, 1, TestScene::At(start + 1),
                                  TestScene::At(start + 49));
    });
    server.chunk().AddActivation({"checkout", 555}, 0, TestScene::At(90'001),
                                 TestScene::At(99'500));
    server.chunk().AddLink(2, TestScene::At(90'001), 555, false);
  }
  CHECK(server.Judged() == "checkout: 21, ");
  CHECK(server.Finding("checkout").open_count == 1);
}

}  // namespace
}  // namespace spanprof
