// Which open requests hang, and which were merely under way when the recording ended.
#pragma once

#include <cstdint>
#include <span>

#include "cli/why/threshold.h"

namespace spanprof {

// `open` are requests of one tag, the oldest first, and `ended` the durations of the others in a
// recording of this `length`. Gives how many are older than the others' durations make likely.
size_t CountOverdue(std::span<const Span> open, std::span<const DurationBin> ended, int64_t length);

}  // namespace spanprof
