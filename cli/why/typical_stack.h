// The one stack that speaks for many.
#pragma once

#include <array>

#include "cli/why/evidence.h"

namespace spanprof {

// Each of these is the charge of group `side` that is reached by following, from the root on, the
// call with the most weight. A request's weight is capped, so the few slowest do not decide.

// By the time that the other group does not have.
const Charge* TypicalCharge(Charges charges, size_t side, const Evidence& evidence);
// By the stack of the lock's holder. Null if no holder is known.
const Charge* TypicalHolding(Charges charges, size_t side, const Evidence& evidence);

}  // namespace spanprof
