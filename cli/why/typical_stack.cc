#include "cli/why/typical_stack.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace spanprof {
namespace {

struct Vote {
  const Charge* charge;
  const StackTable* table;
  StackId stack;
  double weight;  // against, for the group that has less
  bool eligible;
};

// By name, so that lines, tiers and recordings do not split the vote. Empty beyond the leaf.
std::pair<std::string_view, std::string_view> CallAt(const Vote& vote, size_t depth) {
  const std::vector<FrameId>& frames = vote.table->stacks[vote.stack].frames;
  if (depth >= frames.size()) return {};
  const Method& method = vote.table->methods[vote.table->frames[frames.rbegin()[depth]].method];
  const std::string_view class_name = vote.table->texts[method.class_name];
  // Lambda classes are numbered anew in each JVM.
  return {class_name.substr(0, class_name.find("$$Lambda")), vote.table->texts[method.name]};
}

const Charge* Elect(std::vector<Vote> votes) {
  if (votes.empty()) return nullptr;
  for (size_t depth = 0;; ++depth) {
    // Whether a call can be chosen, and its weight.
    std::map<std::pair<std::string_view, std::string_view>, std::pair<bool, double>> calls;
    for (const Vote& vote : votes) {
      auto& [eligible, weight] = calls[CallAt(vote, depth)];
      eligible |= vote.eligible;
      weight += vote.weight;
    }
    const auto winner =
        std::ranges::max_element(calls, {}, [](const auto& call) { return call.second; })->first;
    std::erase_if(votes, [&](const Vote& vote) { return CallAt(vote, depth) != winner; });
    if (winner.first.empty() && winner.second.empty()) break;
  }
  return std::ranges::max(votes, {},
                          [](const Vote& vote) {
                            return std::tuple(vote.eligible, vote.weight, vote.charge->account);
                          })
      .charge;
}

std::vector<Vote> CastVotes(Charges charges, size_t side, const Evidence& evidence) {
  const double cap = evidence.ProvingCap(charges).value_or(HUGE_VAL);
  const RequestTimes times = TimesOf(charges, side);
  std::vector<Vote> votes;
  for (const Charge* charge : charges) {
    const RequestGroup& group = evidence.group(charge->side);
    double time = -charge->entry->time;
    if (charge->side == side) {
      time = 0;
      for (const Ledger::Share& share : charge->entry->shares)
        time += share.time * std::min(cap / std::max(times.at(share.request), 1.0), 1.0);
    }
    votes.push_back({charge, &group.profile->stacks, charge->account.stack,
                     group.ledger->PerRequest(time), charge->side == side});
  }
  return votes;
}

}  // namespace

const Charge* TypicalCharge(Charges charges, size_t side, const Evidence& evidence) {
  return Elect(CastVotes(charges, side, evidence));
}

const Charge* TypicalHolding(Charges charges, size_t side, const Evidence& evidence) {
  std::vector<Vote> votes = CastVotes(charges, side, evidence);
  std::erase_if(
      votes, [](const Vote& vote) { return !vote.eligible || vote.charge->account.holder == 0; });
  // The method first: holders reach it by many ways. Of a lock that changes hands quickly, the few
  // stacks there are may be from after it was let go. Only those in the waiter's method are sure.
  double whole = 0;
  std::map<MethodId, double> methods;
  for (Vote& vote : votes) {
    vote.stack = vote.charge->account.holder_stack;
    whole += vote.weight;
    methods[vote.charge->account.holder_method] += vote.weight;
  }
  const auto rank = [&](const Vote& vote) {
    const Ledger::Account& account = vote.charge->account;
    const double weight = methods[account.holder_method];
    const bool is_sure =
        weight >= whole / 5 || account.holder_method == TakerOf(*vote.table, account.stack);
    return std::tuple(vote.stack == 0 ? 1 : is_sure ? 2 : 0, weight, account.holder_method);
  };
  if (votes.empty()) return nullptr;
  const MethodId winner = std::ranges::max(votes, {}, rank).charge->account.holder_method;
  std::erase_if(votes,
                [&](const Vote& vote) { return vote.charge->account.holder_method != winner; });
  return Elect(std::move(votes));
}

}  // namespace spanprof
