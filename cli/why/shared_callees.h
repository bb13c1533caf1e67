// Time with one callee and many callers is one cause: slow logging, say, and not each method that
// logs.
#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "cli/why/evidence.h"

namespace spanprof {

struct Callee {
  NameId name;
  // The method of the application that it calls in turn, if any. So a wrapper that runs other code
  // for each of its callers is not one callee of them all.
  NameId next;

  auto operator<=>(const Callee&) const = default;
};
using Callees = std::set<Callee>;

struct Caller {
  std::string frame;
  double time = 0;  // its part of the change, per request
};

// The callees whose time changed by at least `least`, and for most of their many callers alike.
// `extra_callers` raises what counts as many. The charges' partings must be known.
Callees FindSharedCallees(std::span<const Charge> charges, const Evidence& evidence,
                          const CallPaths& paths, double least, size_t extra_callers);

// Moves a charge whose stack is in one of `callees` to it, and says whether it did. If the callee
// only hands the call on to one of several others, or to a lock's taker, the charge goes there as
// an ordinary one.
bool ChargeToSharedCallee(Charge& charge, const Callees& callees, const Evidence& evidence,
                          const CallPaths& paths);

// Those through which the change came, the largest part first.
std::vector<Caller> CallersOf(NameId callee, Charges charges, const Evidence& evidence,
                              const CallPaths& paths);

}  // namespace spanprof
