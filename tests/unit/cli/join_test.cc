#include <algorithm>
#include <map>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "cli/analysis/span_summary.h"
#include "tests/unit/catch.h"
#include "tests/unit/cli/test_recording.h"

namespace spanprof {
namespace {

struct Place {
  int pid;
  uint64_t thread;
  bool operator==(const Place&) const = default;
};

struct KnownSpan {
  Place place;
  uint64_t start;
  uint64_t end;
  std::string tag;
};

struct KnownSample {
  Place place;
  uint64_t time;
  std::string name;
};

// Two JVMs with the same thread ids, in three chunks each. Times are so dense that ends often
// meet samples. A span lies in the chunk where it ends, so long ones cross chunks.
// Some chunks describe the threads as virtual ones, and some as another profiler would.
struct World {
  explicit World(std::mt19937& random) {
    constexpr uint64_t kChunkTime = 100;
    std::vector<TestChunk> chunks;
    for (int index = 0; index < 6; ++index)
      chunks.emplace_back(1 + (index / 2 * kChunkTime) + (index % 2), index % 2, random);
    for (TestChunk& chunk : chunks) {
      if (random() % 2 == 0) chunk.UseVirtualThreads();
    }
    const auto chunk_of = [&](Place place, uint64_t time) -> TestChunk& {
      return chunks[(time / kChunkTime * 2) + place.pid];
    };
    const auto some_place = [&] {
      return Place{static_cast<int>(random() % 2),
                   std::array<uint64_t, 3>{1, 63, 65}[random() % 3]};
    };
    for (uint64_t number = 1; number <= 150; ++number) {
      const KnownSample& sample = samples.emplace_back(
          KnownSample{some_place(), random() % (3 * kChunkTime), "m" + std::to_string(number)});
      chunk_of(sample.place, sample.time).AddSample(sample.place.thread, sample.time, number);
    }
    for (int i = 0; i < 60; ++i) {
      const uint64_t end = random() % (3 * kChunkTime);
      const uint64_t length =
          std::min<uint64_t>(end, random() % std::array{1, 8, 40, 250}[random() % 4]);
      const KnownSpan& span = spans.emplace_back(KnownSpan{
          some_place(), end - length, end, std::array{"get a", "get b", "put", "x"}[random() % 4]});
      chunk_of(span.place, end).AddSpan(span.place.thread, span.start, end, span.tag);
    }
    std::ranges::shuffle(chunks, random);
    std::string concatenated;
    for (const TestChunk& chunk : chunks) concatenated += chunk.Finish();
    files = {SourceOf(concatenated), SourceOf(chunks[0].Finish())};
  }

  // By nearest rank.
  [[nodiscard]] int64_t Percentile(const std::string& tag, size_t percent) const {
    std::vector<int64_t> durations;
    for (const KnownSpan& span : spans) {
      if (span.tag == tag) durations.push_back(static_cast<int64_t>(span.end - span.start));
    }
    std::ranges::sort(durations);
    return durations[(((percent * durations.size()) + 99) / 100) - 1];
  }

  // For each sample in a span that `keeps` accepts, the tags of those spans.
  template <typename Keeps>
  [[nodiscard]] std::map<std::string, std::set<std::string>> JoinByBruteForce(
      const Keeps& keeps) const {
    std::map<std::string, std::set<std::string>> tags;
    for (const KnownSpan& span : spans) {
      if (!keeps(span)) continue;
      for (const KnownSample& sample : samples) {
        if (span.place == sample.place && span.start <= sample.time && sample.time <= span.end)
          tags[sample.name].insert(span.tag);
      }
    }
    return tags;
  }

