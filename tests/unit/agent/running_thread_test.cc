#include "agent/signal/running_thread.h"

#include <functional>

#include "tests/unit/catch.h"

namespace spanprof::agent {
namespace {

// A JavaThread whose every word holds one id.
struct MountedIdReader {
  template <typename T>
  [[nodiscard]] T Read(uintptr_t /*address*/) const {
    meanwhile();
    return static_cast<T>(id);
  }

  int64_t id;
  std::function<void()> meanwhile = [] {};
};

TEST_CASE("only a thread that lives throughout the look is found to carry a virtual one") {
  const RunningThreadFinder finder(0, MountLayout{.id = 8, .valid_flag = std::nullopt});
  ThreadTable threads;
  ThreadRecord& record = *threads.Grow();
  record.key = 2;
  record.java_id = 10;
  record.java_thread = 0x1000;
  const auto key_with = [&](const MountedIdReader& memory) {
    return finder.FindWith(memory, record).key;
  };
  CHECK(key_with({10}) == 2);
  CHECK(key_with({77}) == VirtualThreadKey(77));
  CHECK(record.KeyFor(77) == VirtualThreadKey(77));

  SECTION("it has ended, and attaches again") {
    record.watch.ending = true;
    CHECK(key_with({11}) == 2);
    CHECK(record.KeyFor(11) == 2);
  }
  SECTION("it attaches for the first time") {
    record.java_id = 0;
    CHECK(record.KeyFor(11) == 2);
  }
  SECTION("the record goes to a thread at the same address") {
    CHECK(key_with({10, [&] { record.java_id = 11; }}) == 2);
  }
  SECTION("the record goes to a thread at another address") {
    CHECK(key_with({77, [&] { record.java_thread = 0x2000; }}) == 2);
  }
  SECTION("the record is freed, and the memory is used for something else") {
    CHECK(key_with({77, [&] { record.java_id = 0; }}) == 2);
  }
}

}  // namespace
}  // namespace spanprof::agent
