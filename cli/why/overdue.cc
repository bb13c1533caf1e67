#include "cli/why/overdue.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "cli/timeline/open_requests.h"

namespace spanprof {
namespace {

// How many requests of at least this age a random moment finds under way.
double ExpectedUnderWay(int64_t age, std::span<const DurationBin> ended, int64_t length) {
  constexpr double kLeeway = 1.25;
  double time = 0;
  for (const DurationBin& bin : ended | std::views::reverse) {
    const double older_for = (static_cast<double>(bin.least) * kLeeway) - static_cast<double>(age);
    if (older_for <= 0) break;
    time += older_for * static_cast<double>(bin.count);
  }
  return time / static_cast<double>(std::max<int64_t>(length, 1));
}

}  // namespace

size_t CountOverdue(std::span<const Span> open, std::span<const DurationBin> ended,
                    int64_t length) {
  // A JVM that is ending, or a busy machine, holds any request up for less than this.
  constexpr int64_t kLeastAge = 200'000'000;
  const int64_t least_age =
      ended.empty() ? kLongOpen : std::clamp(ended.back().least * 2, kLeastAge, kLongOpen);
  size_t overdue = 0;
  for (size_t count = 1; count <= open.size() && open[count - 1].duration() >= least_age; ++count) {
    const double expected = ExpectedUnderWay(open[count - 1].duration(), ended, length);
    // Over twice as many as expected, and by more than chance.
    if (static_cast<double>(count - overdue) > (2 * expected) + (4 * std::sqrt(expected)))
      overdue = count;
  }
  return overdue;
}

}  // namespace spanprof
