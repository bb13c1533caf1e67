#include "cli/why/comparison.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "cli/why/attribution.h"
#include "cli/why/representative_stack.h"

namespace spanprof {
namespace {

std::vector<StackTime> ListStacks(const std::array<RequestGroup, 2>& groups) {
  std::vector<StackTime> times;
  for (size_t side = 0; side < groups.size(); ++side) {
    for (const auto& [key, entry] : groups[side].breakdown->entries())
      times.push_back({side, key, &entry});
  }
  return times;
}

// In place of a method.
std::string_view MarkerOf(const Attribution& cause, const Evidence& evidence) {
  const TimeBreakdown::Key& key = cause.stacks[0]->key;
  if (const std::string_view marker = evidence.MarkerOf(*cause.stacks[0]); !marker.empty())
    return marker;
  if (key.kind == TimeKind::kInactive) return "[inactive]";
  if (key.kind == TimeKind::kRunnable) return kWaitingForCpuFrame;
  return cause.has_methods ? kManyMethodsFrame : kNoStackName;
}

Difference Describe(Attribution cause, const Evidence& evidence, const CallPaths& paths) {
  const StackTimes stacks = cause.stacks;
  Difference difference;
  difference.kind = stacks[0]->key.kind;
  difference.time = evidence.PerRequest(stacks);
  difference.samples = Evidence::Samples(stacks);
  difference.callers = std::move(cause.callers);
  const size_t side = difference.change() > 0 ? 1 : 0;
  const Profile& profile = *evidence.group(side).profile;
  difference.slow_requests = TimesOf(stacks, side).size();
  difference.slices.kind = difference.kind;
  difference.slices.stop = StopFrame(difference.kind, stacks[0]->key.exact);
  for (const StackTime* time : stacks) {
    if (evidence.group(time->side).profile == &profile)
      difference.slices.stacks.insert(time->key.stack);
  }
  if (cause.frame == 0) {
    difference.frame = MarkerOf(cause, evidence);
    difference.stack = NamedStack(difference.frame);
  } else {
    difference.frame = paths.Name(cause.frame);
    difference.stack =
        NamedStack(profile.stacks, RepresentativeStack(stacks, side, evidence)->key.stack);
  }
  if (difference.kind != TimeKind::kLock) return difference;
  if (const StackTime* holding = RepresentativeHolder(stacks, side, evidence)) {
    difference.holder_thread = profile.threads[holding->key.holder].name;
    difference.holder_frame = NameOrNone(profile.stacks, holding->key.holder_method);
    difference.holder = NamedStack(profile.stacks, holding->key.holder_stack);
  }
  return difference;
}

}  // namespace

Difference Unexplained(double change) {
  Difference difference;
  difference.frame = "[unexplained]";
  difference.stack = NamedStack(difference.frame);
  difference.time = {std::max(-change, 0.0), std::max(change, 0.0)};
  return difference;
}

void AddStacks(std::span<const RequestGroup> groups, CallPaths& paths) {
  if (groups.empty()) return;
  const StackTable& table = groups[0].profile->stacks;
  std::vector<bool> wanted(table.stacks.size());
  for (const RequestGroup& group : groups) {
    for (const auto& [key, entry] : group.breakdown->entries()) wanted[key.stack] = true;
  }
  paths.Add(table, wanted);
}

std::vector<Difference> Compare(const std::array<RequestGroup, 2>& groups, const CallPaths& paths,
                                double min_change, const Callees& shared) {
  const Evidence evidence(groups);
  const std::vector<StackTime> times = ListStacks(groups);
  std::vector<Difference> differences;
  for (Attribution& cause : Attribute(times, evidence, paths, min_change, shared))
    differences.push_back(Describe(std::move(cause), evidence, paths));
  return differences;
}

Callees FindCalleesOfAllTags(const std::array<RequestGroup, 2>& groups, const CallPaths& paths,
                             double min_change) {
  return FindCalleesOfAllTags(ListStacks(groups), Evidence(groups), paths, min_change);
}

std::vector<Difference> WhereTimeGoes(const RequestGroup& group, const CallPaths& paths) {
  const TimeBreakdown nothing;
  const std::array<RequestGroup, 2> groups = {{{&nothing, group.profile}, group}};
  const double min_change = group.breakdown->mean() / 10;
  std::vector<Difference> parts = Compare(groups, paths, min_change);
  if (const double left = LeftUnexplained(groups, min_change); left > 0)
    parts.push_back(Unexplained(left));
  std::ranges::sort(parts, {}, [](const Difference& part) {
    return std::tuple(-part.change(), part.kind, std::string_view(part.frame));
  });
  return parts;
}

double LeftUnexplained(const std::array<RequestGroup, 2>& groups, double min_change) {
  const double change = groups[1].breakdown->mean() - groups[0].breakdown->mean();
  const double left = groups[1].breakdown->Unaccounted() - groups[0].breakdown->Unaccounted();
  double variance = 0;
  for (const RequestGroup& group : groups) {
    // A stretch of time gets its due number of samples, give or take one.
    const double period = group.breakdown->SamplePeriod(TimeKind::kWait);
    variance += group.breakdown->PerRequest(period * std::min(group.breakdown->mean(), period / 2));
  }
  const TimeBreakdown& more = *groups[change > 0 ? 1 : 0].breakdown;
  const double noise =
      std::max(kSampleZScore * std::sqrt(variance),
               more.PerRequest(kLeastSamples * more.SamplePeriod(TimeKind::kWait)));
  return left * change > 0 && std::abs(left) >= std::max(min_change, noise) ? left : 0;
}

}  // namespace spanprof
