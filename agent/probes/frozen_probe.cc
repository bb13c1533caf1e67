#include "agent/probes/frozen_probe.h"

#include <algorithm>

#include "agent/hotspot/jvmti_util.h"

namespace spanprof::agent {

std::optional<ObservedWait> FrozenProbe::Observe(JNIEnv* env, const SampledThread& sampled,
                                                 std::span<const Frame> known) {
  const LocalFrame frame(env);
  jthread thread = access_.ObjectOf(sampled.running);
  const uint64_t time = target_.clock.Now();
  const std::optional<Walk> walk = thread == nullptr ? std::nullopt : WalkInto(env, thread, room_);
  if (!walk) return std::nullopt;
  const auto stack = std::span(room_).first(walk->depth);
  if (!std::ranges::equal(stack, known)) {
    // The thread may have run during the walk, or its frames have moved.
    const std::optional<Walk> again = WalkInto(env, thread, second_room_);
    if (!again || !std::ranges::equal(stack, std::span(second_room_).first(again->depth)))
      return std::nullopt;
  }
  const bool ready = states_.IsVirtualThreadReady(env, thread);
  return ObservedWait{time, ready ? ThreadState::kWaitingForCpu : ThreadState::kSleeping, *walk,
                      stack};
}

std::optional<Walk> FrozenProbe::WalkInto(JNIEnv* env, jthread thread, std::vector<Frame>& room) {
  const Continuations* continuations = access_.continuations();
  if (continuations == nullptr || continuations->IsMounted(env, thread)) return std::nullopt;
  continuations->ListChunks(env, thread, chunks_);
  if (chunks_.empty()) return std::nullopt;
  const Walk walk = access_.walker()->WalkFrozen(chunks_, room);
  return continuations->IsMounted(env, thread) ? std::nullopt : std::optional(walk);
}

}  // namespace spanprof::agent
