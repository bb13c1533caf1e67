#pragma once

#include <cstdint>
#include <ctime>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace spanprof::agent {

inline constexpr std::string_view kDefaultFilePattern = "spanprof-%p-%t.jfr";

// Replaces %p (process id), %t (local time), %n and %n{MAX} (`sequence`, modulo MAX),
// %{NAME} (environment variable; "{NAME}" if it is not set) and %%.
absl::StatusOr<std::string> ExpandFilePattern(std::string_view pattern, uint64_t sequence,
                                              std::time_t now);

}  // namespace spanprof::agent
