// Where two groups of requests spend their time differently.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "cli/why/call_paths.h"
#include "cli/why/ledger.h"
#include "cli/why/named_stack.h"

namespace spanprof {

// Fewer samples than this prove nothing.
inline constexpr double kLeastSamples = 5;

struct RequestGroup {
  const Ledger* ledger;
  const Profile* profile;
};

// One kind of time under one frame. Index 0 is the base group, and 1 the other.
struct Difference {
  [[nodiscard]] double change() const { return time[1] - time[0]; }

  TimeKind kind = TimeKind::kUnexplained;
  std::string frame;
  std::array<double, 2> time{};  // per request
  std::array<double, 2> samples{};
  uint64_t slow_requests = 0;
  // From the group that has more of it.
  NamedStack stack;
  std::string holder_thread;
  std::string holder_frame;
  NamedStack holder;
};

// For what LeftUnexplained() gives.
Difference Unexplained(double change);

void AddStacks(const RequestGroup& group, CallPaths& paths);

// The differences that chance does not explain, in either direction. One of less than `least` per
// request is added to its caller's, and left out if all together stay under half of that.
std::vector<Difference> Compare(const std::array<RequestGroup, 2>& groups, const CallPaths& paths,
                                double least);

// The part of the change in the mean that `differences` leave, with the same sign. 0 unless it is
// at least `least`, and too much to have gone unsampled by chance.
double LeftUnexplained(const std::array<RequestGroup, 2>& groups,
                       std::span<const Difference> differences, double least, int64_t interval);

}  // namespace spanprof
