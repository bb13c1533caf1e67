#pragma once

#include <jni.h>

#include <optional>
#include <vector>

#include "agent/hotspot/continuations.h"
#include "agent/hotspot/thread_states.h"
#include "agent/probes/jvm_access.h"
#include "agent/signal/sample_handler.h"
#include "agent/wall/thread_inspector.h"

namespace spanprof::agent {

// Observes an unmounted virtual thread by reading its frozen frames, which asks nothing of the JVM
// or of the thread. Belongs to the wall sampler's thread.
class FrozenProbe {
 public:
  FrozenProbe(JvmAccess& access, const SampleTarget& target, uint32_t max_depth)
      : access_(access), target_(target), room_(max_depth + 1), second_room_(max_depth + 1) {}

  // See ThreadInspector.
  std::optional<ObservedWait> Observe(JNIEnv* env, const SampledThread& sampled,
                                      std::span<const Frame> known);

 private:
  std::optional<Walk> WalkInto(JNIEnv* env, jthread thread, std::vector<Frame>& room);

  JvmAccess& access_;
  const SampleTarget& target_;
  ThreadStates states_;
  std::vector<AddressRange> chunks_;
  std::vector<Frame> room_;
  std::vector<Frame> second_room_;
};

}  // namespace spanprof::agent
