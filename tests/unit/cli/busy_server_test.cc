// Recordings that are large enough for several workers to share each step.
#include "tests/unit/cli/test_causes.h"
#include "tests/unit/cli/test_server.h"

namespace spanprof {
namespace {

constexpr int kBusyRequests = 120'000;
constexpr int kBusyThreads = 100;

// Each takes 1 ms. One in 40 first lies in the queue for 20 ms, and another naps for 30.
void ServeBusily(TestServer& server) {
  for (int index = 0; index < kBusyRequests; ++index) {
    const bool naps = index % 40 == 20;
    server.Served("GET /a", 1 + (index % kBusyThreads), index * 0.8, index % 40 == 0 ? 20 : 0.25,
                  naps ? 30.75 : 0.75, naps ? kInSleep : "");
  }
}

TEST_CASE("each of a busy server's requests keeps its own times, on every run") {
  TestServer server;
  ServeBusily(server);
  for (int run = 0; run < 3; ++run) {
    const Explanation found = server.Explain();
    CHECK(found.tags.at(0).count == kBusyRequests);
    CHECK(found.tags.at(0).slow_count == kBusyRequests / 20);
    REQUIRE(found.causes.size() == 2);
    const Cause& nap = found.causes[0];
    const Cause& queue = found.causes[1];
    CHECK(nap.frame == "a.Web.handle");
    CHECK(IsAbout(nap.excess, 15));
    CHECK(IsAbout(nap.p99_without.value(), 20.75));
    CHECK(queue.kind == TimeKind::kQueue);
    CHECK(IsAbout(queue.excess, 10));
    CHECK(IsAbout(queue.p99_without.value(), 31));
  }
}

TEST_CASE("a large chunk keeps its names when its chain of checkpoints is broken") {
  TestServer server;
  ServeBusily(server);
  std::string bytes = server.chunk().Finish();
  REQUIRE(bytes.size() > 1 << 20);
  constexpr size_t kLastByteOfCheckpointOffset = 23;
  ++bytes[kLastByteOfCheckpointOffset];
  ReadProgress progress;
  ActivitySelection selection({}, progress);
  Selection::Files files;
  files.push_back(SourceOf(bytes));
  REQUIRE(selection.Load(files).ok());
  const Explanation found =
      Explain(selection, Timeline(selection.profile(), [](StackId) { return true; }));
  CHECK(selection.tags().Name(found.tags.at(0).tag) == "GET /a");
  CHECK(found.causes.at(0).frame == "a.Web.handle");
}

}  // namespace
}  // namespace spanprof
