#pragma once

#include <cstddef>

#include "cli/render/cause_text.h"
#include "cli/text/output.h"
#include "cli/why/explain.h"

namespace spanprof {

// Prints at most `limit` tags, and as many groups of stuck threads.
void PrintExplanation(const Explanation& explanation, const Timeline& timeline, size_t limit,
                      StackLength stacks, Output& out);

}  // namespace spanprof
