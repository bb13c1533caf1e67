#include "cli/why/call_paths.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "absl/strings/match.h"

namespace spanprof {

void CallGraph::Add(MethodsView path) {
  const auto link = [](NameId& known, NameId name) {
    known = known == 0 || known == name ? name : kSeveral;
  };
  if (path.empty()) return;
  links_.resize(std::max<size_t>(links_.size(), std::ranges::max(path) + 1));
  ++paths_;
  for (size_t index = 1; index < path.size(); ++index) {
    Links& caller = links_[path[index - 1]];
    Links& callee = links_[path[index]];
    caller.entered_by = paths_;
    // Recursion does not make a method a helper of those that it calls itself.
    if (callee.entered_by != paths_) link(callee.caller, path[index - 1]);
    link(caller.callee, path[index]);
  }
}

// Of the stacks of one table.
class CallPaths::Reducer {
 public:
  Reducer(const StackTable& table, CallPaths& paths)
      : table_(table), paths_(paths), steps_(table.frames.size()) {}

  [[gnu::flatten]] Reduced Reduce(const Stack& stack) {
    path_.clear();
    calls_.clear();
    Owner best = Owner::kNative;
    for (const FrameId frame : std::views::reverse(stack.frames)) {
      const auto [name, owner] = StepOf(frame);
      if (owner > best) {
        path_.clear();
        best = owner;
      }
      const bool calls_library = !calls_.empty() && calls_.back().first + 1 == path_.size();
      if (owner == best) {
        if (calls_library && path_.back() == name) calls_.pop_back();
        Append(name, path_);
      } else if (owner == Owner::kLibrary) {
        if (!calls_library) calls_.emplace_back(path_.size() - 1, Methods());
        Append(name, calls_.back().second);
      }
    }
    const bool cut =
        stack.truncated ||
        (!stack.frames.empty() && paths_.Name(StepOf(stack.frames.back()).name).starts_with('['));
    return {.path = KeepPath(cut), .libraries = KeepLibraryCalls(), .owner = best};
  }

 private:
  struct Step {
    NameId name = 0;  // until it is needed
    Owner owner = Owner::kNobody;
  };

  // Recursion and overloads make one step.
  static void Append(NameId name, Methods& steps) {
    if (steps.empty() || steps.back() != name) steps.push_back(name);
  }

  Step StepOf(FrameId frame) {
    if (steps_[frame].name == 0) [[unlikely]]
      Translate(frame);
    return steps_[frame];
  }

  [[gnu::noinline]] void Translate(FrameId frame) {
    const size_t known = paths_.names_.size();
    const NameId name = paths_.names_.Intern(table_.FrameName(frame));
    if (name == known && IsSleepHelper(paths_.Name(name))) paths_.sleepers_.insert(name);
    steps_[frame] = {name, OwnerOf(table_, frame)};
  }

  [[gnu::noinline]] uint32_t KeepPath(bool cut) {
    const size_t known = paths_.own_paths_.size();
    const uint32_t path = paths_.own_paths_.Intern(path_, cut);
    if (path == known) paths_.graph_.Add(path_);
    return path;
  }

  [[gnu::noinline]] uint32_t KeepLibraryCalls() {
    if (calls_.empty()) return 0;
    std::vector<uint32_t> pairs;
    for (const auto& [step, called] : calls_) {
      if (step + 1 < path_.size()) paths_.called_back_.insert(path_[step]);
      pairs.insert(pairs.end(), {step, paths_.libraries_.Intern(called, false)});
    }
    return paths_.library_calls_.Intern(pairs, false);
  }

  const StackTable& table_;
  CallPaths& paths_;
  std::vector<Step> steps_;  // by frame
  Methods path_;
  std::vector<std::pair<uint32_t, Methods>> calls_;  // into libraries, by step of the path
};

void CallPaths::Add(const StackTable& table, const std::vector<bool>& wanted) {
  Reducer reducer(table, *this);
  std::vector<Reduced>& stacks = stacks_[&table];
  stacks.resize(wanted.size());
  for (StackId stack = 0; stack < wanted.size(); ++stack) {
    if (wanted[stack]) stacks[stack] = reducer.Reduce(table.stacks[stack]);
  }
}

MethodsView CallPaths::LibrariesAfter(const Reduced& stack, size_t step) const {
  for (auto pairs = library_calls_[stack.libraries]; !pairs.empty(); pairs = pairs.subspan(2)) {
    if (pairs[0] == step) return libraries_[pairs[1]];
  }
  return {};
}

CallPath CallPaths::Of(const StackTable& table, StackId stack) const {
  const Reduced& reduced = stacks_.at(&table)[stack];
  const MethodsView recorded = own_paths_[reduced.path];
  CallPath path;
  path.methods = recorded;
  path.owner = reduced.owner;
  if (own_paths_.IsMarked(reduced.path) && !recorded.empty()) {
    Methods methods(recorded.begin(), recorded.end());
    while (const NameId caller = graph_.OnlyCaller(methods.front())) {
      if (std::ranges::count(methods, caller) != 0) break;
      methods.insert(methods.begin(), caller);
    }
    path.restored = std::make_shared<const Methods>(std::move(methods));
    path.methods = *path.restored;
  }
  if (path.own() == 0) return path;
  path.libraries = LibrariesAfter(reduced, recorded.size() - 1);
  path.filters = CountFilters(path.methods);
  const size_t restored = path.methods.size() - recorded.size();
  if (path.filters > restored)
    path.framework = LibrariesAfter(reduced, path.filters - restored - 1);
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

size_t CallPaths::InnermostNonHelper(MethodsView methods) const {
  size_t index = std::max<size_t>(methods.size(), 1) - 1;
  while (index > 0 && IsHelper(methods[index])) --index;
  return index;
}

size_t CallPaths::CountFilters(MethodsView methods) const {
  size_t count = 0;
  for (size_t index = 0; index < methods.size() && !called_back_.empty(); ++index) {
    if (called_back_.contains(methods[index])) count = index + 1;
    if (graph_.HasSeveralCallees(methods[index])) break;
  }
  return count;
}

}  // namespace spanprof
