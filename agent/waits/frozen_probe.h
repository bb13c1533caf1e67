#pragma once

#include <jni.h>

#include <optional>
#include <vector>

#include "agent/hotspot/continuations.h"
#include "agent/hotspot/thread_states.h"
#include "agent/signal/sample_handler.h"
#include "agent/waits/sampler_access.h"
#include "agent/waits/sighting.h"

namespace spanprof {

// Looks at an unmounted virtual thread by reading its frozen frames, which asks nothing of the JVM
// or of the thread. Belongs to the wall sampler's thread.
class FrozenProbe {
 public:
  FrozenProbe(SamplerAccess& access, const SampleTarget& target, uint32_t max_depth)
      : access_(access), target_(target), room_(max_depth + 1), second_room_(max_depth + 1) {}

  // Nothing unless it is unmounted, and has frames. `known` is a stack that it was seen with.
  std::optional<Sighting> Look(JNIEnv* env, const Subject& subject, std::span<const Frame> known);

 private:
  std::optional<Walk> WalkInto(JNIEnv* env, jthread thread, std::vector<Frame>& room);

  SamplerAccess& access_;
  const SampleTarget& target_;
  ThreadStates states_;
  std::vector<AddressRange> chunks_;
  std::vector<Frame> room_;
  std::vector<Frame> second_room_;
};

}  // namespace spanprof
