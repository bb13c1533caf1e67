// The requests that the agent finds: how they count, their queues, and those that never end.
#include <sys/mman.h>
#include <unistd.h>

#include <fstream>

#include "cli/export/exporters.h"
#include "cli/profile/class_owners.h"
#include "cli/timeline/frame_roles.h"
#include "cli/why/changes.h"
#include "common/newer_linux.h"
#include "tests/unit/cli/test_causes.h"
#include "tests/unit/cli/test_server.h"

namespace spanprof {
namespace {

TEST_CASE("a found request counts once, from its arrival, over all its threads") {
  TestServer server;
  server.Found("GET /a", 75, 205, {{1, 95, 115, 20, kInSleep}, {2, 145, 185, 30, kInTask}});
  server.chunk().AddCpuSample(1, TestScene::At(2000), "a.Other.work");
  // The start of the recording cut this one off.
  server.chunk().AddStretch({.request_id = 77}, 1, TestScene::At(0), TestScene::At(9), "GET /a");
  CHECK(server.Spans() == "GET /a: 1 x 130, ");
  CHECK(server.Spans({"GET *"}) == "GET /a: 1 x 130, ");
  CHECK(server.Pieces() == "queue 20, wait t1 20, queue 30, wait t2 40, inactive 20, ");
  CHECK(server.selection->profile().warnings.empty());
  CHECK_FALSE(server.selection->traces()[0].has_trace());
}

TEST_CASE("a stretch on a thread that is no longer known is no request of its own") {
  TestServer server;
  const uint64_t id = server.Found("GET /a", 75, 205, {{1, 95, 115}});
  server.chunk().AddStretch({.request_id = id}, 0, TestScene::At(120), TestScene::At(121), "");
  server.chunk().AddSpan(0, TestScene::At(120), TestScene::At(121), "GET /a");
  CHECK(server.Spans() == "GET /a: 1 x 130, ");
}

TEST_CASE("a Chrome trace has a request's stretches on their threads, and its queues on none") {
  TestServer server;
  server.Found("GET /a", 75, 205, {{1, 95, 115, 20}, {0, 205, 205, 30, "", true}});
  ReadProgress progress;
  SampleSelection selection({}, progress);
  REQUIRE(selection.Load(server.Files()).ok());
  const int file = CreateMemoryFile("trace");
  const std::string path = absl::StrCat("/proc/self/fd/", file);
  Output out = Output::Create(path).value();
  CHECK(WriteChromeTrace(selection, out) == 1);
  REQUIRE(out.Finish().ok());
  std::string text;
  std::getline(std::ifstream(path), text);
  close(file);
  for (const auto& [phase, micros] :
       {std::pair("b", 75'000), {"e", 95'000}, {"b", 175'000}, {"e", 205'000}}) {
    CHECK(Contains(
        text,
        absl::StrCat(R"({"ph":")", phase,
                     R"(","name":"queue: GET /a","pid":1,"tid":0,"cat":"queue","ts":)", micros)));
  }
}

TEST_CASE("the agent's hooks are never the application's code") {
  TestServer server;
  server.Served("GET /a", 1, 0, 0, 100,
                "a.Web.handle java.lang.Spanprof$executors$ThreadPools$Guard.submit "
                "java.spanprof.request.Tasks.submit");
  server.Explain();
  StackTable& table = server.selection->stacks();
  if (GENERATE(false, true)) OverrideOwners(table, [](std::string_view) { return true; });
  CHECK(OwnFrameName(table, server.selection->profile().activity.observations.at(0).stack) ==
        "a.Web.handle");
}

TEST_CASE("time on no thread is unexplained if the agent lost track of the request") {
  TestServer server;
  server.Found("GET /a", 75, 205, {{1, 95, 115, 20, kInSleep}}, {.followed = false});
  CHECK(server.Pieces() == "queue 20, wait t1 20, unexplained 90, ");
}

TEST_CASE("a thread that waits for its task is charged the task's queue and work") {
  TestServer server;
  // The task may wake it before it returns.
  const bool unfinished = GENERATE(false, true);
  server.Found("GET /a", 95, 195,
               {{1, 95, 195, 0, kInFuture}, {2, 155, 195, 60, kInTask, unfinished}});
  CHECK(server.Pieces() == "queue 60, wait t2 40, ");
}

TEST_CASE("a task that nothing waits for takes no blame") {
  TestServer server;
  const bool unfinished = GENERATE(false, true);
  const TestStretch task{2, 155, unfinished ? 195.0 : 185.0, 60, kInTask, unfinished};
  SECTION("the request's thread sleeps") {
    server.Found("GET /a", 95, 195, {{1, 95, 195, 0, kInSleep}, task});
    CHECK(server.Pieces() == "wait t1 100, ");
  }
  SECTION("it reads a socket") {
    server.Found("GET /a", 95, 195, {{1, 95, 195, 0, "a.Db.ask java.net.Socket.read"}, task});
    CHECK(server.Pieces() == "io t1 100, ");
  }
  SECTION("it is a worker that an event loop handed the request to") {
    server.Found("GET /a", 85, 195, {{3, 85, 95}, {1, 95, 195, 0, kInSleep}, task});
    CHECK(server.Pieces() == "unexplained t3 10, wait t1 100, ");
  }
}

TEST_CASE("a task that outlasts its request is blamed only for the wait that it ends with") {
  TestServer server;
  SECTION("the thread has no sample") {
    server.Found("GET /a", 101, 109, {{1, 101, 109}, {0, 109, 109, 7, "", true}});
    CHECK(server.Pieces() == "unexplained t1 8, ");
  }
  SECTION("the thread waited for something else") {
    server.Found("GET /a", 95, 195, {{1, 95, 195}, {2, 95, 195, 0, kInTask, true}});
    server.Wait(1, 95, 145, kInFuture);
    server.Wait(1, 145, 195, kInSleep);
    CHECK(server.Pieces() == "wait t1 50, wait t1 50, ");
  }
  SECTION("the thread gave up waiting") {
    server.Found("GET /a", 95, 195, {{1, 95, 195, 0, kInFuture}, {0, 195, 195, 100, "", true}});
    CHECK(server.Pieces() == "queue 100, ");
  }
  SECTION("it sent the response, and so is no background job") {
    server.Found("GET /a", 85, 197,
                 {{3, 85, 95},
                  {1, 95, 197, 0, kInSleep, true},
                  {2, 105, 185, 0, kInTask},
                  {3, 196, 197, 1}});
    CHECK(server.Pieces() == "unexplained t3 10, wait t1 100, queue 1, unexplained t3 1, ");
  }
}

TEST_CASE("a GC pause is not taken for time in a queue, or for a wait on no thread") {
  TestServer server;
  server.chunk().AddGcPause(TestScene::At(100), TestScene::At(160));
  SECTION("the request came during the pause") {
    server.Served("GET /a", 1, 120, 45, 20, kInSleep);
    CHECK(server.Pieces() == "gc 40, queue 5, wait t1 20, ");
  }
  SECTION("the thread was blocked all along") {
    server.Wait(1, 50, 295, kInSleep);
    server.Served("GET /a", 1, 95, 200, 20, kInTask);
    CHECK(server.Pieces() == "queue 200, wait t1 20, ");
  }
  SECTION("a reply had to wait for its end") {
    server.Found("GET /a", 90, 162, {{1, 90, 95}, {1, 161, 162}});
    CHECK(server.Pieces() ==
          "unexplained t1 5, inactive 10, gc 55, inactive 1, unexplained t1 1, ");
  }
  SECTION("the reply came long after it") {
    server.Found("GET /a", 90, 301, {{1, 90, 95}, {1, 300, 301}});
    CHECK(server.Pieces() == "unexplained t1 5, inactive 205, unexplained t1 1, ");
  }
}

// 1,000 requests of 30 ms on 10 threads.
void ServeFromPool(TestServer& server, const std::function<double(int)>& queued,
                   const std::string& pool = "http-nio-8080-exec-") {
  for (int thread = 1; thread <= 10; ++thread)
    server.chunk().NameThread(thread, absl::StrCat(pool, thread));
  for (int i = 0; i < 1000; ++i)
    server.Served("GET /a", 1 + (i % 10), 1005 + (i * 80) - queued(i), queued(i), 30, kInSleep);
}

TEST_CASE("a queue is the cause, at its size, however many requests wait in it") {
  TestServer server;
  const int percent = GENERATE(5, 50, 95, 100);
  CAPTURE(percent);
  ServeFromPool(server, [&](int i) { return i % 100 < percent ? 480 + (i * 7 % 41) : 0.02; });
  const Explanation why = server.Explain();
  OnlyCause(why, TimeKind::kQueue, "[queue http-nio-8080-exec-*]", 500);
  CHECK(why.tags[0].slow_count == 10 * static_cast<uint64_t>(percent));
  CHECK(IsAbout(why.tags[0].normal_mean, 30));
  CHECK(why.causes[0].share > 0.95);
  CHECK(Contains(why.notes.at(0), "--thread 'http-nio-8080-exec-*'"));
  CHECK(Contains(why.notes.at(0), "outside requests only with --options event=wall"));
  if (percent == 100)
    CHECK(Summary(why.tags[0].usual) == "queue [queue http-nio-8080-exec-*], wait a.Web.handle");
}

TEST_CASE("waits of every length behind a blocked loop are one cause") {
  TestServer server;
  ServeFromPool(server, [](int i) { return 3.0 * (i % 100); });
  OnlyCause(server.Explain(), TimeKind::kQueue, "[queue http-nio-8080-exec-*]", 155);
}

TEST_CASE("a short wait in a queue is no cause, and a full pool hides no other") {
  TestServer server;
  const double queued = GENERATE(2, 100);
  ServeFromPool(server, [&](int) { return queued; });
  for (int i = 0; i < 20; ++i) server.Served("GET /a", 11, 5 + (i * 1000), queued, 530, kInTask);
  server.chunk().NameThread(11, "http-nio-8080-exec-11");
  CHECK(Summary(server.Explain().causes) ==
        (queued == 2 ? "wait a.Task.run" : "queue [queue http-nio-8080-exec-*], wait a.Task.run"));
}

TEST_CASE("a queue that costs less than a rare slow method does not push that aside") {
  TestServer server;
  ServeFromPool(server, [](int) { return 15; });
  for (int i = 0; i < 90; ++i) server.Served("GET /a", 11, i * 1000, 15, 430, kInTask);
  OnlyCause(server.Explain(), TimeKind::kWait, "a.Task.run", 430);
}

TEST_CASE("a full pool is the cause when --latency leaves no normal request") {
  TestServer server;
  ServeFromPool(server, [](int) { return 500; });
  OnlyCause(server.Explain({.latency = "100ms"}), TimeKind::kQueue, "[queue http-nio-8080-exec-*]",
            500);
}

TEST_CASE("a queue goes by its pool's name, also from one run to the next") {
  std::array<TestServer, 2> runs;
  ServeFromPool(runs[0], [](int) { return 100; }, "qtp1234567-");
  ServeFromPool(runs[1], [](int) { return 300; }, "qtp7654321-");
  for (TestServer& run : runs) run.Explain();
  const auto keeps = [](StackId) { return true; };
  const Timeline before(runs[0].selection->profile(), keeps);
  const Timeline after(runs[1].selection->profile(), keeps);
  const TagChange change =
      FindChanges({{{*runs[0].selection, before}, {*runs[1].selection, after}}}).tags.at(0);
  REQUIRE(Summary(change.causes) == "queue [queue qtp*-*]");
  CHECK(IsAbout(change.causes[0].change(), 200));
}

TEST_CASE("pools are told apart, unless each request has its own") {
  TestServer server;
  const int pools = GENERATE(2, 50);
  for (int i = 0; i < 100; ++i) {
    server.chunk().NameThread(1 + i, absl::StrCat("pool-", i % pools, "-thread-", i));
    server.Served("GET /a", 1 + i, i * 100, 100 + (i % pools == 0 ? 1 : 0), 1);
  }
  CHECK(Summary(server.Explain().causes) ==
        (pools == 2 ? "queue [queue pool-0-thread-*], queue [queue pool-1-thread-*]"
                    : "queue [queue pool-*-thread-*]"));
}

struct HangingServer : TestServer {
  HangingServer() {
    for (int i = 0; i < 100; ++i) Served("GET /a", 1, i * 100, 0, 5);
  }

  void StillOpen(const std::string& tag, double start, double until,
                 const std::vector<TestStretch>& stretches) {
    Found(tag, start, until, stretches, {.id = 999, .open = true, .followed = true});
  }
};

TEST_CASE("an open request hangs under its own tag, as its last report says") {
  HangingServer server;
  server.StillOpen("GET /b", 89'000, 90'000, {{0, 90'000, 90'000, 1000, "", true}});
  SECTION("in a queue") {
    const Explanation why = server.Explain();
    const Cause cause = OnlyCause(why, TimeKind::kQueue, "[queue]", 11'000);
    CHECK((cause.open && !cause.tag_inferred));
  }
  SECTION("on a thread, with an open span in it") {
    server.StillOpen("GET /b", 89'000, 91'000, {{2, 90'100, 91'000, 1100, "", true}});
    server.Wait(2, 90'100, TestServer::kEnd, kInSleep);
    server.Open(2, 90'100, TestServer::kEnd);
    server.Open(2, 90'200, TestServer::kEnd);
    server.Stuck(2, 90'100, TestServer::kEnd, "a.Web.handle java.net.Socket.read");
    const Explanation why = server.Explain();
    CHECK(Summary(why.causes) == "wait a.Web.handle, queue [queue t*]");
    CHECK(IsAbout(why.causes.at(1).excess, 1100));
    CHECK(why.stuck.empty());
  }
  CHECK(server.Judged() == "GET /a: 100, GET /b: 1, ");
  const TagFinding finding = server.Finding("GET /b");
  CHECK((finding.open_count == 1 && finding.hung_count == 1 && !finding.open_tag_inferred));
}

TEST_CASE("an end or a withdrawal beats any report of an open request") {
  HangingServer server;
  const bool ends = GENERATE(false, true);
  const auto report = [&] {
    server.StillOpen("GET /b", 1000, 2000, {{2, 1000, 2000, 0, "", true}});
  };
  const bool reported_first = GENERATE(false, true);
  if (reported_first) report();
  if (ends)
    server.Found("GET /a", 1000, 3000, {{2, 1500, 3000, 500}}, {.id = 999, .followed = true});
  if (!ends) server.Found("", 1000, 1000, {}, {.id = 999});
  if (!reported_first) report();
  CHECK(server.Judged() == (ends ? "GET /a: 101, " : "GET /a: 100, "));
  CHECK(server.Explain().hung.empty());
  if (ends) CHECK(server.Pieces() == "queue 500, unexplained t2 1500, ");
}

TEST_CASE("a task that goes on after its request has ended is no hung request") {
  HangingServer server;
  server.Found("GET /a", 20'000, 20'005, {{1, 20'000, 20'005}, {2, 20'001, 20'005, 0, "", true}});
  server.Open(2, 20'001, TestServer::kEnd);
  server.Wait(2, 20'001, TestServer::kEnd, kInTask);
  CHECK(server.Explain().hung.empty());
}

}  // namespace
}  // namespace spanprof
