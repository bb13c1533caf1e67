#include "agent/jfr/recent_ids.h"

#include <random>
#include <set>

#include "tests/unit/catch.h"

namespace spanprof::agent {
namespace {

TEST_CASE("a million ids in a row are all remembered") {
  RecentIds ids;
  const auto count_new = [&] {
    int added = 0;
    for (uint64_t id = 0; id < 1'000'000; ++id) added += ids.Add(id) ? 1 : 0;
    return added;
  };
  CHECK(count_new() == 1'000'000);
  CHECK(count_new() == 0);
  ids.Clear();
  CHECK(count_new() == 1'000'000);
}

TEST_CASE("an id is never taken for another") {
  std::mt19937_64 random(1);
  RecentIds ids;
  std::set<uint64_t> seen;
  for (int i = 0; i < 20'000; ++i) {
    // Many of these share a place.
    const uint64_t id = ((random() % 50) << 20) + (random() % 200);
    const bool added = ids.Add(id);
    if (seen.insert(id).second) REQUIRE(added);
  }
}

}  // namespace
}  // namespace spanprof::agent
