#include "cli/why/call_paths.h"

#include <algorithm>
#include <ranges>

#include "absl/strings/match.h"

namespace spanprof {

void CallGraph::Add(const Methods& path) {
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
    if (is_new && IsSleepHelper(names_[name])) sleepers_.insert(name);
    known.cut |= frame == table.stacks[stack].frames.back() && names_[name].starts_with('[');
    if (owner > best) known.path.clear();
    best = std::max(best, owner);
    if (owner != best && owner != Owner::kLibrary) continue;
    // Recursion and overloads make one step.
    Methods& steps = owner == best ? known.path : known.libraries.back();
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
  CallPath path;
  Methods& methods = path.methods = known.path;
  path.owner = known.owner;
  while (known.cut && !methods.empty()) {
    const NameId caller = graph_.OnlyCaller(methods.front());
    if (caller == 0 || std::ranges::count(methods, caller) != 0) break;
    methods.insert(methods.begin(), caller);
  }
  if (path.own() == 0) return path;
  path.libraries = known.libraries.back();
  path.filters = CountFilters(methods);
  const size_t restored = methods.size() - known.path.size();
  if (path.filters > restored) path.framework = known.libraries[path.filters - restored - 1];
  return path;
}

bool CallPaths::IsHelper(NameId name) const {
  return graph_.HasSeveralCallers(name) || sleepers_.contains(name);
}

// A lambda has no name to say anything.
bool CallPaths::IsPrivateHelper(NameId caller, NameId name) const {
  return graph_.IsLeaf(name) && graph_.IsOnlyCall(caller, name) &&
         !absl::StrContains(names_[caller], ".lambda$");
}

size_t CallPaths::InnermostNonHelper(const Methods& methods) const {
  size_t index = std::max<size_t>(methods.size(), 1) - 1;
  while (index > 0 && IsHelper(methods[index])) --index;
  return index;
}

size_t CallPaths::CountFilters(const Methods& methods) const {
  size_t count = 0;
  for (size_t index = 0; index < methods.size(); ++index) {
    if (called_back_.contains(methods[index])) count = index + 1;
    if (graph_.HasSeveralCallees(methods[index])) break;
  }
  return count;
}

}  // namespace spanprof
