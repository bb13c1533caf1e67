// The stack trace model of JDK Mission Control. A fork splits stacks into branches by their frame
// at one depth; a branch runs on, as its tail, for as long as its stacks agree, and ends in a fork.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "cli/analysis/frame_groups.h"
#include "cli/profile/profile.h"

namespace spanprof {

// By stack id.
std::vector<Weight> WeighStacks(const SampleProfile& profile);

// Nothing is computed until it is asked for, and nothing is kept.
class CallTree {
 public:
  struct Frame {
    FrameGroups::GroupId group;
    Weight weight;
  };
  struct Branch {
    Frame first;
    size_t depth;
    std::vector<StackId> stacks;
  };
  struct Fork {
    Weight weight;
    std::vector<Branch> branches;  // heaviest first, then by name
  };
  struct Run {
    // The first frame and the tail. Stacks that end make later frames lighter.
    std::vector<Frame> frames;
    Fork end;  // has no branches, or at least two
  };

  CallTree(const SampleProfile& profile, const FrameGroups& groups, bool leaf_first);

  // Samples that have no stack are not in it.
  [[nodiscard]] Fork Root() const;
  [[nodiscard]] Run Follow(Branch branch) const;

 private:
  [[nodiscard]] Fork Split(std::span<const StackId> stacks, size_t depth) const;
  [[nodiscard]] std::optional<FrameGroups::GroupId> GroupAt(StackId id, size_t depth) const;
  [[nodiscard]] bool Precedes(const Branch& left, const Branch& right) const;

  const FrameGroups& groups_;
  Unit unit_;
  bool leaf_first_;
  std::vector<Weight> weights_;
};

}  // namespace spanprof
