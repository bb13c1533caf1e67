// Where two recorders watched one JVM at once, the same time must count only once.
#pragma once

#include <cstdint>
#include <vector>

#include "cli/profile/profile.h"
#include "cli/profile/recorders.h"

namespace spanprof {

struct ChunkOrigin {
  size_t process;
  Recorder recorder;
  Interval time;
};

// What one chunk added to the profile. Its items end where the next chunk's begin.
struct Contribution : ChunkOrigin {
  size_t first;
};

// Drop what lies in a time for which a better recorder has the same kind. Call them before the
// items are sorted. They return how many each chunk has left.
std::vector<size_t> DropOverlaps(const std::vector<Contribution>& chunks,
                                 std::vector<Sample>& samples);
std::vector<size_t> DropOverlaps(const std::vector<Contribution>& chunks,
                                 std::vector<Observation>& observations);

}  // namespace spanprof