  std::vector<KnownSpan> spans;
  std::vector<KnownSample> samples;
  Selection::Files files;
};

TEST_CASE("tag and latency filters select what a brute-force join selects") {
  std::mt19937 random(GENERATE(range(0, 150)));
  const World world(random);
  const auto [pattern, prefix] = std::array<std::pair<const char*, const char*>, 4>{
      {{"get *", "get "}, {"put", "put"}, {"?", "x"}, {"", ""}}}[random() % 4];
  const bool by_percentile = random() % 3 == 0;
  const size_t bound = by_percentile ? 1 + (random() % 100) : random() % 30;
  FilterOptions options;
  if (*pattern != '\0') options.tags = {pattern};
  options.latency = by_percentile ? "p" + std::to_string(bound) : std::to_string(bound) + "ns";
  const auto expected = world.JoinByBruteForce([&, start = prefix](const KnownSpan& span) {
    return span.tag.starts_with(start) &&
           std::cmp_greater_equal(span.end - span.start,
                                  by_percentile ? world.Percentile(span.tag, bound) : bound);
  });

  ReadProgress progress;
  SampleSelection selection(Filter::Parse(options).value(), progress);
  const absl::Status status = selection.Load(world.files);
  if (expected.empty()) {
    CHECK_FALSE((status.ok() && selection.RequireSamples().ok()));
    return;
  }
  REQUIRE(status.ok());
  const SampleProfile& profile = selection.profile();
  std::map<std::string, std::set<std::string>> actual;
  ForEachWithTags(selection.coverage(), profile.samples.size(),
                  [&](size_t position, std::span<const TagId> tags) {
                    const auto& frames =
                        profile.stacks.stacks[profile.samples[position].stack].frames;
                    REQUIRE(!frames.empty());
                    auto& found = actual[profile.stacks.FrameName(frames[0])];
                    for (const TagId tag : tags) found.emplace(selection.tags().Name(tag));
                  });
  CHECK(profile.warnings.empty());
  CHECK(profile.samples.size() == expected.size());
  CHECK((actual == expected));
}

TEST_CASE("virtual threads keep their names and ids, whatever their names are") {
  std::mt19937 random(1);
  const std::string prefix = GENERATE("virtual-", "worker-");
  TestChunk chunk(1, 1, random);
  chunk.UseVirtualThreads(prefix);
  for (const uint64_t thread : {63, 64, 2'000'000'000}) chunk.AddSample(thread, 5, thread);
  const auto select = [&](const std::string& pattern) {
    FilterOptions options;
    options.threads = {pattern};
    ReadProgress progress;
    SampleSelection selection(Filter::Parse(options).value(), progress);
    if (!selection.Load({SourceOf(chunk.Finish())}).ok()) return std::string("no such thread");
    std::string names;
    for (const Sample& sample : selection.profile().samples)
      names += selection.profile().threads[sample.thread].name.substr(prefix.size()) + " ";
    return names;
  };
  CHECK(select(prefix + "*") == "63 64 2000000000 ");
  CHECK(select(prefix + "64") == "64 ");
  CHECK(select("1099511627839") == "63 ");
  CHECK(select(prefix + "65") == "no such thread");
}

TEST_CASE("percentiles are exact among thousands of equal and nearly equal durations") {
  std::mt19937 random(GENERATE(range(0, 3)));
  const uint64_t spread = GENERATE(3, 5000);
  TestChunk chunk(1, 0, random);
  std::vector<int64_t> durations;
  for (uint64_t start = 0; start < 10'000; ++start) {
    durations.push_back(static_cast<int64_t>(1'000'000 + (random() % spread)));
    chunk.AddSpan(1, start, start + durations.back(), "x");
  }
  std::ranges::sort(durations);
  ReadProgress progress;
  SampleSelection selection({}, progress);
  REQUIRE(selection.Load({SourceOf(chunk.Finish())}).ok());
  const TagSummary summary = SummarizeTags(selection).at(0);
  CHECK(summary.p50 == durations[4999]);
  CHECK(summary.p90 == durations[8999]);
  CHECK(summary.max == durations[9999]);
}

TEST_CASE("each tag's percentiles and samples are those of a brute-force count") {
  std::mt19937 random(GENERATE(range(0, 30)));
  const World world(random);
  ReadProgress progress;
  SampleSelection selection({}, progress);
  REQUIRE(selection.Load(world.files).ok());
  size_t spans = 0;
  for (const TagSummary& summary : SummarizeTags(selection)) {
    const std::string tag(selection.tags().Name(summary.tag));
    spans += summary.count;
    CHECK(summary.p50 == world.Percentile(tag, 50));
    CHECK(summary.p90 == world.Percentile(tag, 90));
    CHECK(summary.max == world.Percentile(tag, 100));
    CHECK(std::cmp_equal(
        summary.samples.count,
        world.JoinByBruteForce([&](const KnownSpan& span) { return span.tag == tag; }).size()));
  }
  CHECK(spans == world.spans.size());

  std::multiset<int64_t, std::greater<>> durations;
  for (const KnownSpan& span : world.spans)
    durations.insert(static_cast<int64_t>(span.end - span.start));
  std::vector<int64_t> slowest;
  for (const SlowSpan& slow : FindSlowest(selection, 7)) slowest.push_back(slow.span.duration());
  CHECK(slowest == std::vector(durations.begin(), std::next(durations.begin(), 7)));
}

TEST_CASE("spans are found across many windows of a large chunk") {
  std::mt19937 random(1);
  TestChunk chunk(1, 1, random);
  chunk.layout.inline_strings = GENERATE(false, true);
  constexpr int64_t kSpans = 40'000;
  for (int64_t i = 1; i <= kSpans; ++i)
    chunk.AddSpan(1, i, (i * 1000) + i, i == 77 ? std::string(300'000, 'x') : "a");
  ReadProgress progress;
  SampleSelection selection({}, progress);
  REQUIRE(selection.Load({SourceOf(chunk.Finish())}).ok());
  const std::vector<TagSummary> tags = SummarizeTags(selection);
  REQUIRE(tags.size() == 2);
  CHECK(tags[0].count == kSpans - 1);
  CHECK(tags[0].p99 == (kSpans / 100 * 99 + 1) * 1000);
}

}  // namespace
}  // namespace spanprof
