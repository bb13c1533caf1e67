#include "cli/why/comparison.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"

namespace spanprof {
namespace {

// Chance goes this many standard deviations one way once in 10,000 times.
constexpr double kLeastDeviations = 3.72;

// One entry of a ledger, and the frame that it is charged to.
struct Charge {
  size_t side;
  Ledger::Account account;
  const Ledger::Entry* entry;
  CallPath path;
  size_t depth = 0;
  size_t parting = 0;  // the depth before small differences were added up
};

struct Balance {
  std::array<double, 2> time{};  // of all requests together
  std::array<double, 2> samples{};
  bool stands_alone = false;
};

template <typename Key>
Key Heaviest(const std::map<Key, double>& weights) {
  if (weights.empty()) return {};
  return std::ranges::max_element(weights, {}, [](const auto& item) { return item.second; })->first;
}

class Comparison {
 public:
  Comparison(const std::array<RequestGroup, 2>& groups, const CallPaths& paths)
      : groups_(groups), paths_(paths) {
    for (size_t side = 0; side < groups.size(); ++side) {
      for (const auto& [account, entry] : groups[side].ledger->entries()) {
        // Whichever code these catch is not to blame.
        const bool blameless = account.kind == TimeKind::kGc || account.kind == TimeKind::kRunnable;
        charges_.push_back({.side = side,
                            .account = account,
                            .entry = &entry,
                            .path = blameless
                                        ? CallPath()
                                        : paths.Of(groups[side].profile->stacks, account.stack)});
      }
    }
    FindPartings();
  }

  std::vector<Difference> Run(double least) {
    RollUp(least);
    std::map<Key, std::vector<const Charge*>> members;
    for (const Charge& charge : charges_) members[KeyOf(charge)].push_back(&charge);
    std::vector<Difference> differences;
    for (const auto& [key, charges] : members) {
      if (Matters(balances_[key], least / 2)) differences.push_back(Describe(key, charges));
    }
    return differences;
  }

 private:
  struct Key {
    TimeKind kind;
    NameId name;
    std::string_view stop;
    auto operator<=>(const Key&) const = default;
    template <typename Hash>
    friend Hash AbslHashValue(Hash hash, const Key& key) {
      return Hash::combine(std::move(hash), key.kind, key.name, key.stop);
    }
  };

  static Key KeyOf(const Charge& charge) {
    return {.kind = charge.account.kind,
            .name = charge.path.empty() ? 0 : charge.path[charge.depth],
            .stop = StopFrame(charge.account.kind, charge.account.exact)};
  }

  // Charges each stack to its first method that typical requests are never seen in. If they run all
  // of them, only for less long, to the last that is no helper of several others.
  void FindPartings() {
    std::array<absl::flat_hash_set<NameId>, 2> typical;
    for (const Charge& charge : charges_) {
      if (charge.entry->typical)
        typical[charge.side].insert(charge.path.begin(), charge.path.end());
    }
    for (const NameId name : typical[0]) {
      if (typical[1].empty() || typical[1].contains(name)) common_.insert(name);
    }
    for (Charge& charge : charges_) {
      const CallPath& path = charge.path;
      while (charge.depth < path.size() && common_.contains(path[charge.depth])) ++charge.depth;
      if (path.empty() || charge.depth < path.size()) continue;
      --charge.depth;
      while (charge.depth > 0 && paths_.graph().HasSeveralCallers(path[charge.depth]))
        --charge.depth;
    }
  }

  void Book(const Charge& charge, double sign) {
    Balance& balance = balances_[KeyOf(charge)];
    balance.time[charge.side] += sign * charge.entry->time;
    balance.samples[charge.side] += sign * charge.entry->samples;
  }

  // Deepest first, so that small differences meet in their common caller.
  void RollUp(double least) {
    size_t deepest = 0;
    for (Charge& charge : charges_) {
      charge.parting = charge.depth;
      Book(charge, 1);
      deepest = std::max(deepest, charge.depth);
    }
    for (size_t depth = deepest; depth > 0; --depth) {
      for (auto& [key, balance] : balances_) balance.stands_alone |= Matters(balance, least);
      for (Charge& charge : charges_) {
        if (charge.depth != depth || balances_[KeyOf(charge)].stands_alone) continue;
        Book(charge, -1);
        --charge.depth;
        Book(charge, 1);
      }
    }
  }

  [[nodiscard]] std::array<double, 2> PerRequest(const Balance& balance) const {
    return {groups_[0].ledger->PerRequest(balance.time[0]),
            groups_[1].ledger->PerRequest(balance.time[1])};
  }

  // The likelihood-ratio test of two Poisson counts. It is fair to groups that were sampled at
  // different intervals, since each expects its share of samples at its own.
  [[nodiscard]] bool Matters(const Balance& balance, double least) const {
    const std::array<double, 2> time = PerRequest(balance);
    const size_t larger = time[1] > time[0] ? 1 : 0;
    if (std::abs(time[1] - time[0]) < least || balance.samples[larger] < kLeastSamples)
      return false;
    std::array<double, 2> exposure{};
    for (size_t side = 0; side < 2; ++side) {
      const size_t known = balance.samples[side] > 0.5 ? side : larger;
      exposure[side] = static_cast<double>(groups_[side].ledger->count()) * balance.samples[known] /
                       balance.time[known];
    }
    const double rate = (balance.samples[0] + balance.samples[1]) / (exposure[0] + exposure[1]);
    double deviance = 0;
    for (size_t side = 0; side < 2; ++side) {
      if (const double seen = balance.samples[side]; seen > 1e-6)
        deviance += 2 * seen * std::log(seen / (rate * exposure[side]));
    }
    return deviance >= kLeastDeviations * kLeastDeviations;
  }

