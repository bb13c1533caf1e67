#include "cli/culprits/blamed_paths.h"

#include <re2/re2.h>

#include <algorithm>
#include <ranges>

#include "absl/container/flat_hash_set.h"
#include "absl/hash/hash.h"
#include "cli/culprits/stragglers.h"
#include "cli/timeline/frame_roles.h"

namespace spanprof {
namespace {

// Whether a method's blame comes by a route or two, while it is also seen on others. One that is
// slow for all of its callers is itself the culprit.
bool ServesOthers(const absl::flat_hash_map<size_t, uint64_t>& seen,
                  const absl::flat_hash_map<size_t, double>& blamed) {
  constexpr double kLeastPart = 0.3;
  constexpr uint64_t kLeastOtherUses = 3;
  double whole = 0;
  for (const auto& [route, weight] : blamed) whole += weight;
  const auto is_main = [&](size_t route) {
    const auto found = blamed.find(route);
    return found != blamed.end() && found->second >= whole * kLeastPart;
  };
  uint64_t other_uses = 0;
  for (const auto& [route, count] : seen) other_uses += is_main(route) ? 0 : count;
  return other_uses >= kLeastOtherUses && std::ranges::any_of(blamed | std::views::keys, is_main);
}

// "Client.call" says how something is done, and its caller says what.
bool SaysLessThanCaller(const StackTable& table, MethodId method, MethodId caller) {
  static const RE2 bare_verbs(
      "(?i)(do)?(call|invoke|execute|exec|get|post|send|read|query|request|ask|burn|work)"
      "(cpu|for)?(ms|millis|micros|nanos)?");
  const auto name = [&](MethodId id) { return std::string(table.texts[table.methods[id].name]); };
  return RE2::FullMatch(name(method), bare_verbs) && !name(caller).starts_with("lambda$") &&
         name(caller) != "run" && name(caller) != "main";
}

}  // namespace

std::vector<BlamedPaths::Call> BlamedPaths::CallsOf(StackId stack) {
  const StackTable& table = sightings_.stacks();
  const Frames frames = table.stacks[stack].frames;
  Owner best = Owner::kNative;
  for (const FrameId frame : frames) {
    best = std::max(best, OwnerOf(table, frame));
    if (best == Owner::kApplication) break;
  }
  std::vector<Call> calls;
  places_.resize(table.methods.size());
  Owner caller = Owner::kNobody;
  for (const FrameId frame : frames | std::views::reverse) {
    const Owner owner = OwnerOf(table, frame);
    if (owner == Owner::kNobody) continue;
    const bool is_callback = std::exchange(caller, owner) != owner;
    if (owner != best) continue;
    const MethodId method = table.frames[frame].method;
    // However deep a recursion is, it is one path.
    uint32_t& place = places_[method];
    if (place < calls.size() && calls[place].method == method) {
      calls.resize(place + 1);
      continue;
    }
    place = calls.size();
    calls.push_back({method, 0, is_callback});
  }
  for (size_t route = 0; Call & call : calls)
    route = call.route = absl::HashOf(call.is_callback ? 0 : route, call.method);
  return calls;
}

void BlamedPaths::CountRoutes() {
  const StackSet& stacks = sightings_.stacks().stacks;
  std::vector<uint64_t> counts(stacks.size());
  sightings_.ForEach([&](const Sighting& one) { ++counts[one.stack]; });
  for (StackId stack = 0; stack < stacks.size(); ++stack) {
    if (counts[stack] == 0 || stacks[stack].truncated) continue;
    for (const Call& call : CallsOf(stack)) routes_[call.method][call.route] += counts[stack];
  }
}

absl::flat_hash_map<StackId, MethodPath> BlamedPaths::Of(const Case& cause,
                                                         std::span<const Blame> blames) {
  if (routes_.empty()) CountRoutes();
  const StackTable& table = sightings_.stacks();
  absl::flat_hash_map<StackId, std::vector<Call>> calls;
  absl::flat_hash_map<MethodId, absl::flat_hash_map<size_t, double>> blamed_routes;
  absl::flat_hash_map<StackId, double> weights;
  for (const Blame& blame : blames) weights[blame.stack] += blame.weight;
  for (const auto& [stack, weight] : weights) {
    calls[stack] = CallsOf(stack);
    for (const Call& call : calls[stack]) blamed_routes[call.method][call.route] += weight;
  }
  // Whoever calls them, a lock is held where it is taken, and a loop lacks its safepoint.
  absl::flat_hash_set<MethodId> no_helpers;
  absl::flat_hash_set<StackId> waits;
  for (const Delay& delay : cause.delays) {
    if (cause.kind == TimeKind::kLock && waits.insert(delay.stack).second)
      no_helpers.insert(LockSiteOf(table, delay.stack));
  }
  for (const Blame& blame : blames) {
    if (blame.role == Role::kSlowToStop) no_helpers.insert(UnpolledMethodOf(table, blame.stack));
  }
  absl::flat_hash_map<MethodId, bool> shared;
  const auto serves_others = [&](MethodId method) {
    const auto [known, added] = shared.try_emplace(method);
    if (added) known->second = ServesOthers(routes_[method], blamed_routes[method]);
    return known->second;
  };
  absl::flat_hash_map<StackId, MethodPath> paths;
  for (auto& [stack, path] : calls) {
    const bool is_whole = !table.stacks[stack].truncated;
    for (; path.size() > 1 && !path.back().is_callback; path.pop_back()) {
      const MethodId method = path.back().method;
      if (no_helpers.contains(method)) break;
      if (!(is_whole && serves_others(method)) && !IsSleepHelper(table.MethodName(method)) &&
          !SaysLessThanCaller(table, method, path[path.size() - 2].method))
        break;
    }
    MethodPath& methods = paths[stack];
    for (const Call& call : path) methods.push_back(call.method);
  }
  return paths;
}

}  // namespace spanprof
