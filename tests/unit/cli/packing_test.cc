// The compact forms in which stacks are kept and pages are written.
#define ZLIB_CONST
#include <zlib.h>

#include <map>
#include <random>

#include "cli/export/gzip.h"
#include "cli/profile/list_set.h"
#include "cli/report/page_table.h"
#include "tests/unit/catch.h"

namespace spanprof {
namespace {

TEST_CASE("lists get the numbers that a map would give, and stay where they are") {
  std::mt19937 random(GENERATE(range(0, 3)));
  ListSet set;
  std::map<std::pair<std::vector<uint32_t>, bool>, uint32_t> ids = {{{{}, false}, 0}};
  std::vector<const uint32_t*> places = {set[0].data()};
  for (int i = 0; i < 3000; ++i) {
    // Enough for several blocks, and one list that is longer than a block.
    std::vector<uint32_t> list(i == 1500 ? 300'000 : random() % (i % 2 == 0 ? 4 : 800), 7);
    if (!list.empty()) list[random() % list.size()] = random() % 3;
    const bool mark = random() % 2 == 0;
    const uint32_t id = set.Intern(list, mark);
    REQUIRE(id == ids.try_emplace({list, mark}, ids.size()).first->second);
    if (id == places.size()) places.push_back(set[id].data());
  }
  CHECK(set.size() == ids.size());
  for (const auto& [key, id] : ids) {
    REQUIRE(std::ranges::equal(set[id], key.first));
    REQUIRE(set.IsMarked(id) == key.second);
    REQUIRE(set[id].data() == places[id]);
  }
}

TEST_CASE("zlib reads what was packed in parts as one gzip member") {
  constexpr size_t kPart = 256 << 10;
  const auto size = GENERATE_COPY(values<size_t>({0, 1, kPart - 1, kPart, kPart + 1, 3 * kPart}));
  const unsigned alphabet = GENERATE(3, 256);
  std::mt19937 random(size);
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random() % alphabet);

  const std::string packed = Gzip(bytes);
  std::string unpacked(size + 1, '\0');
  z_stream stream{};
  stream.next_in = reinterpret_cast<const Bytef*>(packed.data());
  stream.avail_in = packed.size();
  stream.next_out = reinterpret_cast<Bytef*>(unpacked.data());
  stream.avail_out = unpacked.size();
  constexpr int kGzipOnly = 16;
  REQUIRE(inflateInit2(&stream, MAX_WBITS + kGzipOnly) == Z_OK);
  CHECK(inflate(&stream, Z_FINISH) == Z_STREAM_END);
  CHECK(stream.avail_in == 0);
  unpacked.resize(stream.total_out);
  inflateEnd(&stream);
  CHECK((unpacked == bytes));
}

TEST_CASE("a page's table has an array for each column") {
  enum class Letter : uint8_t { kA, kB };
  PageTable table("t", {"number", "letter", "list"});
  const auto text = [&] {
    std::string json;
    table.AppendTo(json);
    return json;
  };
  CHECK(text() == R"("t":{"number":[],"letter":[],"list":[]})");
  table.AddRow(INT64_MIN, Letter::kB, std::vector<int>{});
  table.AddRow(0.25, Letter::kA, std::vector{1, -2});
  CHECK(text() ==
        R"("t":{"number":[-9223372036854775808,0.25],"letter":[1,0],"list":[[],[1,-2]]})");
}

}  // namespace
}  // namespace spanprof
