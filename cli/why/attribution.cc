#include "cli/why/attribution.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>
#include <utility>

namespace spanprof {
namespace {

// Where the callers are those of all tags, or nothing is compared, it takes more of them to show
// that their callee is the cause.
constexpr size_t kExtraCallers = 2;

// The paths lie anywhere in many megabytes.
void PrefetchAhead(std::span<const ComparedStack> stacks, const ComparedStack& current) {
  constexpr size_t kNamesInLine = 64 / sizeof(NameId);
  const size_t ahead = std::min<size_t>(&current - stacks.data() + 4, stacks.size() - 1);
  const MethodsView methods = stacks[ahead].methods;
  for (size_t index = 0; index < methods.size(); index += kNamesInLine)
    __builtin_prefetch(&methods[index]);
}

// What baseline requests were seen to run; in both groups, if both have such requests.
class Baseline {
 public:
  Baseline(std::span<const ComparedStack> stacks, bool has_base, size_t names)
      : samples_(names), has_base_(has_base) {
    for (const ComparedStack& stack : stacks) {
      PrefetchAhead(stacks, stack);
      if (!Counts(stack)) continue;
      const size_t side = has_base ? stack.time->side : 0;
      has_both_ |= side == 1;
      // An event that measures a wait has no samples.
      const double samples = std::max(stack.time->entry->samples, 1.0);
      for (const NameId name : stack.methods) samples_[name][side] += samples;
    }
    for (NameId name = 0; name < names; ++name) is_known_ |= SamplesIn(name) > 0;
  }

  // The first of the stack's methods that only the other requests run.
  [[nodiscard]] std::optional<size_t> NewCodeIn(const ComparedStack& stack,
                                                const CallPaths& paths) const {
    if (Counts(stack) && !has_both_) return std::nullopt;
    // Requests without any sample did not compute for long, but may make the same calls that wait.
    if (!is_known_ && stack.kind() != TimeKind::kCpu) return std::nullopt;
    // Every request runs its handler, though that may be too quick to be sampled.
    const size_t first = stack.filters == 0 ? 0 : stack.filters + 1;
    const MethodsView methods = stack.methods;
    size_t index = first;
    while (index < methods.size() && SamplesIn(methods[index]) > 0) ++index;
    if (index >= methods.size()) return std::nullopt;
    // A stray sample in a method that calls just one helper does not show that the call is new.
    while (index > first && paths.IsHelper(methods[index]) &&
           !paths.graph().HasSeveralCallees(methods[index - 1]) &&
           SamplesIn(methods[index - 1]) < kLeastSamples)
      --index;
    return index;
  }

 private:
  [[nodiscard]] bool Counts(const ComparedStack& stack) const {
    return (!has_base_ || stack.time->entry->baseline) && !stack.methods.empty();
  }
  [[nodiscard]] double SamplesIn(NameId name) const {
    return has_both_ ? std::ranges::min(samples_[name]) : samples_[name][0];
  }

  std::vector<std::array<double, 2>> samples_;  // by name and group
  bool has_base_;
  bool has_both_ = false;
  bool is_known_ = false;
};

std::vector<ComparedStack> ReduceStacks(std::span<const StackTime> times, const Evidence& evidence,
                                        const CallPaths& paths) {
  std::vector<ComparedStack> stacks;
  stacks.reserve(times.size());
  for (const StackTime& time : times) {
    const StackTable& table = evidence.group(time.side).profile->stacks;
    stacks.push_back(
        {BlamesCode(time.key.kind) ? paths.Of(table, time.key.stack) : CallPath(), &time});
  }
  const Baseline baseline(stacks, evidence.has_base(), paths.name_count());
  for (ComparedStack& stack : stacks) stack.new_code = baseline.NewCodeIn(stack, paths);
  return stacks;
}

// The innermost method that is no helper. New code is named itself, and not by what its helpers do.
size_t InnermostToBlame(const ComparedStack& stack, const CallPaths& paths) {
  if (!stack.new_code) return paths.InnermostNonHelper(stack.methods);
  size_t index = *stack.new_code;
  for (; index + 1 < stack.methods.size(); ++index) {
    const NameId next = stack.methods[index + 1];
    // Normal requests mostly take the same lock, only without waiting.
    if (paths.IsHelper(next) ||
        (stack.kind() != TimeKind::kLock && paths.IsPrivateHelper(stack.methods[index], next)))
      break;
  }
  return index;
}

// A stack on its way to a cause.
struct Member {
  const ComparedStack* stack;
  size_t innermost = 0;  // the last of its methods that may be named
  size_t depth = 0;      // the method under which it is grouped with others
};

// Of the stacks of one kind of time that have the same marker.
class CauseGroups {
 public:
  CauseGroups(const Evidence& evidence, const CallPaths& paths, double min_change,
              const Callees& shared)
      : evidence_(evidence), paths_(paths), min_change_(min_change), shared_(shared) {}

  // Stacks in one shared callee, or under the same new code, changed for one reason.
  void Add(const ComparedStack& stack) {
    if (stack.methods.empty()) {
      groups_[0].members.push_back({&stack});
      return;
    }
    const size_t innermost = InnermostToBlame(stack, paths_);
    const size_t depth = stack.new_code.value_or(innermost);
    const NameId name = SharedCalleeIn(stack, shared_, paths_).value_or(stack.methods[depth]);
    Place({&stack, innermost, depth}, name);
  }

