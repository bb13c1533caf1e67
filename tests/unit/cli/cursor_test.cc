#include "cli/jfr/cursor.h"

#include <array>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "tests/unit/catch.h"

namespace spanprof::jfr {
namespace {

// Mostly with the high bit set, or mostly without, so that varints of every length occur.
std::string RandomVarintBytes(std::mt19937& random) {
  std::bernoulli_distribution goes_on(std::array{0.2, 0.5, 0.85}[random() % 3]);
  std::string bytes(random() % 200, '\0');
  for (char& byte : bytes) byte = static_cast<char>((random() % 3) | (goes_on(random) ? 0x80 : 0));
  return bytes.append(Cursor::kSlack, '\0');
}

Cursor CursorOver(const std::string& bytes) {
  return {bytes.data(), bytes.data() + bytes.size() - Cursor::kSlack, true};
}

TEST_CASE("skipping varints ends where reading them does") {
  std::mt19937 random(1);
  for (int round = 0; round < 20'000; ++round) {
    const std::string bytes = RandomVarintBytes(random);
    const uint32_t count = random() % 120;
    Cursor read = CursorOver(bytes);
    Cursor skipped = read;
    for (uint32_t i = 0; i < count; ++i) read.Long();
    skipped.SkipVarints(count);
    REQUIRE(skipped.ok() == read.ok());
    REQUIRE(skipped.remaining() == read.remaining());
  }
}

TEST_CASE("the last of some varints is found from their end, or not at all") {
  std::mt19937 random(3);
  int found = 0;
  for (int round = 0; round < 20'000; ++round) {
    const std::string bytes = RandomVarintBytes(random);
    Cursor read = CursorOver(bytes);
    read.SkipVarints(random() % 4);
    const char* last = read.position();
    read.Long();
    Cursor cursor(bytes.data(), read.position(), true);
    if (!read.ok() || !cursor.SkipToLastShortVarint()) continue;
    ++found;
    // The ninth byte of a varint can look like the last of a short one.
    if (read.position() - last < 9) REQUIRE(cursor.position() == last);
  }
  CHECK(found > 1000);
}

TEST_CASE("a short run of varints is one number, which no other values have") {
  std::mt19937 random(2);
  std::map<uint64_t, std::vector<uint64_t>> values_by_run;
  for (int round = 0; round < 5000; ++round) {
    const std::string bytes = RandomVarintBytes(random);
    Cursor read = CursorOver(bytes);
    Cursor cursor = read;
    const size_t most = random() % 40;
    size_t visited = 0;
    const size_t done = cursor.ShortRuns(3, most, [&](uint64_t run) {
      const std::vector<uint64_t> values = {read.Long(), read.Long(), read.Long()};
      REQUIRE(run != 0);
      REQUIRE(values_by_run.try_emplace(run, values).first->second == values);
      ++visited;
    });
    REQUIRE((read.ok() && done == visited && done <= most));
    REQUIRE(cursor.remaining() == read.remaining());
    read.SkipVarints(3);
    REQUIRE((done == most || cursor.remaining() < 64 || cursor.remaining() - read.remaining() > 7));
  }
  CHECK(values_by_run.size() > 100);
}

}  // namespace
}  // namespace spanprof::jfr
