// A request's critical path: the one thread that counts at each moment, so no time counts twice.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "cli/timeline/timeline.h"

namespace spanprof {

// The stretches within a request's bounds for which it or a descendant was active, by thread and
// then by start. Those of one thread never touch or overlap. A plain span is its own one stretch.
std::vector<Span> StretchesOf(const Span& request, const Traces& traces);

// A request's time on one thread, in one queue, or on neither.
struct Segment {
  [[nodiscard]] bool IsOnThread() const { return thread != 0 && !queued; }

  int64_t start;
  int64_t end;
  ThreadId thread = 0;  // of a queue, the one that took the work up
  bool queued = false;
};

// The usual request has a queue and a stretch, and there may be millions.
using CriticalPath = absl::InlinedVector<Segment, 4>;

// Covers a traced request from start to end, without gap or overlap. To wait, here, is to wait for
// another thread. Of all that goes on at a moment, the first of these counts:
// 1. The request's own thread, while it is seen doing anything but wait.
// 2. Another thread, unless it is seen waiting. The stretch that ends last goes first.
// 3. A task in a queue; likewise.
// 4. The same two for work that outlasts the request, where no other thread is in the request, or
//    during a wait that the request ends with.
// 5. Another thread that waits. The stretch that began last goes first, as the one waited for.
CriticalPath CriticalPathOf(const Span& request, const Timeline& timeline);

}  // namespace spanprof
