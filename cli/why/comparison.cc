#include "cli/why/comparison.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "cli/why/typical_stack.h"

namespace spanprof {
namespace {

// Where the callers are those of all tags, or nothing is compared, it takes more of them to show
// that their callee is the cause.
constexpr size_t kExtraCallers = 2;

class Comparison {
 public:
  Comparison(const std::array<RequestGroup, 2>& groups, const CallPaths& paths, double least)
      : evidence_(groups), paths_(paths), least_(std::max(least, 1.0)) {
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

  [[nodiscard]] Callees FindShared(size_t extra_callers) const {
    return FindSharedCallees(charges_, evidence_, paths_, least_ / 2, extra_callers);
  }

  std::vector<Difference> Run(Callees shared) {
    shared.merge(FindShared(evidence_.has_base() ? 0 : kExtraCallers));
    for (Charge& charge : charges_) {
      if (!charge.path.empty()) charge.frame = charge.path[charge.depth];
      if (ChargeToSharedCallee(charge, shared, evidence_, paths_))
        shared_frames_.insert(charge.frame);
      members_[KeyOf(charge)].push_back(&charge);
    }
    RollUp();
    std::vector<Difference> differences;
    for (const auto& [key, charges] : members_) {
      if (evidence_.Matters(charges, least_ / 2)) differences.push_back(Describe(key, charges));
    }
    return differences;
  }

 private:
  struct Key {
    TimeKind kind;
    NameId name;
    std::string_view stop;
    auto operator<=>(const Key&) const = default;
  };

  static Key KeyOf(const Charge& charge) {
    return {.kind = charge.account.kind,
            .name = charge.frame,
            .stop = StopFrame(charge.account.kind, charge.account.exact)};
  }

  // Charges each stack to its first method that typical requests are never seen in. If they run all
  // of them, only for less long, to the last that is no helper of several others.
  void FindPartings() {
    std::array<absl::flat_hash_set<NameId>, 2> typical;
    for (const Charge& charge : charges_) {
      if (charge.entry->typical || !evidence_.has_base())
        typical[evidence_.has_base() ? charge.side : 0].insert(charge.path.begin(),
                                                               charge.path.end());
    }
    for (const NameId name : typical[0]) {
      if (typical[1].empty() || typical[1].contains(name)) common_.insert(name);
    }
    for (Charge& charge : charges_) {
      const CallPath& path = charge.path;
      while (charge.depth < path.size() && common_.contains(path[charge.depth])) ++charge.depth;
      // Without any sample of typical requests, all that is known of a wait is who makes it.
      if (common_.empty() && charge.account.kind != TimeKind::kCpu) charge.depth = path.size();
      charge.novel = charge.depth < path.size() && !common_.empty();
      if (!path.empty() && charge.depth == path.size()) {
        --charge.depth;
        while (charge.depth > 0 && paths_.IsHelper(path[charge.depth])) --charge.depth;
      }
      charge.parting = charge.depth;
    }
  }

  // Deepest first, so that small differences meet in their common caller. What even the outermost
  // methods cannot claim meets under no name.
  void RollUp() {
    std::vector<std::vector<Charge*>> levels;
    for (Charge& charge : charges_) {
      if (charge.frame == 0 || shared_frames_.contains(charge.frame)) continue;
      levels.resize(std::max(levels.size(), charge.depth + 1));
      levels[charge.depth].push_back(&charge);
    }
    std::set<Key> standing;
    for (size_t depth = levels.size(); depth-- > 0;) {
      std::set<Key> keys;
      for (const Charge* charge : levels[depth]) keys.insert(KeyOf(*charge));
      for (const Key& key : keys) {
        if (standing.contains(key) || shared_frames_.contains(key.name) ||
            evidence_.Matters(members_[key], depth == 0 ? least_ / 2 : least_)) {
          standing.insert(key);
        } else {
          std::erase_if(members_[key], [&](const Charge* one) { return one->depth == depth; });
        }
      }
      std::erase_if(levels[depth], [&](Charge* one) { return standing.contains(KeyOf(*one)); });
      for (Charge* charge : levels[depth]) {
        charge->frame = depth == 0 ? 0 : charge->path[--charge->depth];
        members_[KeyOf(*charge)].push_back(charge);
        if (depth > 0) levels[depth - 1].push_back(charge);
      }
    }
  }

  // A method that only passes the call on takes no time in normal requests, so no sample shows that
  // they run it too. This steps over those, but not into a shared helper or, as a rule, the leaf.
  [[nodiscard]] NameId SkipDispatchers(Charges charges) const {
    const CallGraph& graph = paths_.graph();
    const Charge& first = *charges[0];
    const size_t gateway = paths_.GatewayLength(first.path);
    const size_t handler = gateway == 0 ? first.path.size() : gateway;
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
                              graph.HasSeveralCallees(name) || first.depth + steps == handler ||
                              absl::StrContains(paths_.Name(name), ".lambda$");
      if (!all_go_on || common_.contains(next) || paths_.IsHelper(next) || (is_leaf && !dispatches))
        break;
    }
    return first.path[first.depth + steps];
  }

