#pragma once

#include <cstdint>
#include <vector>

#include "agent/waits/wait_log.h"

namespace spanprof {

// The ticks in a row at which a thread was found in the same wait. They become one event.
struct WaitBatch {
  void Begin(const Sample& first, std::span<const Frame> stack) {
    sample = first;
    frames.assign(stack.begin(), stack.end());
  }

  void Extend(uint64_t now, uint64_t intervals) {
    if (sample.weight == 0) sample.time = now;
    sample.extent = now - sample.time;
    sample.weight += intervals;
  }

  // The batch goes on, empty.
  void Write(const WaitLog& log) {
    if (sample.weight != 0) log.Add(sample, frames);
    sample.weight = sample.extent = 0;
  }

  Sample sample{};
  std::vector<Frame> frames;
  uint64_t last_tick = 0;
};

// Writes and removes the batches that `tick` did not add to. Of the others it writes those that
// have grown long, so that a wait reaches the file while it lasts.
template <typename Map>
void WriteFinished(Map& batches, uint64_t tick, const WaitLog& log) {
  const uint64_t longest = log.target().clock.ToTicks(std::chrono::milliseconds(500));
  for (auto next = batches.begin(); next != batches.end();) {
    const auto entry = next++;
    WaitBatch& batch = entry->second;
    if (batch.last_tick != tick || batch.sample.extent >= longest) batch.Write(log);
    if (batch.last_tick != tick) batches.erase(entry);
  }
}

}  // namespace spanprof
