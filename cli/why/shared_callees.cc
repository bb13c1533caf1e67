#include "cli/why/shared_callees.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <string_view>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_set.h"

namespace spanprof {
namespace {

struct CallSite {
  const ComparedStack* stack;
  size_t index;
};

// Where the methods begin that may be a shared callee. Those above only dispatch to other code.
// Of methods that always run together the first stands for all, but a lock is where it is taken.
size_t FirstCallee(const ComparedStack& stack, const CallPaths& paths) {
  if (stack.owner < Owner::kLibrary) return stack.size();
  if (stack.owner == Owner::kLibrary) return 1;
  size_t index = paths.InnermostNonHelper(stack.methods);
  while (index > stack.filters && stack.kind() != TimeKind::kLock &&
         paths.graph().IsOnlyCall(stack.methods[index - 1], stack.methods[index]))
    --index;
  return std::max<size_t>(index, 1);
}

// A method with one caller has that one's callers. Gives the index of the method that they call.
size_t CalledAt(const CallSite& site, const CallPaths& paths) {
  size_t index = site.index;
  while (index > std::max<size_t>(site.stack->filters, 1) && index < site.stack->own() &&
         !paths.graph().HasSeveralCallers(site.stack->methods[index]))
    --index;
  return index;
}

// One method of the application is one caller, by whichever way it reaches a library. Outside the
// application's handlers, each of the framework's ways is a caller of its own.
Methods CallerOf(const ComparedStack& stack, size_t index) {
  if (const size_t above = std::min(index, stack.own()); above > stack.filters)
    return {stack.methods[above - 1]};
  Methods way;
  for (size_t step = 0; step < index; ++step) way.push_back(stack[step]);
  if (index < stack.own()) way.insert(way.end(), stack.framework.begin(), stack.framework.end());
  return way;
}

// "ch.qos." of "ch.qos.logback.classic.Logger.info".
std::string_view LibraryOf(std::string_view name) {
  return name.substr(0, name.find('.', name.find('.') + 1) + 1);
}

std::vector<const StackTime*> StackTimesAt(std::span<const CallSite> sites) {
  std::vector<const StackTime*> times;
  for (const CallSite& site : sites) times.push_back(site.stack->time);
  return times;
}

using TimesByCaller = std::map<Methods, std::vector<const StackTime*>>;

// Among stacks of one kind of time.
class CalleeSearch {
 public:
  CalleeSearch(const Evidence& evidence, const CallPaths& paths, double min_change,
               size_t extra_callers)
      : evidence_(evidence),
        paths_(paths),
        min_change_(min_change),
        extra_callers_(extra_callers) {}

  void Add(const ComparedStack& stack) {
    for (size_t index = FirstCallee(stack, paths_); index < stack.size(); ++index) {
      std::vector<CallSite>& sites = sites_[stack[index]];
      if (sites.empty() || sites.back().stack != &stack) sites.push_back({&stack, index});
    }
  }

  // The largest change first. A stack counts for one callee only.
  void Run(Callees& found) {
    std::vector<std::pair<double, NameId>> candidates;
    for (const auto& [callee, sites] : sites_) {
      if (const double change = std::abs(evidence_.Change(StackTimesAt(sites)));
          change >= min_change_)
        candidates.emplace_back(-change, callee);
    }
    std::ranges::sort(candidates);
    for (const auto& [change, candidate] : candidates) {
      if (!IsShared(candidate)) continue;
      const NameId callee = EntryPointOf(candidate);
      found.insert(callee);
      for (const CallSite& site : sites_[callee]) taken_.insert(site.stack);
    }
  }

 private:
  std::span<const CallSite> FreeSites(NameId callee) {
    std::vector<CallSite>& sites = sites_[callee];
    std::erase_if(sites, [&](const CallSite& site) { return taken_.contains(site.stack); });
    return sites;
  }

  [[nodiscard]] static CallSite Heaviest(std::span<const CallSite> sites) {
    return std::ranges::max(sites, {}, [](const CallSite& site) {
      return std::tie(site.stack->time->entry->time, site.stack->time->key);
    });
  }

  // Waiters for one lock share more than a callee. A method that calls only the JDK may be just
  // a helper that several causes use.
  [[nodiscard]] size_t LeastCallers(const CallSite& site) const {
    if (site.stack->kind() == TimeKind::kLock) return 2;
    return (site.index + 1 == site.stack->size() ? 4 : 3) + extra_callers_;
  }

  bool IsShared(NameId callee) {
    const std::span<const CallSite> sites = FreeSites(callee);
    const double change = evidence_.Change(StackTimesAt(sites));
    if (std::abs(change) < min_change_ || IsSleepHelper(paths_.Name(callee))) return false;
    TimesByCaller callers;
    for (const CallSite& site : sites) {
      const ComparedStack& stack = *site.stack;
      const size_t index = CalledAt(site, paths_);
      // The parts of new code changed for one reason, so they are one caller.
      callers[stack.new_code.value_or(index) < index ? Methods{stack[*stack.new_code]}
                                                     : CallerOf(stack, index)]
          .push_back(stack.time);
    }
    const size_t many = LeastCallers(Heaviest(sites));
    return callers.size() >= many && MostChangedAlike(callers, change) &&
           RemainsWithout(many - 1, callers, change);
  }

