#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/timeline/timeline.h"

namespace spanprof {

struct MethodTime {
  std::string name;  // a marker in brackets for time that no code is to blame for
  int64_t self = 0;  // with the JDK and the libraries that it called
  int64_t total = 0;
};

// For the application's methods, or the nearest to that which a stack has. The most self time comes
// first, and it adds up to the slices' weight.
std::vector<MethodTime> TimeByMethod(std::span<const Slice> slices, const StackTable& table);

// What stands in the place of the slice's stack, if it has none or that says nothing; or empty.
std::string_view MarkerOf(const Slice& slice);

}  // namespace spanprof
