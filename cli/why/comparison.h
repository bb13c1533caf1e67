// Where two groups of requests spend their time differently.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "cli/culprits/culprit.h"
#include "cli/timeline/named_stack.h"
#include "cli/why/call_paths.h"
#include "cli/why/cause_time.h"
#include "cli/why/evidence.h"
#include "cli/why/shared_callees.h"
#include "cli/why/time_breakdown.h"

namespace spanprof {

// The frame of time that is spread too thinly to name a method.
inline constexpr std::string_view kManyMethodsFrame = "[many_methods]";

// One kind of time under one frame. Index 0 is the base group, and 1 the other.
struct Difference {
  [[nodiscard]] double change() const { return time[1] - time[0]; }

  TimeKind kind = TimeKind::kUnexplained;
  std::string frame;
  std::array<double, 2> time{};  // per request
  std::array<double, 2> samples{};
  std::vector<Caller> callers;  // only if the frame is one callee of many
  // From the group that has more of it.
  uint64_t slow_requests = 0;  // those that it was seen in
  NamedStack stack;
  std::string holder_thread;
  std::string holder_frame;
  NamedStack holder;
  CauseTime slices;
  Trail trail;
};

// For what LeftUnexplained() gives.
Difference Unexplained(double change);

// All are of one profile.
void AddStacks(std::span<const RequestGroup> groups, CallPaths& paths);

// The differences that chance does not explain, in either direction. See Attribute() for
// `min_change` and `shared`.
std::vector<Difference> Compare(const std::array<RequestGroup, 2>& groups, const CallPaths& paths,
                                double min_change, const Callees& shared = {});

// For Compare(), from groups that hold the requests of all tags.
Callees FindCalleesOfAllTags(const std::array<RequestGroup, 2>& groups, const CallPaths& paths,
                             double min_change);

// Where one group's time goes, the largest first, as time[1]. One request is enough.
std::vector<Difference> WhereTimeGoes(const RequestGroup& group, const CallPaths& paths);

// The change in the time that has no samples, if it has the sign of the change in the mean. 0
// unless it is at least `min_change`, and too much to have gone unsampled by chance.
double LeftUnexplained(const std::array<RequestGroup, 2>& groups, double min_change);

}  // namespace spanprof
