// On a saturated machine the sampler itself waits for a CPU, and misses what threads do meanwhile.
#pragma once

#include <span>
#include <vector>

#include "cli/timeline/timeline.h"

namespace spanprof {

// Samples for the time that the sampler missed next to one that found the thread held up, by a lack
// of CPUs or by the JVM. No code is blamed on such a guess. `slices` are the span's, in order of
// start, and `delays` are the sampler's.
std::vector<Slice> FillSamplerGaps(const Span& span, std::span<const Slice> slices,
                                   std::span<const Interval> delays, int64_t interval);

}  // namespace spanprof
