// Traced requests that had not ended when the recording did.
#include "tests/unit/cli/test_scene.h"

namespace spanprof {
namespace {

// For 10 s, thread 1 serves requests that take 5 ms.
struct TracedScene : TestScene {
  static constexpr double kEnd = 10'000;

  TracedScene() : TestScene(kEnd) {
    for (uint64_t id = 1000; id < 1100; ++id) Ended({"GET /a", id}, static_cast<double>(id) * 5, 5);
  }

  void Ended(const TestOperation& operation, double start, double length) {
    chunk().AddOperation(operation, 1, At(start), At(start + length));
    chunk().AddActivation(operation, 1, At(start), At(start + length));
  }
  void StillOpen(const TestOperation& operation, double start, double until) {
    chunk().AddActivation(operation, 0, At(start), At(until));
  }
  void Hangs(uint64_t operation, uint64_t thread, double start, const std::string& stack) {
    chunk().AddLink(thread, At(start), operation, false);
    Open(thread, start, kEnd);
    Wait(thread, start, kEnd, "a.Shop.handle " + stack + " java.lang.Thread.sleep");
  }
};

TEST_CASE("a traced request that hangs on no thread is found") {
  TracedScene scene;
  scene.chunk().AddActivation({"GET /a", 1}, 1, TestScene::At(2000), TestScene::At(2001));
  for (const double until : {3000, 9500}) scene.StillOpen({"GET /a", 1}, 2000, until);
  const Explanation why = scene.Explain();
  CHECK(scene.Finding("GET /a").hung_count == 1);
  REQUIRE(why.causes.size() == 1);
  CHECK((why.causes[0].open && why.causes[0].kind == TimeKind::kInactive));
  CHECK_THAT(Millis(why.causes[0].excess), Within(7500, 0.01));
}

TEST_CASE("a traced request that hangs on two threads counts once, under its own name") {
  TracedScene scene;
  scene.StillOpen({"GET /b", 1}, 2000, 9500);
  scene.Hangs(1, 2, 2000, "a.Shop.awaitPart");
  scene.Hangs(1, 3, 2010, "a.Shop.askStock");
  const Explanation why = scene.Explain();
  CHECK(why.hung.size() == 1);
  REQUIRE(why.causes.size() == 1);
  CHECK(scene.TagName(why.causes[0].tag) == "GET /b");
  CHECK(why.causes[0].frame == "a.Shop.askStock");
}

TEST_CASE("what only looks like a hung traced request is none") {
  TracedScene scene;
  SECTION("a task has outlived its request") { scene.Hangs(1000, 2, 5002, "a.Shop.tidyUp"); }
  SECTION("it has ended since") {
    scene.StillOpen({"GET /a", 1}, 8000, 9000);
    scene.Ended({"GET /a", 1}, 8000, 1500);
  }
  SECTION("the application has let go of it") { scene.StillOpen({"GET /a", 1}, 1000, 4000); }
  SECTION("it lies around a whole job") {
    scene.StillOpen({"job", 1}, 0, 9500);
    for (uint64_t id = 2; id < 30; ++id)
      scene.Ended({"step", id, 1}, static_cast<double>(id) * 10, 5);
  }
  CHECK(scene.Explain().hung.empty());
}

}  // namespace
}  // namespace spanprof
