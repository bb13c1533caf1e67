#include "cli/why/shared_callees.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <string_view>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "cli/why/holder_frames.h"

namespace spanprof {
namespace {

// A charge's methods from the root on: the application's, and then the libraries' below them.
struct CallChain {
  CallChain(const Charge& of, const Evidence& evidence, const CallPaths& paths) : charge(&of) {
    if (of.path.empty()) return;
    const StackTable& table = evidence.group(of.side).profile->stacks;
    const Owner owner = paths.OwnerOfPath(table, of.account.stack);
    if (owner < Owner::kLibrary) return;
    names = of.path;
    if (owner != Owner::kApplication) return;
    own = names.size();
    gateway = paths.GatewayLength(of.path);
    std::ranges::copy(paths.LibrariesAfter(table, of.account.stack, 0), std::back_inserter(names));
    if (gateway != 0) framework = paths.LibrariesAfter(table, of.account.stack, own - gateway);
  }

  [[nodiscard]] Callee CalleeAt(size_t index) const {
    return {names[index], index + 1 < own ? names[index + 1] : 0};
  }

  // One method of the application is one caller, by whichever way it reaches a library. Each way
  // by which a framework does so, outside the application's handlers, is a caller of its own.
  [[nodiscard]] CallPath CallerAt(size_t index) const {
    if (index > own && own == gateway) {
      const auto way = std::span(names).first(index);
      return {way.begin(), way.end()};
    }
    if (index == gateway && index < own && !framework.empty())
      return {framework.begin(), framework.end()};
    return {names[std::min(index, own) - 1]};
  }

  // The method above `index` that only one group runs, if any. A handler does not count: all
  // requests run it, though it may be too quick to be sampled.
  [[nodiscard]] NameId NoveltyAbove(size_t index) const {
    const size_t first = std::max(charge->parting, gateway == 0 ? 0 : gateway + 1);
    return charge->novel && first < std::min(index, charge->path.size()) ? names[first] : 0;
  }

  const Charge* charge;
  CallPath names;
  size_t own = 0;                     // how many are the application's
  size_t gateway = 0;                 // see CallPaths::GatewayLength()
  std::span<const NameId> framework;  // what the gateway calls
};

struct CallSite {
  const CallChain* chain;
  size_t index;
};

// "ch.qos." of "ch.qos.logback.classic.Logger.info".
std::string_view LibraryOf(std::string_view name) {
  return name.substr(0, name.find('.', name.find('.') + 1) + 1);
}

std::vector<const Charge*> ChargesAt(std::span<const CallSite> sites) {
  std::vector<const Charge*> charges;
  for (const CallSite& site : sites) charges.push_back(site.chain->charge);
  return charges;
}

class CalleeSearch {
 public:
  CalleeSearch(const Evidence& evidence, const CallPaths& paths, double least, size_t extra_callers)
      : evidence_(evidence), paths_(paths), least_(least), extra_callers_(extra_callers) {}

  // For charges of one kind.
  void Run(std::span<const CallChain> chains, Callees& found) {
    for (const CallChain& chain : chains) {
      for (size_t index = 1; index < chain.names.size(); ++index) {
        std::vector<CallSite>& sites = sites_[chain.CalleeAt(index)];
        if (sites.empty() || sites.back().chain != &chain) sites.push_back({&chain, index});
      }
    }
    std::vector<std::pair<double, Callee>> candidates;
    for (const auto& [callee, sites] : sites_) {
      if (const double change = std::abs(evidence_.Change(ChargesAt(sites))); change >= least_)
        candidates.emplace_back(-change, callee);
    }
    std::ranges::sort(candidates);
    for (const auto& [change, candidate] : candidates) {
      if (!IsShared(candidate)) continue;
      const Callee callee = EntranceTo(candidate);
      found.insert(callee);
      for (const CallSite& site : sites_[callee]) taken_.insert(site.chain);
    }
  }

 private:
  using Parts = std::map<CallPath, std::vector<const Charge*>>;

  std::span<const CallSite> FreeSites(const Callee& callee) {
    std::vector<CallSite>& sites = sites_[callee];
    std::erase_if(sites, [&](const CallSite& site) { return taken_.contains(site.chain); });
    return sites;
  }

  [[nodiscard]] static CallSite Heaviest(std::span<const CallSite> sites) {
    return std::ranges::max(sites, {}, [](const CallSite& site) {
      return std::tie(site.chain->charge->entry->time, site.chain->charge->account);
    });
  }

  // Waiters for one lock share more than a callee. A method that calls only the JDK may be just
  // a helper that several causes use.
  [[nodiscard]] size_t LeastCallers(const CallSite& site) const {
    if (site.chain->charge->account.kind == TimeKind::kLock) return 2;
    return (site.index + 1 == site.chain->names.size() ? 4 : 3) + extra_callers_;
  }

  bool IsShared(const Callee& callee) {
    const std::span<const CallSite> sites = FreeSites(callee);
    const std::vector<const Charge*> all = ChargesAt(sites);
    const double change = evidence_.Change(all);
    if (std::abs(change) < least_ || OnlyPassesTime(paths_.Name(callee.name))) return false;
    Parts callers;
    Parts novelties;
    for (const auto& [chain, index] : sites) {
      callers[chain->CallerAt(index)].push_back(chain->charge);
      if (const NameId novelty = chain->NoveltyAbove(index))
        novelties[{novelty}].push_back(chain->charge);
    }
    const size_t many = LeastCallers(Heaviest(sites));
    return callers.size() >= many && MostChangedAlike(callers, change) &&
           IsSpreadBeyond(callers, many - 1, all) && IsSpreadBeyond(novelties, many - 1, all);
  }

