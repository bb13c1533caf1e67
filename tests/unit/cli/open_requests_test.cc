#include "cli/timeline/open_requests.h"

#include <map>

#include "cli/why/explain.h"
#include "tests/unit/cli/test_scene.h"

namespace spanprof {
namespace {

const std::string kPoolTask =
    "java.lang.Thread.run java.util.concurrent.ThreadPoolExecutor.runWorker ";
const std::string kParked =
    " java.util.concurrent.locks.LockSupport.park jdk.internal.misc.Unsafe.park";
const std::string kTakesLock = " java.util.concurrent.locks.ReentrantLock.lock" + kParked;
const std::string kTakesJob = " java.util.concurrent.LinkedBlockingQueue.take" + kParked;
const std::string kInPool =
    kPoolTask + "java.util.concurrent.ThreadPoolExecutor.getTask" + kTakesJob;
const std::string kReads = " java.net.Socket$SocketInputStream.read sun.nio.ch.Net.poll";
const std::string kServes = kPoolTask + "a.Web.serve ";
const std::string kListWaits = kServes + "a.Catalog.list" + kTakesLock;
const std::string kHolds = "a.Main.main a.Catalog.holdForever java.lang.Thread.sleep";
constexpr uint64_t kHolder = 99;

// Threads 1 to 4 serve requests for a second, and then wait for a lock up to `sampled_to`.
void PlayHang(TestScene& scene, double sampled_to) {
  for (uint64_t thread = 1; thread <= 4; ++thread) {
    scene.Serve(thread, "list", 0, 1000, 1, kServes + "a.Catalog.read");
    scene.WaitForLock(thread, 1000, sampled_to, kListWaits, kHolder);
  }
  scene.Wait(kHolder, 1000, sampled_to, kHolds);
}

void ReportOpen(TestScene& scene, double until, TestOpenSpan flags = {}) {
  for (uint64_t thread = 1; thread <= 4; ++thread) scene.Open(thread, 1000, until, flags);
}

void CheckHang(const Explanation& explanation, double millis) {
  REQUIRE(explanation.tags.size() == 1);
  CHECK(explanation.tags[0].open_count == 4);
  CHECK(explanation.tags[0].slow_count == 4);
  REQUIRE(explanation.causes.size() == 1);
  const Cause& cause = explanation.causes[0];
  CHECK((cause.open && !cause.deadlock && cause.kind == TimeKind::kLock && cause.requests == 4));
  CHECK(cause.frame == "a.Catalog.list");
  CHECK(cause.holder_frame == "a.Catalog.holdForever");
  CHECK_THAT(Millis(cause.excess), Within(millis, 0.01));
  CHECK_FALSE(explanation.HasStuckThreads());
}

TEST_CASE("open requests are judged, up to the end of the recording") {
  TestScene scene(4000);
  SECTION("that was stopped") {
    PlayHang(scene, 4000);
    ReportOpen(scene, 2000);
    ReportOpen(scene, 4000);
  }
  SECTION("of a JVM that was killed, before its last samples were written") {
    PlayHang(scene, 2500);
    ReportOpen(scene, 2000);
  }
  CheckHang(scene.Explain(), 3000);
  CHECK(scene.Finding("list").count == 404);
  CHECK(Millis(scene.Finding("list").p99) == 1);
  CheckHang(scene.Explain({.latency = "2s"}), 3000);
  CHECK(scene.Explain({.from = "2s"}).causes.at(0).holder_frame == "a.Catalog.holdForever");
}

TEST_CASE("a request that is open in one file of a loop may go on or end in the next") {
  TestScene scene(4000);
  PlayHang(scene, 4000);
  ReportOpen(scene, 2000);
  scene.NextFile(4000, 9000);
  SECTION("goes on") {
    for (uint64_t thread = 1; thread <= 4; ++thread)
      scene.WaitForLock(thread, 4000, 9000, kListWaits, kHolder);
    scene.Wait(kHolder, 4000, 9000, kHolds);
    ReportOpen(scene, 4001);
    CheckHang(scene.Explain(), 8000);
    scene.DropFirstFile();
    CheckHang(scene.Explain(), 8000);
    CHECK(scene.Finding(kUnknownTagName).hung_count == 4);
  }
  SECTION("ends") {
    ReportOpen(scene, 4100, {.ended = true});
    CHECK(scene.Explain().causes.empty());
    CHECK(scene.Finding("list").open_count == 0);
  }
  SECTION("belongs to another recording") { CheckHang(scene.Explain(), 3000); }
}

TEST_CASE("one hung request needs no pattern, and hides no other cause") {
  TestScene scene(70'000);
  scene.Serve(1, "pay", 0, 10'000, 2, kServes + "a.Pay.run");
  for (int i = 0; i < 20; ++i)
    scene.Request(2, "pay", i * 100, 60, kServes + "a.Pay.run a.Pay.retry java.lang.Thread.sleep");
  scene.Wait(1, 10'000, 70'000, kServes + "a.Pay.run a.Bank.ask" + kReads);
  scene.Open(1, 10'000, 70'000);
  const std::vector<Cause> causes = scene.Explain().causes;
  REQUIRE(causes.size() == 2);
  CHECK((causes[0].frame == "a.Bank.ask" && causes[0].kind == TimeKind::kIo && causes[0].open));
  CHECK((causes[1].frame == "a.Pay.retry" && !causes[1].open));
  CHECK_THAT(Millis(causes[0].excess), Within(60'000, 0.01));
  CHECK_THAT(Millis(causes[1].excess), Within(60, 0.1));
  CHECK_THAT(causes[0].share + causes[1].share, Within(1, 0.01));
}

TEST_CASE("a request that is merely under way changes no figure") {
  // How long usual and slow requests take, and how old the open one is.
  for (const auto [usual, slow, age] : std::vector<std::array<double, 3>>{
           {1, 1, 30}, {1, 90, 150}, {2000, 2000, 1900}, {100, 5000, 4000}}) {
    TestScene scene(100'000);
    for (int i = 0; i < 40; ++i)
      scene.Request(1 + i, "job", i * 2000, i % 4 == 0 ? slow : usual, kServes + "a.Job.run");
    scene.Explain();
    const TagFinding before = scene.Finding("job");
    scene.Wait(1, 100'000 - age, 100'000, kServes + "a.Job.run");
    scene.Open(1, 100'000 - age, 100'000);
    CAPTURE(age);
    CHECK(scene.Explain().hung.empty());
    const TagFinding after = scene.Finding("job");
    CHECK(after.open_count == 1);
    CHECK(std::tie(after.count, after.slow_count, after.slow_mean, after.normal_mean, after.p99) ==
          std::tie(before.count, before.slow_count, before.slow_mean, before.normal_mean,
                   before.p99));
  }
}

TEST_CASE("an open request's tag follows from its stack, its names or its thread") {
  const auto infer = [](uint64_t thread, const std::string& stack) {
    TestScene scene(9000);
    scene.Serve(1, "GET /a", 0, 4000, 8, kServes + "a.Cart.show a.Db.ask");
    scene.Serve(1, "GET /b", 4000, 5000, 8, kServes + "a.User.show a.Db.ask");
    scene.Serve(1, "GET /invoices", 5000, 5200, 0.001, "");
    scene.Serve(1, "GET /ping", 5200, 5400, 0.001, "");
    scene.Serve(2, "tick", 0, 200, 0.001, "");
    scene.Wait(thread, 6000, 9000, stack + kReads);
    scene.Open(thread, 6000, 9000);
    return scene.TagName(scene.Explain().causes.at(0).tag);
  };
  CHECK(infer(1, kServes + "a.User.show a.Mail.send") == "GET /b");
  CHECK(infer(3, kServes + "a.Cart.show a.Db.ask") == "GET /a");
  CHECK(infer(1, kServes + "a.InvoiceApi.list a.Db.ask") == "GET /invoices");
  CHECK(infer(2, "a.Clock.run") == "tick");
  CHECK(infer(1, kServes + "a.Novelty.show a.Db.ask") == kUnknownTagName);
}

TEST_CASE("a span that its thread has left behind is no hang") {
  TestScene scene(9000);
  scene.Serve(1, "list", 0, 1000, 1, kServes + "a.Catalog.read");
  uint64_t count = 100;
  TestOpenSpan flags;
  SECTION("for its pool") { scene.Wait(1, 1000, 9000, kInPool); }
  SECTION("for its pool, and then for a task with no span") {
    scene.Wait(1, 1001, 3000, kInPool);
    scene.Wait(1, 3000, 9000, kPoolTask + "a.Chores.sweep java.lang.Thread.sleep");
  }
  SECTION("for other requests") {
    scene.Serve(1, "list", 1001, 9000, 1, kServes + "a.Catalog.read");
    count += 800;
  }
  SECTION("to another thread") {
    scene.Wait(1, 1000, 9000, "a.Main.main a.Main.unrelatedChore java.lang.Thread.sleep");
    flags.handed_off = true;
  }
  scene.Open(1, 1000, 9000, flags);
  const Explanation explanation = scene.Explain();
  CHECK((explanation.causes.empty() && !explanation.HasStuckThreads()));
  CHECK((scene.Finding("list").open_count == 0 && scene.Finding("list").count == count));
  CHECK(Contains(explanation.notes.at(0), "1 span still open"));
}

TEST_CASE("a thread that hangs after leaving a span behind is stuck all the same") {
  TestScene scene(9000);
  scene.Serve(1, "list", 1, 5000, 1, kServes + "a.Catalog.read");
  scene.Open(1, 0, 9000);
  scene.Wait(1, 5000, 9000, kServes + "a.Bank.ask" + kReads);
  const Explanation explanation = scene.Explain();
  REQUIRE(explanation.stuck.size() == 1);
  CHECK(explanation.stuck[0].frame == "a.Bank.ask");
  CHECK_THAT(Millis(explanation.stuck[0].duration), Within(4000, 0.01));
}

TEST_CASE("a deadlock of any length and any locks is called one") {
  for (const uint64_t length : {2, 3, 7, 500}) {
    TestScene scene(5000);
    // Every third is in a request. The last two wait for the deadlock, one through the other.
    for (uint64_t thread = 1; thread <= length + 2; ++thread) {
      const uint64_t holder = thread <= length ? (thread % length) + 1 : thread - 1;
      const std::string stack = kServes + "a.Bank.move" + (thread % 2 == 0 ? kTakesLock : "");
      const std::string state = thread % 2 == 0 ? "STATE_SLEEPING" : "STATE_BLOCKED";
      if (thread % 3 == 1 && thread <= length) {
        scene.WaitForLock(thread, 1000, 5000, stack, holder, state);
        scene.Open(thread, 1000, 5000);
      } else {
        scene.Stuck(thread, 1000, 2000, stack, holder, state);
      }
    }
    const Explanation explanation = scene.Explain();
    REQUIRE(explanation.deadlocks.size() == 1);
    const std::vector<StuckThreads>& members = explanation.deadlocks[0].members;
    REQUIRE(members.size() == length);
    for (size_t i = 0; i < length; ++i)
      CHECK(members[i].holder_thread == members[(i + 1) % length].threads.at(0));
    CHECK(explanation.causes.at(0).deadlock);
    CHECK(explanation.causes[0].holder_frame == "a.Bank.move");
    REQUIRE(explanation.stuck.size() == 2);
    CHECK((explanation.stuck[0].deadlock && explanation.stuck[1].deadlock));
  }
}

TEST_CASE("threads that take turns at a lock are in no deadlock") {
  TestScene scene(5000);
  const std::string stack = kServes + "a.Bank.move" + kTakesLock;
  scene.WaitForLock(1, 3000, 4500, stack, 2);
  scene.WaitForLock(2, 4490, 5000, stack, 1);
  scene.Open(1, 3000, 5000);
  scene.Open(2, 4490, 5000);
  CHECK(scene.Explain().deadlocks.empty());
}

TEST_CASE("without any span, stuck threads are shown with their holder, and idle ones are not") {
  TestScene scene(3000);
  for (uint64_t thread = 1; thread <= 5; ++thread)
    scene.Stuck(thread, 0, 1000, kListWaits, kHolder);
  scene.chunk().AddStuckThread(5, TestScene::At(0), TestScene::At(2000), "STATE_SLEEPING", "",
                               true);
  scene.Stuck(kHolder, 0, 1000, kServes + "a.Catalog.reload" + kReads);
  scene.Stuck(6, 0, 1000, kServes + "a.Bank.ask" + kReads);
  for (uint64_t thread = 10; thread < 30; ++thread) scene.Stuck(thread, 0, 1000, kInPool);
  const std::string accepts = "org.eclipse.Acceptor.run sun.nio.ch.ServerSocketChannelImpl.accept";
  scene.Stuck(30, 0, 1000, accepts + " sun.nio.ch.Net.accept");
  scene.Stuck(31, 0, 1000, accepts + kTakesLock, 30);
  const Explanation explanation = scene.Explain();
  CHECK(Contains(explanation.notes.at(0), "began before the recording"));
  const std::vector<StuckThreads>& stuck = explanation.stuck;
  REQUIRE(stuck.size() == 2);
  CHECK(stuck[0].threads == std::vector<std::string>{"t1", "t2", "t3", "t4"});
  CHECK((stuck[0].holder_thread == "t99" && stuck[0].holder_frame == "a.Catalog.reload"));
  CHECK(Millis(stuck[0].duration) == 3000);
  CHECK((stuck[1].frame == "a.Bank.ask" && stuck[1].kind == TimeKind::kIo));
}

TEST_CASE("a stack tells a thread that rests from one that is stuck") {
  const std::string own = "java.lang.Thread.run a.Worker.loop";
  const std::string latch = " java.util.concurrent.CountDownLatch.await" + kParked;
  const std::map<std::string, bool> is_stuck = {
      {own + kTakesJob, false},
      {own + " java.lang.Thread.sleep", false},
      {own + " java.lang.Object.wait", false},
      {own + " java.net.ServerSocket.accept sun.nio.ch.Net.accept", false},
      {own + " sun.nio.ch.SelectorImpl.select sun.nio.ch.EPoll.wait", false},
      {own + " java.io.BufferedReader.readLine java.io.FileInputStream.readBytes", false},
      {own + " " + kInPool, false},
      {kServes + "a.Worker.loop" + kTakesJob, false},
      {"a.Main.main" + latch, false},
      {"a.Main.main org.eclipse.Server.join java.lang.Object.wait", false},
      {"java.lang.ref.Finalizer$FinalizerThread.run java.lang.Object.wait", false},
      {"", false},
      {own + kReads, true},
      {own + latch, true},
      {"a.Main.main a.Bank.ask" + kReads, true},
      {kServes + "a.Bank.ask java.util.concurrent.CompletableFuture.get" + kParked, true},
      {kServes + "a.Db.ask com.zaxxer.Pool.borrow" + kTakesJob, true},
      {kServes + "a.Pool.borrow java.lang.Object.wait", true},
      {kServes + "a.Log.add java.util.concurrent.ArrayBlockingQueue.put" + kParked, true}};
  for (const auto& [stack, expected] : is_stuck) {
    TestScene scene(3000);
    scene.Stuck(1, 0, 1000, stack);
    CAPTURE(stack);
    CHECK(scene.Explain().HasStuckThreads() == expected);
  }
}

}  // namespace
}  // namespace spanprof
