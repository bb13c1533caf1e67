#include "cli/why/representative_stack.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <ranges>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace spanprof {
namespace {

// Whether a call can be chosen, and its weight.
using CallWeight = std::pair<bool, double>;

struct WeightedStack {
  const StackTime* source;
  const StackTable* table;
  StackId stack;
  double weight;  // negative for the group that has less
  bool eligible;
  std::span<const FrameId> frames = {};
  const CallWeight* call = nullptr;  // at the depth that is being looked at
};

// By name, so that lines, tiers and recordings do not split the weight. Empty beyond the leaf.
using Call = std::pair<std::string_view, std::string_view>;

Call CallIn(const StackTable& table, FrameId frame) {
  const Method& method = table.methods[table.frames[frame].method];
  const std::string_view class_name = table.texts[method.class_name];
  // Lambda classes are numbered anew in each JVM.
  return {class_name.substr(0, class_name.find("$$Lambda")), table.texts[method.name]};
}

// From the root; 0 beyond the leaf.
FrameId FrameAt(size_t depth, const WeightedStack& stack) {
  return depth < stack.frames.size() ? stack.frames.rbegin()[depth] : 0;
}

// Leaves those that make the heaviest call at this depth. False if that is beyond their leaves.
bool KeepHeaviestCall(size_t depth, std::vector<WeightedStack>& candidates) {
  const WeightedStack& first = candidates.front();
  if (std::ranges::all_of(candidates, [&](const WeightedStack& one) {
        return one.table == first.table && FrameAt(depth, one) == FrameAt(depth, first);
      })) {
    return depth < first.frames.size();
  }
  std::map<Call, CallWeight> calls;
  absl::flat_hash_map<std::pair<const StackTable*, FrameId>, CallWeight*> by_frame;
  for (WeightedStack& candidate : candidates) {
    const FrameId frame = FrameAt(depth, candidate);
    CallWeight*& call = by_frame[{candidate.table, frame}];
    if (call == nullptr) call = &calls[CallIn(*candidate.table, frame)];
    call->first |= candidate.eligible;
    call->second += candidate.weight;
    candidate.call = call;
  }
  const auto winner =
      std::ranges::max_element(calls, {}, [](const auto& one) { return one.second; });
  std::erase_if(candidates, [&](const WeightedStack& one) { return one.call != &winner->second; });
  return winner->first != Call();
}

const StackTime* FollowHeaviestCalls(std::vector<WeightedStack> candidates) {
  if (candidates.empty()) return nullptr;
  for (WeightedStack& one : candidates) {
    one.frames = one.table->stacks[one.stack].frames;
    __builtin_prefetch(std::to_address(one.frames.end()));
  }
  for (size_t depth = 0; candidates.size() > 1 && KeepHeaviestCall(depth, candidates);) ++depth;
  return std::ranges::max(candidates, {},
                          [](const WeightedStack& candidate) {
                            return std::tuple(candidate.eligible, candidate.weight,
                                              candidate.source->key);
                          })
      .source;
}

std::vector<WeightedStack> WeighStacks(StackTimes stacks, size_t side, const Evidence& evidence) {
  const double cap = evidence.SignificantCap(stacks).value_or(HUGE_VAL);
  const std::vector<RequestSum> totals = TimesOf(stacks, side);
  std::vector<WeightedStack> candidates;
  for (const StackTime* stack : stacks) {
    const RequestGroup& group = evidence.group(stack->side);
    double time = -stack->entry->time;
    if (stack->side == side) {
      time = 0;
      for (const TimeBreakdown::RequestTime& one : stack->entry->by_request) {
        const auto total = std::ranges::lower_bound(totals, one.request, {}, &RequestSum::request);
        time += one.time * std::min(cap / std::max(total->time, 1.0), 1.0);
      }
    }
    // Whole numbers add up alike in any order, so equal calls tie, and the same one always wins.
    constexpr double kPartsOfNanosecond = 1024;
    candidates.push_back({stack, &group.profile->stacks, stack->key.stack,
                          std::round(group.breakdown->PerRequest(time) * kPartsOfNanosecond),
                          stack->side == side});
  }
  return candidates;
}

}  // namespace

const StackTime* RepresentativeStack(StackTimes stacks, size_t side, const Evidence& evidence) {
  return FollowHeaviestCalls(WeighStacks(stacks, side, evidence));
}

const StackTime* RepresentativeHolder(StackTimes stacks, size_t side, const Evidence& evidence) {
  std::vector<WeightedStack> candidates = WeighStacks(stacks, side, evidence);
  std::erase_if(candidates, [](const WeightedStack& candidate) {
    return !candidate.eligible || candidate.source->key.holder == 0;
  });
  // The method first: holders reach it by many ways. Of a lock that changes hands quickly, the few
  // stacks there are may be from after it was let go. Only those in the waiter's method are sure.
  double whole = 0;
  std::map<MethodId, double> methods;
  for (WeightedStack& candidate : candidates) {
    candidate.stack = candidate.source->key.holder_stack;
    whole += candidate.weight;
    methods[candidate.source->key.holder_method] += candidate.weight;
  }
  const auto rank = [&](const WeightedStack& candidate) {
    const TimeBreakdown::Key& key = candidate.source->key;
    const double weight = methods[key.holder_method];
    const bool is_sure =
        weight >= whole / 5 || key.holder_method == LockSiteOf(*candidate.table, key.stack);
    return std::tuple(candidate.stack == 0 ? 1 : is_sure ? 2 : 0, weight, key.holder_method);
  };
  if (candidates.empty()) return nullptr;
  const MethodId winner = std::ranges::max(candidates, {}, rank).source->key.holder_method;
  std::erase_if(candidates, [&](const WeightedStack& candidate) {
    return candidate.source->key.holder_method != winner;
  });
  return FollowHeaviestCalls(std::move(candidates));
}

}  // namespace spanprof