  // A method that only passes the call on takes no time in normal requests, so no sample shows that
  // they run it too. This steps over those, but not into a shared helper or, as a rule, the leaf.
  [[nodiscard]] NameId SkipDispatchers(std::span<const Charge* const> charges) const {
    const CallGraph& graph = paths_.graph();
    const Charge& first = *charges[0];
    size_t steps = 0;
    for (; first.depth + steps + 1 < first.path.size(); ++steps) {
      const NameId name = first.path[first.depth + steps];
      const NameId next = first.path[first.depth + steps + 1];
      bool is_leaf = true;
      bool rolled_up = true;
      const bool all_go_on = std::ranges::all_of(charges, [&](const Charge* charge) {
        const size_t index = charge->depth + steps + 1;
        rolled_up &= index <= charge->parting;
        is_leaf &= index + 1 >= charge->path.size();
        return index < charge->path.size() && charge->path[index] == next;
      });
      if (all_go_on && rolled_up) continue;
      // Normal requests mostly take the same lock, only without waiting.
      const bool dispatches = first.account.kind == TimeKind::kLock ||
                              graph.HasSeveralCallees(name) ||
                              absl::StrContains(paths_.Name(name), ".lambda$");
      if (!all_go_on || common_.contains(next) || graph.HasSeveralCallers(next) ||
          (is_leaf && !dispatches))
        break;
    }
    return first.path[first.depth + steps];
  }

  Difference Describe(const Key& key, std::vector<const Charge*> charges) {
    Difference difference;
    difference.kind = key.kind;
    difference.time = PerRequest(balances_[key]);
    difference.samples = balances_[key].samples;
    const size_t side = difference.change() > 0 ? 1 : 0;
    std::erase_if(charges, [&](const Charge* charge) { return charge->side != side; });
    absl::flat_hash_set<uint64_t> requests;
    std::map<StackId, double> stacks;
    std::map<std::pair<StackId, ThreadId>, double> holders;
    for (const Charge* charge : charges) {
      const Ledger::Account& account = charge->account;
      requests.insert(charge->entry->requests.begin(), charge->entry->requests.end());
      stacks[account.stack] += charge->entry->time;
      if (account.holder != 0)
        holders[{account.holder_stack, account.holder}] += charge->entry->time;
    }
    difference.slow_requests = requests.size();
    const Profile& profile = *groups_[side].profile;
    if (key.name != 0) {
      difference.frame = paths_.Name(SkipDispatchers(charges));
      difference.stack = NamedStack(profile.stacks, Heaviest(stacks));
    } else {
      difference.frame = Marker(key);
      difference.stack = NamedStack(difference.frame);
    }
    if (!holders.empty() && holders.rbegin()->first.first != 0)
      std::erase_if(holders, [](const auto& item) { return item.first.first == 0; });
    if (const auto [stack, thread] = Heaviest(holders); thread != 0) {
      difference.holder_thread = profile.threads[thread].name;
      difference.holder_frame = OwnFrameName(profile.stacks, stack);
      difference.holder = NamedStack(profile.stacks, stack);
    }
    return difference;
  }

  static std::string_view Marker(const Key& key) {
    if (!key.stop.empty()) return key.stop;
    if (key.kind == TimeKind::kInactive) return "[inactive]";
    return key.kind == TimeKind::kRunnable ? "[waiting_for_cpu]" : kNoStackName;
  }

  std::array<RequestGroup, 2> groups_;
  const CallPaths& paths_;
  std::vector<Charge> charges_;
  absl::flat_hash_set<NameId> common_;
  absl::flat_hash_map<Key, Balance> balances_;
};

}  // namespace

Difference Unexplained(double change) {
  Difference difference;
  difference.frame = "[unexplained]";
  difference.stack = NamedStack(difference.frame);
  difference.time = {std::max(-change, 0.0), std::max(change, 0.0)};
  return difference;
}

void AddStacks(const RequestGroup& group, CallPaths& paths) {
  for (const auto& [account, entry] : group.ledger->entries())
    paths.Add(group.profile->stacks, account.stack);
}

std::vector<Difference> Compare(const std::array<RequestGroup, 2>& groups, const CallPaths& paths,
                                double least) {
  return Comparison(groups, paths).Run(std::max(least, 1.0));
}

double LeftUnexplained(const std::array<RequestGroup, 2>& groups,
                       std::span<const Difference> differences, double least, int64_t interval) {
  const double change = groups[1].ledger->mean() - groups[0].ledger->mean();
  double left = change;
  for (const Difference& difference : differences) left -= difference.change();
  const auto step = static_cast<double>(interval);
  double variance = 0;
  for (const RequestGroup& group : groups) {
    // A stretch of time gets its due number of samples, give or take one.
    variance += group.ledger->PerRequest(step * std::min(group.ledger->mean(), step / 2));
  }
  const auto requests = static_cast<double>(groups[change > 0 ? 1 : 0].ledger->count());
  const double noise =
      std::max(kLeastDeviations * std::sqrt(variance), kLeastSamples * step / requests);
  return left * change > 0 && std::abs(left) >= std::max(least, noise) ? left : 0;
}

}  // namespace spanprof
