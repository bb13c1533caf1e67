#include <map>
#include <random>
#include <string>

#include "cli/profile/loader.h"
#include "cli/why/advice.h"
#include "tests/unit/cli/test_service.h"

namespace spanprof {
namespace {

// Two chunks of 150 samples each, with three truncated stacks and `more`.
Profile WithTruncatedStacks(const std::string& reason, uint64_t more) {
  std::mt19937 random(1);
  std::vector<TestChunk> chunks;
  for (uint64_t start = 1; start <= 2; ++start) {
    TestChunk& chunk = chunks.emplace_back(start, 1, random);
    for (uint64_t time = 0; time < 150; ++time) chunk.AddSample(1, time, 1);
    chunk.AddTruncatedStacks("unknown_code", start);
  }
  chunks[1].AddTruncatedStacks(reason, more);
  ReadProgress progress;
  return LoadSamples({SourceOf(chunks[0].Finish() + chunks[1].Finish())}, "cpu", {}, progress)
      .value();
}

TEST_CASE("truncated stacks add up by reason, and are warned of above 1% of the samples") {
  const Profile few = WithTruncatedStacks("too_deep", 0);
  CHECK(few.truncated_stacks == std::map<std::string, uint64_t>{{"unknown_code", 3}});
  CHECK(few.warnings.empty());
  CHECK(few.losses.empty());
  const Profile many = WithTruncatedStacks("too_deep", 1);
  REQUIRE(many.warnings.size() == 1);
  CHECK(Contains(many.warnings[0], "(too_deep: 1, unknown_code: 3)"));
}

TEST_CASE("stacks that end where they are expected to get no warning") {
  CHECK(WithTruncatedStacks("depth_limit", 100).warnings.empty());
  CHECK(WithTruncatedStacks("frozen_frames", 100).warnings.empty());
}

TEST_CASE("what was thinned adds up, and is said in a note") {
  TestService service(1);
  service.chunk.AddThinning("wall", 6000, 100);
  service.chunk.AddThinning("wall", 4000, 150);
  service.chunk.AddThinning("lock", 70, 70);
  service.Read();
  const std::vector<std::string> notes = AdviseOnCapture(*service.selection);
  REQUIRE(notes.size() == 1);
  CHECK(Contains(notes[0], "took 250 of 10,000 wall samples, weighted"));
}

TEST_CASE("a recording may tell GC pauses, and yet no waits for a CPU") {
  for (const bool samples_waits : {false, true}) {
    TestService service(1, samples_waits);
    service.Read();
    CHECK(service.selection->profile().activity.records_gc);
    CHECK(service.selection->profile().activity.records_cpu_waits == samples_waits);
  }
}

}  // namespace
}  // namespace spanprof
