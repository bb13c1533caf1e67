// What limits an analysis of a recording, and the way out.
#pragma once

#include <string>
#include <vector>

#include "cli/analysis/selection.h"

namespace spanprof {

// About kinds of time that were not recorded or were thinned, or that a filter hides.
std::vector<std::string> AdviseOnCapture(const Selection& selection);

// Tags with fewer requests are worth grouping.
inline constexpr uint64_t kRareBelow = 50;

// A --group for each family among `rare_tags`, such as "GET /orders/123" and "GET /orders/124".
std::vector<std::string> AdviseOnGroups(const TagTable& tags, std::span<const TagId> rare_tags);

}  // namespace spanprof
