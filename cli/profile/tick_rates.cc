#include "cli/profile/tick_rates.h"

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "cli/jfr/chunk_walker.h"
#include "cli/profile/recorders.h"

namespace spanprof {
namespace {

// The chunks that state one rate.
struct RateUse {
  const jfr::Chunk* first;
  int64_t end;
};

bool IsAgents(const jfr::Chunk& chunk) {
  std::vector<std::string> warned_of_later;
  const jfr::ChunkWalker walker(chunk, warned_of_later);
  return walker.metadata() != nullptr && RecorderOf(*walker.metadata()) == Recorder::kAgent;
}

}  // namespace

void AdoptMeasuredTickRates(std::span<jfr::Chunk> chunks) {
  // That of the system's clock, which is exact.
  constexpr uint64_t kNanosecondRate = 1'000'000'000;
  constexpr uint64_t kRatePerLargestError = 200;
  constexpr size_t kMaxRatesTried = 64;
  std::map<uint64_t, RateUse> uses;
  for (const jfr::Chunk& chunk : chunks) {
    const jfr::ChunkHeader& header = chunk.header;
    if (header.ticks_per_second == kNanosecondRate) continue;
    RateUse& use = uses.try_emplace(header.ticks_per_second, RateUse{&chunk, 0}).first->second;
    use.end = std::max(use.end, header.start_nanos + header.duration_nanos);
  }
  if (uses.size() < 2) return;
  std::map<uint64_t, RateUse> measured = uses;
  std::erase_if(measured, [](const auto& entry) { return !IsAgents(*entry.second.first); });
  for (jfr::Chunk& chunk : chunks) {
    uint64_t& rate = chunk.header.ticks_per_second;
    const auto stated = uses.find(rate);
    if (stated == uses.end() || measured.contains(rate)) continue;
    const uint64_t error = rate / kRatePerLargestError;
    auto other = measured.lower_bound(rate - error);
    for (size_t tried = 0; tried < kMaxRatesTried && other != measured.end() &&
                           other->first - (rate - error) <= 2 * error;
         ++tried, ++other) {
      if (other->second.first->header.start_nanos > stated->second.end ||
          other->second.end < stated->second.first->header.start_nanos)
        continue;
      rate = other->first;
      break;
    }
  }
}

}  // namespace spanprof
