#include "absl/strings/str_cat.h"
#include "tests/unit/cli/test_causes.h"

namespace spanprof {
namespace {

const std::string kLogback =
    " ch.qos.Logger.append ch.qos.Appender.write java.io.FileOutputStream.writeBytes";
const std::string kJdbc =
    " org.postgresql.Statement.execute org.postgresql.Stream.receive sun.nio.ch.Net.poll";

std::string Step(int number) { return absl::StrCat(kHandler, "a.Web.step", number); }

// Each request runs `steps` methods, which compute a little and then do `also`.
void PlaySteps(TestService& service, int steps, const std::function<void(int step)>& also) {
  Play(service, 1000, 1, [&] {
    for (int step = 0; step < steps; ++step) {
      // Some are too quick to be sampled.
      if (step % 2 == 0) service.Compute(0.2, Step(step));
      also(step);
    }
  });
  service.Read();
}

TEST_CASE("diff names a callee that has slowed many callers, whoever wrote it") {
  const std::vector<std::pair<std::string, std::string>> callees = {
      {kLogback, "io ch.qos.Logger.append"},
      {" a.Audit.log java.lang.Thread.sleep", "wait a.Audit.log"},
      {" a.Audit.log a.Audit.flush" + kLogback, "io a.Audit.log"},
      {" ch.qos.Logger.append a.Shipper.send java.lang.Thread.sleep", "wait a.Shipper.send"}};
  for (const auto& [callee, named] : callees) {
    for (const int steps : {4, 25}) {
      for (const double was : {0.0, 1.0}) {
        CAPTURE(callee, steps, was);
        TestService before(1);
        PlaySteps(before, steps, [&](int step) { before.Sleep(was / steps, Step(step) + callee); });
        TestService after(2);
        PlaySteps(after, steps, [&](int step) { after.Sleep(8.0 / steps, Step(step) + callee); });
        const TagChange change = DiffPlays(before, after);
        REQUIRE(Summary(change.causes) == named);
        CHECK(IsAbout(change.causes[0].change(), 8 - was));
        CHECK(change.causes[0].callers.size() == static_cast<size_t>(steps));
        CHECK(Summary(DiffPlays(after, before).causes) == named);
      }
    }
  }
}

TEST_CASE("why names a callee that stalls under any of its callers") {
  TestService service(3);
  Play(service, 3000, 1, [&] {
    for (int step = 0; step < 6; ++step) {
      service.Compute(0.3, Step(step));
      if (service.random() % 100 == 0) service.Sleep(50, Step(step) + kLogback);
    }
  });
  OnlyCause(ExplainPlay(service), TimeKind::kIo, "ch.qos.Logger.append", 51);
}

TEST_CASE("a framework's own calls count as callers, and not the filter above them") {
  const std::string framework = "java.lang.Thread.run a.Filter.pass org.apache.Servlet.serve ";
  const auto play = [&](TestService& service, double millis) {
    for (int i = 0; i < 2000; ++i) {
      service.Request("GET /", [&] {
        service.Compute(1, framework + "org.apache.Servlet.invoke a.Web.handle");
        for (const char* site : {"route", "bind", "reply"})
          service.Sleep(millis, absl::StrCat(framework, "org.apache.Servlet.", site, kLogback));
      });
    }
    service.Read();
  };
  TestService before(4);
  play(before, 0);
  TestService after(5);
  play(after, 2);
  CHECK(Summary(DiffPlays(before, after).causes) == "io ch.qos.Logger.append");
}

TEST_CASE("diff sees a callee's many callers across tags") {
  const auto play = [&](TestService& service, double millis) {
    for (int i = 0; i < 4000; ++i) {
      service.Request(absl::StrCat("GET /", i % 8), [&] {
        service.Compute(1, Step(i % 8));
        service.Sleep(millis, Step(i % 8) + kLogback);
      });
    }
    service.Read();
  };
  TestService before(6);
  play(before, 0);
  TestService after(7);
  play(after, 7);
  for (size_t rank = 0; rank < 8; ++rank)
    CHECK(Summary(DiffPlays(before, after, rank).causes) == "io ch.qos.Logger.append");
}

TEST_CASE("causes that share only a way to wait stay apart") {
  const std::vector<std::pair<std::string, int>> leaves = {
      {" java.lang.Thread.sleep", 6},
      {" java.net.Socket.read sun.nio.ch.Net.poll", 6},
      {" a.Util.sleepQuietly java.lang.Thread.sleep", 6},
      {" a.Util.call java.net.Socket.read", 3},
      {kJdbc, 2}};
  for (const auto& [leaf, count] : leaves) {
    TestService service(8);
    int hit = 0;
    Play(service, 3000, 20, [&] { service.Sleep(60, Step(++hit % count) + leaf); });
    const Explanation explanation = ExplainPlay(service);
    CAPTURE(leaf, Summary(explanation.causes));
    CHECK(explanation.causes.size() == static_cast<size_t>(count));
    for (const Cause& cause : explanation.causes) CHECK(cause.frame.starts_with("a.Web.step"));
  }
}

TEST_CASE("a few queries that got slower are not put down to the driver that serves the rest") {
  TestService before(9);
  PlaySteps(before, 8, [&](int step) { before.Sleep(1, Step(step) + kJdbc); });
  TestService after(10);
  PlaySteps(after, 8,
            [&](int step) { after.Sleep(step < 3 ? 9 - (2 * step) : 1, Step(step) + kJdbc); });
  CHECK(Summary(DiffPlays(before, after).causes) ==
        "io a.Web.step0, io a.Web.step1, io a.Web.step2");
}

TEST_CASE("a method that only slow requests run is the cause, however its parts share a callee") {
  TestService service(11);
  Play(service, 2000, 40, [&] {
    for (int part = 0; part < 6; ++part)
      service.Sleep(10, absl::StrCat(kHandler, "a.Cache.refill a.Dao.load", part, kJdbc));
  });
  for (const Cause& cause : ExplainPlay(service).causes) CHECK(cause.frame.starts_with("a."));
  CHECK(!ExplainPlay(service).causes.empty());
}

TEST_CASE("a wrapper that runs other code for each caller is no shared callee") {
  TestService service(12);
  int hit = 0;
  Play(service, 3000, 20, [&] {
    const int step = ++hit % 5;
    service.Sleep(60, absl::StrCat(Step(step), " a.Retry.run org.apache.Proxy.invoke a.Job.do",
                                   step, " java.lang.Thread.sleep"));
  });
  CHECK(ExplainPlay(service).causes.size() == 5);
}

TEST_CASE("a dispatcher with many callers is not named for the causes below it") {
  TestService service(13);
  int hit = 0;
  Play(service, 4000, 20, [&] {
    const std::string way = Step(++hit % 7) + " a.Router.enter a.Router.route ";
    if (hit % 3 == 0) {
      service.WaitForLock(90, way + "a.Cart.add a.Stock.take", 7, "a.Job.restock");
    } else if (hit % 3 == 1) {
      service.Sleep(70, way + "a.Pay.retry java.lang.Thread.sleep");
    } else {
      service.Sleep(50, way + "a.Mail.await java.lang.Thread.sleep");
    }
  });
  CHECK(Summary(ExplainPlay(service).causes) ==
        "lock a.Stock.take, wait a.Pay.retry, wait a.Mail.await");
}

}  // namespace
}  // namespace spanprof
