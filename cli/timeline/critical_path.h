// A request's critical path: the one thread that counts at each moment, so no time counts twice.
#pragma once

#include <cstdint>
#include <vector>

#include "cli/timeline/timeline.h"

namespace spanprof {

// The stretches within a request's bounds for which it or a descendant was active, by thread and
// then by start. Those of one thread never touch or overlap. A plain span is its own one stretch.
std::vector<Span> StretchesOf(const Span& request, const Traces& traces);

// Plain spans that cover a traced request from start to end, without gap or overlap. Their thread
// is 0 where the request was active on none. Of several threads, the first of these counts:
// 1. The request's own thread, while it is seen doing anything but wait.
// 2. Another thread, unless it is seen waiting. The stretch that ends last goes first.
// 3. Another thread that waits. The stretch that began last goes first, as the one waited for.
std::vector<Span> CriticalPathOf(const Span& request, const Timeline& timeline);

// Whether a traced request was idle in its segments on no thread. If not, they are unexplained.
bool IsFullyTraced(const Span& request, const Timeline& timeline);

// The time of a segment on no thread.
Slice InactiveSlice(const Span& segment);

}  // namespace spanprof
