// A profile's sums and losses as text.
#pragma once

#include <cstdint>
#include <string>

#include "cli/profile/profile.h"

namespace spanprof {

std::string FormatValue(int64_t value, Unit unit);
std::string FormatLoss(const LossCount& loss);  // 1 span was dropped because ...

}  // namespace spanprof
