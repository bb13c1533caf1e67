#include "agent/os/clock.h"

#include "tests/unit/catch.h"

namespace spanprof::agent {
namespace {

TEST_CASE("the counter's frequency follows NTP's correction, but not a slew") {
  constexpr uint64_t kRaw = 2'000'000'000;
  constexpr uint64_t kPartPerMillion = kRaw / 1'000'000;
  for (const uint64_t corrected : {kRaw + (40 * kPartPerMillion), kRaw - (40 * kPartPerMillion)}) {
    CHECK(ChooseFrequency(corrected, kRaw) == corrected);
  }
  CHECK(ChooseFrequency(kRaw + (500 * kPartPerMillion), kRaw) == kRaw);
  CHECK(ChooseFrequency(kRaw - (83'333 * kPartPerMillion), kRaw) == kRaw);
}

}  // namespace
}  // namespace spanprof::agent
