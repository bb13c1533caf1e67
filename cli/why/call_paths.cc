#include "cli/why/call_paths.h"

#include <algorithm>
#include <ranges>

#include "cli/why/holder_frames.h"

namespace spanprof {

void CallGraph::Add(const CallPath& path) {
  const auto link = [](NameId& known, NameId name) {
    known = known == 0 || known == name ? name : kSeveral;
  };
  absl::flat_hash_set<NameId> entered;
  for (size_t index = 1; index < path.size(); ++index) {
    entered.insert(path[index - 1]);
    // Recursion does not make a method a helper of those that it calls itself.
    if (!entered.contains(path[index])) link(links_[path[index]].caller, path[index - 1]);
    link(links_[path[index - 1]].callee, path[index]);
  }
}

CallGraph::Links CallGraph::Of(NameId name) const {
  const auto found = links_.find(name);
  return found == links_.end() ? Links() : found->second;
}

void CallPaths::Add(const StackTable& table, StackId stack) {
  const auto [entry, added] = paths_.try_emplace({&table, stack});
  if (!added) return;
  Known& known = entry->second;
  known.cut = table.stacks[stack].truncated;
  Owner& best = known.owner;
  for (const FrameId frame : std::views::reverse(table.stacks[stack].frames)) {
    const auto [role, is_new] = frames_.try_emplace({&table, frame});
    if (is_new) role->second = {OwnerOf(table, frame), names_.Intern(table.FrameName(frame))};
    const auto [owner, name] = role->second;
    known.cut |= frame == table.stacks[stack].frames.back() && names_[name].starts_with('[');
    if (owner > best) known.path.clear();
    best = std::max(best, owner);
    if (owner != best && owner != Owner::kLibrary) continue;
    // Recursion and overloads make one step.
    CallPath& steps = owner == best ? known.path : known.libraries.back();
    if (steps.empty() || steps.back() != name) steps.push_back(name);
    if (owner != best) continue;
    known.libraries.resize(known.path.size());
    known.libraries.back().clear();
  }
  for (size_t index = 0; index + 1 < known.path.size(); ++index) {
    if (!known.libraries[index].empty()) called_back_.insert(known.path[index]);
  }
  graph_.Add(known.path);
}

CallPath CallPaths::Of(const StackTable& table, StackId stack) const {
  const Known& known = paths_.at({&table, stack});
  CallPath path = known.path;
  while (known.cut && !path.empty()) {
    const NameId caller = graph_.OnlyCaller(path.front());
    if (caller == 0 || std::ranges::count(path, caller) != 0) break;
    path.insert(path.begin(), caller);
  }
  return path;
}

std::span<const NameId> CallPaths::LibrariesAfter(const StackTable& table, StackId stack,
                                                  size_t from_end) const {
  const std::vector<CallPath>& libraries = paths_.at({&table, stack}).libraries;
  if (from_end >= libraries.size()) return {};
  return libraries[libraries.size() - 1 - from_end];
}

bool CallPaths::IsHelper(NameId name) const {
  return graph_.HasSeveralCallers(name) || OnlyPassesTime(names_[name]);
}

size_t CallPaths::GatewayLength(const CallPath& path) const {
  size_t length = 0;
  for (size_t index = 0; index < path.size(); ++index) {
    if (called_back_.contains(path[index])) length = index + 1;
    if (graph_.HasSeveralCallees(path[index])) break;
  }
  return length;
}

}  // namespace spanprof