  // If only some callers' time changed, then it is what they ask of the callee that did.
  [[nodiscard]] bool MostChangedAlike(const Parts& callers, double change) const {
    const size_t base = change > 0 ? 0 : 1;
    size_t changed = 0;
    size_t steady = 0;
    for (const auto& [caller, charges] : callers) {
      const std::array<double, 2> time = evidence_.PerRequest(charges);
      if (time[1 - base] - time[base] > std::abs(change) * 0.75) return false;
      if (time[1 - base] > time[base] * 1.25) {
        ++changed;
      } else if (Evidence::Samples(charges)[base] >= kLeastSamples) {
        ++steady;
      }
    }
    return changed > 2 * steady;
  }

  // Whether the change of `all` is still there without the `count` largest of `parts`.
  [[nodiscard]] bool IsSpreadBeyond(const Parts& parts, size_t count,
                                    std::vector<const Charge*> all) const {
    const double change = evidence_.Change(all);
    std::vector<const Parts::mapped_type*> largest;
    for (const auto& [name, charges] : parts) largest.push_back(&charges);
    const auto size = [&](const auto* charges) { return -evidence_.Change(*charges) * change; };
    std::ranges::stable_sort(largest, {}, size);
    absl::flat_hash_set<const Charge*> left_out;
    for (const auto* charges : std::span(largest).first(std::min(count, largest.size())))
      left_out.insert(charges->begin(), charges->end());
    std::erase_if(all, [&](const Charge* charge) { return left_out.contains(charge); });
    return evidence_.Change(all) / change >= 0.1 && evidence_.Matters(all, 0);
  }

  // All the frames of a chain of calls have the same callers. The one to name is the application's,
  // or else that by which the innermost library is entered.
  Callee EntranceTo(const Callee& shared) {
    const auto time_in = [&](const Callee& callee) {
      const std::array<double, 2> time = evidence_.PerRequest(ChargesAt(FreeSites(callee)));
      return std::max(time[0], time[1]);
    };
    const double whole = time_in(shared);
    const CallChain& chain = *Heaviest(FreeSites(shared)).chain;
    std::vector<size_t> covering;
    for (size_t index = 1; index < chain.names.size(); ++index) {
      if (time_in(chain.CalleeAt(index)) >= whole * 0.98) covering.push_back(index);
    }
    const std::string_view innermost = LibraryOf(paths_.Name(chain.names[covering.back()]));
    for (const size_t index : covering) {
      if ((index < chain.own || LibraryOf(paths_.Name(chain.names[index])) == innermost) &&
          IsShared(chain.CalleeAt(index)))
        return chain.CalleeAt(index);
    }
    return shared;
  }

  const Evidence& evidence_;
  const CallPaths& paths_;
  double least_;
  size_t extra_callers_;
  std::map<Callee, std::vector<CallSite>> sites_;
  absl::flat_hash_set<const CallChain*> taken_;
};

}  // namespace

Callees FindSharedCallees(std::span<const Charge> charges, const Evidence& evidence,
                          const CallPaths& paths, double least, size_t extra_callers) {
  std::array<std::vector<CallChain>, kTimeKindCount> by_kind;
  for (const Charge& charge : charges)
    by_kind[static_cast<size_t>(charge.account.kind)].emplace_back(charge, evidence, paths);
  Callees found;
  for (const std::vector<CallChain>& chains : by_kind)
    CalleeSearch(evidence, paths, least, extra_callers).Run(chains, found);
  return found;
}

bool ChargeToSharedCallee(Charge& charge, const Callees& callees, const Evidence& evidence,
                          const CallPaths& paths) {
  if (callees.empty()) return false;
  const CallChain chain(charge, evidence, paths);
  size_t found = 0;
  for (size_t index = 1; index < chain.names.size(); ++index) {
    if (!callees.contains(chain.CalleeAt(index))) continue;
    // Of two entrances to a library, the inner one has the other's callers too.
    found = index;
    if (index < chain.own) break;
  }
  if (found == 0) return false;
  size_t named = found;
  for (size_t next = found + 1; next < chain.own && !paths.IsHelper(chain.names[next]); ++next) {
    if (charge.account.kind == TimeKind::kLock ||
        paths.graph().HasSeveralCallees(chain.names[next - 1]))
      named = next;
  }
  charge.frame = chain.names[named];
  if (named != found) charge.depth = charge.parting = named;
  return named == found;
}

std::vector<Caller> CallersOf(NameId callee, Charges charges, const Evidence& evidence,
                              const CallPaths& paths) {
  std::map<CallPath, std::vector<const Charge*>> by_way;
  for (const Charge* charge : charges) {
    const CallChain chain(*charge, evidence, paths);
    const size_t index = std::ranges::find(chain.names, callee) - chain.names.begin();
    if (index > 0 && index < chain.names.size()) by_way[chain.CallerAt(index)].push_back(charge);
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
  const double change = evidence.Change(charges);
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