  // So did those that are too small to tell apart. Deepest first, so that they meet in their common
  // caller. What is still too small at the root becomes [many_methods].
  void MergeSmallIntoCallers() {
    std::vector<Member> moving;
    for (size_t depth = names_by_depth_.size(); depth-- > 0;) {
      moving.clear();
      for (const NameId name : names_by_depth_[depth]) {
        Group& group = groups_[name];
        if (shared_.contains(name) || group.is_large) continue;
        group.is_large = evidence_.IsSignificant(StackTimesOf(group.members),
                                                 depth == 0 ? min_change_ / 2 : min_change_);
        if (group.is_large) continue;
        const auto is_here = [&](const Member& member) { return member.depth == depth; };
        std::ranges::copy_if(group.members, std::back_inserter(moving), is_here);
        std::erase_if(group.members, is_here);
      }
      for (const Member& member : moving) {
        if (depth == 0) {
          groups_[0].members.push_back(member);
        } else {
          Place({member.stack, member.innermost, depth - 1}, member.stack->methods[depth - 1]);
        }
      }
    }
  }

  void AppendSignificant(std::vector<Attribution>& causes) const {
    std::vector<NameId> names;
    for (const auto& [name, group] : groups_) names.push_back(name);
    std::ranges::sort(names);
    for (const NameId name : names) {
      const std::vector<Member>& members = groups_.at(name).members;
      Attribution cause{.frame = name, .stacks = StackTimesOf(members), .callers = {}};
      if (!evidence_.IsSignificant(cause.stacks, min_change_ / 2)) continue;
      const size_t side = evidence_.Change(cause.stacks) > 0 ? 1 : 0;
      std::vector<Member> slower = members;
      std::erase_if(slower, [&](const Member& one) { return one.stack->time->side != side; });
      cause.has_methods = std::ranges::any_of(
          slower, [](const Member& one) { return !one.stack->methods.empty(); });
      if (shared_.contains(name)) {
        std::vector<const ComparedStack*> stacks;
        for (const Member& member : members) stacks.push_back(member.stack);
        cause.callers = CallersOf(name, stacks, evidence_, paths_);
      } else if (name != 0) {
        cause.frame = InnermostInCommon(std::move(slower));
      }
      causes.push_back(std::move(cause));
    }
  }

 private:
  struct Group {
    std::vector<Member> members;
    bool is_large = false;
  };

  void Place(const Member& member, NameId name) {
    groups_[name].members.push_back(member);
    if (name == 0) return;
    if (member.depth >= names_by_depth_.size()) names_by_depth_.resize(member.depth + 1);
    names_by_depth_[member.depth].insert(name);
  }

  static std::vector<const StackTime*> StackTimesOf(std::span<const Member> members) {
    std::vector<const StackTime*> times;
    times.reserve(members.size());
    for (const Member& member : members) times.push_back(member.stack->time);
    return times;
  }

  // A stray sample in another callee does not make the caller the cause.
  static NameId InnermostInCommon(std::vector<Member> members) {
    constexpr double kNearlyAll = 0.95;
    double whole = 0;
    for (const Member& one : members) whole += one.stack->time->entry->time;
    NameId common = members[0].stack->methods[members[0].depth];
    for (size_t steps = 1;; ++steps) {
      const auto next_of = [&](const Member& one) -> NameId {
        return one.depth + steps <= one.innermost ? one.stack->methods[one.depth + steps] : 0;
      };
      std::map<NameId, double> times;
      for (const Member& one : members) times[next_of(one)] += one.stack->time->entry->time;
      const auto heaviest =
          std::ranges::max_element(times, {}, [](auto one) { return one.second; });
      if (heaviest->first == 0 || heaviest->second < whole * kNearlyAll) return common;
      common = heaviest->first;
      std::erase_if(members, [&](const Member& one) { return next_of(one) != common; });
    }
  }

  const Evidence& evidence_;
  const CallPaths& paths_;
  double min_change_;
  const Callees& shared_;
  absl::flat_hash_map<NameId, Group> groups_;
  std::vector<std::set<NameId>> names_by_depth_;  // of the groups that have members there
};

}  // namespace

std::vector<Attribution> Attribute(std::span<const StackTime> times, const Evidence& evidence,
                                   const CallPaths& paths, double min_change, Callees shared) {
  min_change = std::max(min_change, 1.0);
  const std::vector<ComparedStack> stacks = ReduceStacks(times, evidence, paths);
  shared.merge(FindSharedCallees(stacks, evidence, paths, min_change / 2,
                                 evidence.has_base() ? 0 : kExtraCallers));
  std::map<std::pair<TimeKind, std::string_view>, CauseGroups> by_kind;
  for (const ComparedStack& stack : stacks) {
    by_kind
        .try_emplace({stack.kind(), evidence.MarkerOf(*stack.time)}, evidence, paths, min_change,
                     shared)
        .first->second.Add(stack);
  }
  std::vector<Attribution> causes;
  for (auto& [kind, groups] : by_kind) {
    groups.MergeSmallIntoCallers();
    groups.AppendSignificant(causes);
  }
  return causes;
}

Callees FindCalleesOfAllTags(std::span<const StackTime> times, const Evidence& evidence,
                             const CallPaths& paths, double min_change) {
  return FindSharedCallees(ReduceStacks(times, evidence, paths), evidence, paths,
                           std::max(min_change, 1.0) / 2, kExtraCallers);
}

}  // namespace spanprof
