// The one stack that is shown for many.
#pragma once

#include <array>

#include "cli/why/evidence.h"

namespace spanprof {

// Each of these is the stack of group `side` that is reached by following, from the root on, the
// call with the most weight. A request's weight is capped, so the few slowest do not decide.

// By the time that the other group does not have.
const StackTime* RepresentativeStack(StackTimes stacks, size_t side, const Evidence& evidence);
// By the stack of the lock's holder. Null if no holder is known.
const StackTime* RepresentativeHolder(StackTimes stacks, size_t side, const Evidence& evidence);

}  // namespace spanprof
