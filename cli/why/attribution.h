// Which frame is named for a difference between two groups of requests.
//
// The rule: stacks that changed for one reason are one cause, and its frame is the innermost method
// that nearly all have in common and that is no helper. docs/causes.md explains it.
#pragma once

#include <span>
#include <vector>

#include "cli/why/evidence.h"
#include "cli/why/shared_callees.h"

namespace spanprof {

// The stacks of one cause. They are of one kind of time.
struct Attribution {
  NameId frame = 0;  // 0 if they have no method in common, or no code is to blame
  bool has_methods = false;
  std::vector<const StackTime*> stacks;
  std::vector<Caller> callers;  // only if the frame is one callee of many
};

// The causes that chance does not explain, in either direction. One of less than `min_change` per
// request is added to its caller's, and left out if all together stay under half of that.
// `shared` count as callees of many, beside those that these stacks show to be.
std::vector<Attribution> Attribute(std::span<const StackTime> times, const Evidence& evidence,
                                   const CallPaths& paths, double min_change, Callees shared);

// For `shared`, from groups that hold the requests of all tags.
Callees FindCalleesOfAllTags(std::span<const StackTime> times, const Evidence& evidence,
                             const CallPaths& paths, double min_change);

}  // namespace spanprof
