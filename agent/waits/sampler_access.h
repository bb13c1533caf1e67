#pragma once

#include <jvmti.h>

#include <cstdint>
#include <optional>

#include "absl/container/flat_hash_map.h"
#include "agent/hotspot/safepoints.h"
#include "agent/recording/jvm.h"
#include "agent/signal/vm_walker.h"

namespace spanprof {

// A Java thread or a native one, as the wall sampler has found it.
struct Subject {
  RunningThread running;
  const ThreadRecord* record = nullptr;  // null for a virtual thread that is not mounted
};

// How the wall sampler's thread reaches into the JVM without being held up by it.
// Belongs to that thread, which it attaches when it first needs to.
class SamplerAccess {
 public:
  SamplerAccess(Jvm& jvm, const VmWalker* walker) : jvm_(jvm), walker_(walker) {}
  SamplerAccess(const SamplerAccess&) = delete;
  SamplerAccess& operator=(const SamplerAccess&) = delete;
  ~SamplerAccess();

  void BeginRound();
  void EndRound();

  // Null while a call would have to wait for the end of a safepoint, and if attaching fails.
  JNIEnv* Jni();
  // Nothing if only the collector's pauses are known, and this is none.
  std::optional<bool> IsAtSafepoint();

  [[nodiscard]] Subject On(const ThreadRecord& thread) const;

  // A local reference, or null. A virtual thread must be in a span, or have been met in this round.
  jthread ObjectOf(const RunningThread& thread);
  void Meet(int64_t java_id, jthread thread);

  [[nodiscard]] const ForeignMemory& memory() const { return memory_; }
  [[nodiscard]] Jvm& jvm() const { return jvm_; }
  // Null where AsyncGetCallTrace does the walking.
  [[nodiscard]] const VmWalker* walker() const { return walker_; }

 private:
  Jvm& jvm_;
  const VmWalker* walker_;
  std::optional<Safepoints> safepoints_;
  JNIEnv* env_ = nullptr;
  uint64_t next_attach_ = 0;
  ForeignMemory memory_{false};
  absl::flat_hash_map<int64_t, jthread> met_;
};

}  // namespace spanprof
