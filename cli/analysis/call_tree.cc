#include "cli/analysis/call_tree.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"

namespace spanprof {

std::vector<Weight> WeighStacks(const SampleProfile& profile) {
  std::vector<Weight> weights(profile.stacks.stacks.size());
  for (const Sample& sample : profile.samples) weights[sample.stack] += sample;
  return weights;
}

CallTree::CallTree(const SampleProfile& profile, const FrameGroups& groups, bool leaf_first)
    : groups_(groups),
      unit_(profile.unit),
      leaf_first_(leaf_first),
      weights_(WeighStacks(profile)) {}

CallTree::Fork CallTree::Root() const {
  std::vector<StackId> stacks;
  for (StackId id = 0; id < weights_.size(); ++id) {
    if (weights_[id].count != 0) stacks.push_back(id);
  }
  return Split(stacks, 0);
}

CallTree::Run CallTree::Follow(Branch branch) const {
  Run run;
  while (true) {
    run.frames.push_back(branch.first);
    run.end = Split(branch.stacks, branch.depth + 1);
    if (run.end.branches.size() != 1) return run;
    branch = std::move(run.end.branches.front());
  }
}

CallTree::Fork CallTree::Split(std::span<const StackId> stacks, size_t depth) const {
  Fork fork;
  absl::flat_hash_map<FrameGroups::GroupId, size_t> places;
  for (const StackId stack : stacks) {
    const std::optional<FrameGroups::GroupId> group = GroupAt(stack, depth);
    if (!group) continue;
    const auto [place, added] = places.try_emplace(*group, fork.branches.size());
    if (added) fork.branches.push_back({.first = {*group, {}}, .depth = depth, .stacks = {}});
    Branch& branch = fork.branches[place->second];
    branch.stacks.push_back(stack);
    branch.first.weight += weights_[stack];
    fork.weight += weights_[stack];
  }
  std::ranges::stable_sort(fork.branches, [this](const Branch& left, const Branch& right) {
    return Precedes(left, right);
  });
  return fork;
}

// From the root, the stand-in for missing frames replaces the outermost one that there is.
std::optional<FrameGroups::GroupId> CallTree::GroupAt(StackId id, size_t depth) const {
  const Stack stack = groups_.table().stacks[id];
  if (!leaf_first_ && depth == 0 && stack.truncated) return FrameGroups::kTruncated;
  if (depth >= stack.frames.size()) return std::nullopt;
  return groups_.GroupOf(stack.frames[leaf_first_ ? depth : stack.frames.size() - 1 - depth]);
}

bool CallTree::Precedes(const Branch& left, const Branch& right) const {
  const int64_t left_amount = left.first.weight.amount(unit_);
  const int64_t right_amount = right.first.weight.amount(unit_);
  if (left_amount != right_amount) return left_amount > right_amount;
  const auto label = [this](FrameGroups::GroupId id) {
    return std::pair<std::string, std::string_view>(
        groups_.Name(id), groups_.table().texts[groups_.group(id).method.descriptor]);
  };
  return label(left.first.group) < label(right.first.group);
}

}  // namespace spanprof
