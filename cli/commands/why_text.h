#pragma once

#include "cli/commands/reading.h"
#include "cli/text/output.h"
#include "cli/why/explain.h"

namespace spanprof {

void PrintExplanation(const Explanation& explanation, const Timeline& timeline,
                      const WhyOptions& options, Output& out);

}  // namespace spanprof
