// The times at which no thread of a process could run.
#pragma once

#include <map>
#include <vector>

#include "cli/profile/profile.h"

namespace spanprof {

struct Stop {
  Interval time;
  bool is_gc_pause;  // or else the process was frozen: it got no CPU at all
};

// By process; in order, and never overlapping.
std::map<size_t, std::vector<Stop>> FindStops(const ActivityProfile& profile);

}  // namespace spanprof