  [[nodiscard]] Difference Describe(const Key& key, Charges charges) const {
    Difference difference;
    difference.kind = key.kind;
    difference.time = evidence_.PerRequest(charges);
    difference.samples = Evidence::Samples(charges);
    const size_t side = difference.change() > 0 ? 1 : 0;
    const Profile& profile = *evidence_.group(side).profile;
    difference.slow_requests = TimesOf(charges, side).size();
    std::vector<const Charge*> own(charges.begin(), charges.end());
    std::erase_if(own, [&](const Charge* charge) { return charge->side != side; });
    if (shared_frames_.contains(key.name)) {
      difference.frame = paths_.Name(key.name);
      difference.callers = CallersOf(key.name, charges, evidence_, paths_);
    } else {
      difference.frame = key.name != 0 ? paths_.Name(SkipDispatchers(own)) : Marker(key, own);
    }
    difference.stack =
        key.name != 0
            ? NamedStack(profile.stacks, TypicalCharge(charges, side, evidence_)->account.stack)
            : NamedStack(difference.frame);
    if (key.kind != TimeKind::kLock) return difference;
    if (const Charge* holding = TypicalHolding(charges, side, evidence_)) {
      difference.holder_thread = profile.threads[holding->account.holder].name;
      difference.holder_frame = NameOrNone(profile.stacks, holding->account.holder_method);
      difference.holder = NamedStack(profile.stacks, holding->account.holder_stack);
    }
    return difference;
  }

  static std::string_view Marker(const Key& key, Charges charges) {
    if (!key.stop.empty()) return key.stop;
    if (key.kind == TimeKind::kInactive) return "[inactive]";
    if (key.kind == TimeKind::kRunnable) return "[waiting_for_cpu]";
    return std::ranges::all_of(charges, [](const Charge* one) { return one->path.empty(); })
               ? kNoStackName
               : kManyMethodsFrame;
  }

  Evidence evidence_;
  const CallPaths& paths_;
  double least_;
  std::vector<Charge> charges_;
  absl::flat_hash_set<NameId> common_;
  absl::flat_hash_set<NameId> shared_frames_;
  std::map<Key, std::vector<const Charge*>> members_;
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
                                double least, const Callees& shared) {
  return Comparison(groups, paths, least).Run(shared);
}

Callees FindCalleesOfAllTags(const std::array<RequestGroup, 2>& groups, const CallPaths& paths,
                             double least) {
  return Comparison(groups, paths, least).FindShared(kExtraCallers);
}

std::vector<Difference> WhereTimeGoes(const RequestGroup& group, const CallPaths& paths) {
  const Ledger nothing;
  const std::array<RequestGroup, 2> groups = {{{&nothing, group.profile}, group}};
  const double least = group.ledger->mean() / 10;
  std::vector<Difference> parts = Compare(groups, paths, least);
  if (const double left = LeftUnexplained(groups, least); left > 0)
    parts.push_back(Unexplained(left));
  std::ranges::sort(parts, {}, [](const Difference& part) {
    return std::tuple(-part.change(), part.kind, std::string_view(part.frame));
  });
  return parts;
}

double LeftUnexplained(const std::array<RequestGroup, 2>& groups, double least) {
  const double change = groups[1].ledger->mean() - groups[0].ledger->mean();
  const double left = groups[1].ledger->Unaccounted() - groups[0].ledger->Unaccounted();
  double variance = 0;
  for (const RequestGroup& group : groups) {
    // A stretch of time gets its due number of samples, give or take one.
    const double grain = group.ledger->Grain(TimeKind::kWait);
    variance += group.ledger->PerRequest(grain * std::min(group.ledger->mean(), grain / 2));
  }
  const Ledger& more = *groups[change > 0 ? 1 : 0].ledger;
  const double noise = std::max(kLeastDeviations * std::sqrt(variance),
                                more.PerRequest(kLeastSamples * more.Grain(TimeKind::kWait)));
  return left * change > 0 && std::abs(left) >= std::max(least, noise) ? left : 0;
}

}  // namespace spanprof