  // If only some callers' time changed, then it is what they ask of the callee that did.
  [[nodiscard]] bool MostChangedAlike(const TimesByCaller& callers, double change) const {
    const size_t base = change > 0 ? 0 : 1;
    size_t changed = 0;
    size_t steady = 0;
    for (const auto& [caller, times] : callers) {
      const std::array<double, 2> time = evidence_.PerRequest(times);
      if (time[1 - base] - time[base] > std::abs(change) * 0.75) return false;
      if (time[1 - base] > time[base] * 1.25) {
        ++changed;
      } else if (Evidence::Samples(times)[base] >= kLeastSamples) {
        ++steady;
      }
    }
    return changed > 2 * steady;
  }

  // Whether a tenth of the change is still there without the `count` largest callers.
  [[nodiscard]] bool RemainsWithout(size_t count, const TimesByCaller& callers,
                                    double change) const {
    std::multimap<double, StackTimes> largest_first;
    for (const auto& [caller, times] : callers)
      largest_first.emplace(-evidence_.Change(times) * change, times);
    std::vector<const StackTime*> rest;
    for (const auto& [size, times] : largest_first | std::views::drop(count))
      rest.insert(rest.end(), times.begin(), times.end());
    return evidence_.Change(rest) / change >= 0.1 && evidence_.IsSignificant(rest, 0);
  }

  // All the frames of a chain of calls have the same callers. The one to name is the application's,
  // or else that by which the innermost library is entered.
  NameId EntryPointOf(NameId shared) {
    const auto time_in = [&](NameId callee) {
      const std::array<double, 2> time = evidence_.PerRequest(StackTimesAt(FreeSites(callee)));
      return std::max(time[0], time[1]);
    };
    const double whole = time_in(shared);
    const ComparedStack& stack = *Heaviest(FreeSites(shared)).stack;
    std::vector<size_t> covering;
    for (size_t index = FirstCallee(stack, paths_); index < stack.size(); ++index) {
      if (time_in(stack[index]) >= whole * 0.98) covering.push_back(index);
    }
    const std::string_view innermost = LibraryOf(paths_.Name(stack[covering.back()]));
    for (const size_t index : covering) {
      if ((index < stack.own() || LibraryOf(paths_.Name(stack[index])) == innermost) &&
          IsShared(stack[index]))
        return stack[index];
    }
    return shared;
  }

  const Evidence& evidence_;
  const CallPaths& paths_;
  double min_change_;
  size_t extra_callers_;
  std::map<NameId, std::vector<CallSite>> sites_;
  absl::flat_hash_set<const ComparedStack*> taken_;
};

}  // namespace

Callees FindSharedCallees(std::span<const ComparedStack> stacks, const Evidence& evidence,
                          const CallPaths& paths, double min_change, size_t extra_callers) {
  std::map<TimeKind, CalleeSearch> by_kind;
  for (const ComparedStack& stack : stacks)
    by_kind.try_emplace(stack.kind(), evidence, paths, min_change, extra_callers)
        .first->second.Add(stack);
  Callees found;
  for (auto& [kind, search] : by_kind) search.Run(found);
  return found;
}

std::optional<NameId> SharedCalleeIn(const ComparedStack& stack, const Callees& callees,
                                     const CallPaths& paths) {
  std::optional<NameId> found;
  for (size_t index = FirstCallee(stack, paths); index < stack.size(); ++index) {
    if (!callees.contains(stack[index])) continue;
    // Of two entry points of a library, the inner one has the other's callers too.
    found = stack[index];
    if (index < stack.own()) break;
  }
  return found;
}

std::vector<Caller> CallersOf(NameId callee, std::span<const ComparedStack* const> stacks,
                              const Evidence& evidence, const CallPaths& paths) {
  std::vector<const StackTime*> all;
  TimesByCaller by_way;
  for (const ComparedStack* stack : stacks) {
    all.push_back(stack->time);
    size_t index = 0;
    while (index < stack->size() && (*stack)[index] != callee) ++index;
    if (index > 0 && index < stack->size() && CalledAt({stack, index}, paths) == index)
      by_way[CallerOf(*stack, index)].push_back(stack->time);
  }
  // A framework's way to the callee is known by its last method that no other way has.
  absl::flat_hash_map<NameId, size_t> ways;
  for (const auto& [way, members] : by_way) {
    for (const NameId name : std::set(way.begin(), way.end())) ++ways[name];
  }
  std::map<NameId, double> times;
  for (const auto& [way, members] : by_way) {
    const NameId rarest =
        std::ranges::min(std::views::reverse(way), {}, [&](NameId name) { return ways[name]; });
    times[rarest] += evidence.Change(members);
  }
  const double change = evidence.Change(all);
  std::vector<Caller> callers;
  for (const auto& [name, time] : times) {
    if (time * change > 0) callers.push_back({paths.Name(name), time});
  }
  std::ranges::sort(callers, {}, [](const Caller& caller) {
    return std::tuple(-std::abs(caller.time), std::string_view(caller.frame));
  });
  return callers;
}

}  // namespace spanprof
