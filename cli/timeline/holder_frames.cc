#include "cli/timeline/holder_frames.h"

#include <algorithm>
#include <vector>

#include "cli/timeline/frame_roles.h"

namespace spanprof {
namespace {

// Leaf first.
std::vector<MethodId> MethodsOwnedBy(const StackTable& table, StackId stack, Owner least) {
  std::vector<MethodId> methods;
  for (const FrameId frame : table.stacks[stack].frames) {
    const MethodId method = table.frames[frame].method;
    if ((methods.empty() || methods.back() != method) && OwnerOf(table, frame) >= least)
      methods.push_back(method);
  }
  return methods;
}

// Whether a stack is all the JDK's, and in none of the classes in which the waiter takes its lock.
bool IsElsewhereInJdk(const StackTable& table, StackId stack, StackId waiter) {
  const std::vector<MethodId> methods = MethodsOwnedBy(table, stack, Owner::kJdk);
  if (methods.empty() || table.stacks[stack].truncated || LockSiteOf(table, stack) != 0)
    return false;
  const auto class_of = [&](MethodId id) { return table.methods[id].class_name; };
  for (const FrameId frame : table.stacks[waiter].frames) {
    if (OwnerOf(table, frame) >= Owner::kLibrary) break;
    if (std::ranges::count(methods, class_of(table.frames[frame].method), class_of) != 0)
      return false;
  }
  return true;
}

}  // namespace

MethodId LockSiteOf(const StackTable& table, StackId waiter) {
  for (const FrameId frame : table.stacks[waiter].frames) {
    if (OwnerOf(table, frame) >= Owner::kLibrary) return table.frames[frame].method;
  }
  return 0;
}

HolderFrames::HolderFrames(const ActivityProfile& profile) : table_(profile.stacks) {
  if (profile.activity.holdings.empty()) return;
  absl::flat_hash_map<MethodId, MethodId> first_callers;
  absl::flat_hash_set<MethodId> callers;
  for (StackId stack = 0; stack < table_.stacks.size(); ++stack) {
    MethodId leaf = 0;
    for (const FrameId frame : table_.stacks[stack].frames) {
      const MethodId method = table_.frames[frame].method;
      if (method == leaf || OwnerOf(table_, frame) < Owner::kLibrary) continue;
      if (leaf != 0) {
        callers.insert(method);
        if (first_callers.try_emplace(leaf, method).first->second != method)
          shared_leaves_.insert(leaf);
        break;
      }
      leaf = method;
    }
  }
  for (const MethodId caller : callers) shared_leaves_.erase(caller);
}

bool HolderFrames::IsHelper(MethodId method, MethodId caller, MethodId lock_site) const {
  if (lock_sites_.contains(method)) return false;
  const auto class_of = [&](MethodId id) { return table_.methods[id].class_name; };
  // A class that guards itself takes its lock in the method by which it is entered.
  if (class_of(method) == class_of(lock_site) && class_of(caller) != class_of(lock_site))
    return false;
  return shared_leaves_.contains(method) || IsSleepHelper(table_.MethodName(method));
}

HolderFrames::Holding HolderFrames::HoldingOf(StackId holder, bool waits_for_lock,
                                              StackId waiter) const {
  const MethodId lock_site = LockSiteOf(table_, waiter);
  if (waits_for_lock && LockSiteOf(table_, holder) == lock_site) return Holding::kReleased;
  for (const FrameId frame : table_.stacks[holder].frames) {
    if (table_.frames[frame].method == lock_site) return Holding::kCertain;
    if (AwaitsPoolTask(table_, frame)) return Holding::kReleased;
  }
  return lock_site != 0 && IsElsewhereInJdk(table_, holder, waiter) ? Holding::kReleased
                                                                    : Holding::kPossible;
}

MethodId HolderFrames::Find(StackId holder, StackId waiter) const {
  const MethodId lock_site = LockSiteOf(table_, waiter);
  Owner best = Owner::kNobody;
  for (const FrameId frame : table_.stacks[holder].frames) {
    if (lock_site != 0 && table_.frames[frame].method == lock_site) return lock_site;
    best = std::max(best, OwnerOf(table_, frame));
  }
  const std::vector<MethodId> methods = MethodsOwnedBy(table_, holder, best);
  size_t index = 0;
  while (index + 1 < methods.size() && IsHelper(methods[index], methods[index + 1], lock_site))
    ++index;
  return methods.empty() ? 0 : methods[index];
}

}  // namespace spanprof
