// A profile's sums, shares and losses as text.
#pragma once

#include <cstdint>
#include <string>

#include "cli/profile/profile.h"

namespace spanprof {

std::string FormatValue(int64_t value, Unit unit);
std::string FormatShare(double share);          // 42%
std::string FormatPercent(double share);        // 42.3%, for a call tree
std::string FormatChange(double nanos);         // +2.50 ms
std::string FormatLoss(const LossCount& loss);  // 1 span was dropped because ...

}  // namespace spanprof
