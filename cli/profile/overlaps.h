// Where two recorders watched one JVM at once, the same time must count only once.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "cli/profile/profile.h"
#include "cli/profile/recorders.h"

namespace spanprof {

// What one chunk added to the profile. Its items end where the next chunk's begin.
struct Contribution {
  size_t process;
  Recorder recorder;
  Interval time;
  size_t first_sample;
  size_t first_observation;
  std::optional<Unit> unit = std::nullopt;  // of its samples, if it has any
};

// Drops samples and observations from a time for which a better recorder has their kind. Call it
// before they are sorted. A contribution that loses all its samples loses its unit.
void DropOverlaps(std::vector<Contribution>& chunks, std::vector<Sample>& samples,
                  std::vector<Observation>& observations);

}  // namespace spanprof
