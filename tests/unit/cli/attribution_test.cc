#include "absl/strings/str_cat.h"
#include "tests/unit/cli/test_causes.h"

namespace spanprof {
namespace {

const std::string kSleeps = " java.lang.Thread.sleep";

TEST_CASE("new code is one cause, named by the innermost method that its stacks share") {
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases = {
      {{"a.Cache.refill a.Dao.users", "a.Cache.refill a.Dao.prices"}, "a.Cache.refill"},
      {{"a.Cache.get a.Cache.refill a.Dao.users", "a.Cache.get a.Cache.refill a.Dao.prices"},
       "a.Cache.refill"},
      // Neither a leaf that does all of its caller's work, nor a helper, nor what that calls.
      {{"a.Cache.get a.Cache.refill a.Cache.read"}, "a.Cache.refill"},
      {{"a.Cache.refill a.Util.hash a.Util.mix a.Util.rotate"}, "a.Cache.refill"},
      {{"a.Web.lambda$handle$0 a.Cache.refill"}, "a.Cache.refill"},
      {{"a.Cache.refill", "a.Mail.await"}, "a.Cache.refill, wait a.Mail.await"}};
  for (const auto& [stacks, named] : cases) {
    TestService service(1);
    Play(service, 1000, 25, [&] {
      double millis = 80;
      for (const std::string& stack : stacks) {
        service.Sleep(millis, absl::StrCat(kHandler, stack, kSleeps));
        millis /= 2;
      }
    });
    CAPTURE(stacks);
    CHECK(Summary(ExplainPlay(service).causes) == "wait " + named);
  }
}

TEST_CASE("a few stray samples beside the slow method do not move the blame to its caller") {
  TestService service(1);
  Play(service, 1000, 25, [&] {
    service.Sleep(400, absl::StrCat(kHandler, "a.Web.lambda$find$0 a.Catalog.search", kSleeps));
    service.Sleep(4, absl::StrCat(kHandler, "a.Web.lambda$find$0 a.Web.describe", kSleeps));
  });
  CHECK(Summary(ExplainPlay(service).causes) == "wait a.Catalog.search");
}

TEST_CASE("a helper is new code only if normal requests were seen to do without it") {
  const std::vector<std::tuple<int, std::string, std::string>> cases = {
      {0, "a.Stock.sync", "a.Stock.sync"},
      {2, "a.Stock.sync", "a.Stock.sync"},
      {200, "a.Stock.sync", "a.Util.hash"},
      {2, "a.Stock.sync a.Stock.check", "a.Util.hash"}};
  for (const auto& [seen, where, named] : cases) {
    TestService service(1);
    for (int i = 0; i < 1000; ++i) {
      service.Request("GET /", [&] {
        service.Compute(10, kHandler + (i < seen ? where : "a.Web.render"));
        if (i % 25 == 24)
          service.Sleep(80, absl::StrCat(kHandler, "a.Stock.sync a.Util.hash", kSleeps));
      });
      service.Request("GET /other", [&] { service.Compute(2, kUsualWork); });
    }
    CAPTURE(seen, where);
    CHECK(Summary(ExplainPlay(service).causes) == "wait " + named);
  }
}

TEST_CASE("a handler that is too quick to be sampled is no new code") {
  const std::string framework = "java.lang.Thread.run a.Filter.pass org.apache.Servlet.serve ";
  TestService service(2);
  for (int i = 0; i < 1000; ++i) {
    service.Request("GET /", [&] {
      service.Compute(2, framework + "org.apache.Servlet.reply");
      if (i % 50 == 0) service.Sleep(80, absl::StrCat(framework, "a.Api.get a.Pay.retry", kSleeps));
      if (i % 50 == 9) service.Sleep(50, absl::StrCat(framework, "a.Api.get a.Mail.ask", kSleeps));
    });
  }
  CHECK(Summary(ExplainPlay(service).causes) == "wait a.Pay.retry, wait a.Mail.ask");
}

TEST_CASE("a wait in any of the lock classes is a lock") {
  for (const char* method : {"locks.ReentrantReadWriteLock$ReadLock.lock",
                             "locks.StampedLock.acquireWrite", "Semaphore.acquire"}) {
    TestService service(3);
    Play(service, 500, 25, [&] {
      service.Sleep(50, absl::StrCat(kHandler, "a.Db.ask java.util.concurrent.", method,
                                     " jdk.internal.misc.Unsafe.park"));
    });
    OnlyCause(ExplainPlay(service), TimeKind::kLock, "a.Db.ask", 50);
  }
}

}  // namespace
}  // namespace spanprof
