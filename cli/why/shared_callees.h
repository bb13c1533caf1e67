// Time with one callee and many callers is one cause: slow logging, say, and not each method that
// logs.
#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "cli/why/call_paths.h"
#include "cli/why/evidence.h"

namespace spanprof {

struct ComparedStack : CallPath {
  [[nodiscard]] TimeKind kind() const { return time->key.kind; }

  const StackTime* time;
  // The first of its methods that baseline requests were never seen in.
  std::optional<size_t> new_code = std::nullopt;
};

using Callees = std::set<NameId>;

struct Caller {
  std::string frame;
  double time = 0;  // its part of the change, per request
};

// The callees whose time changed by at least `min_change`, and for most of their many callers
// alike. `extra_callers` raises what counts as many.
Callees FindSharedCallees(std::span<const ComparedStack> stacks, const Evidence& evidence,
                          const CallPaths& paths, double min_change, size_t extra_callers);

// The one of `callees` that the stack's time is spent in.
std::optional<NameId> SharedCalleeIn(const ComparedStack& stack, const Callees& callees,
                                     const CallPaths& paths);

// Those through which the change came, the largest part first.
std::vector<Caller> CallersOf(NameId callee, std::span<const ComparedStack* const> stacks,
                              const Evidence& evidence, const CallPaths& paths);

}  // namespace spanprof
