#pragma once

#include <span>

#include "cli/jfr/chunk_finder.h"

namespace spanprof {

// The JDK takes the rate of the CPU's counter from the CPU's name, which is often off by
// milliseconds in a minute. Where the agent has measured it at the same time, that rate replaces
// it, so that the events of both stay in step.
void AdoptMeasuredTickRates(std::span<jfr::Chunk> chunks);

}  // namespace spanprof
