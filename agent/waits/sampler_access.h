#pragma once

#include <jvmti.h>

#include <chrono>
#include <cstdint>
#include <optional>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "agent/hotspot/continuations.h"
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

  // Null while a call would have to wait for the end of a safepoint, and if attaching fails.
  JNIEnv* Jni();
  // Nothing if only the collector's pauses are known, and this is none.
  std::optional<bool> IsAtSafepoint();

  [[nodiscard]] Subject On(const ThreadRecord& thread) const;
  static Subject Unmounted(int64_t java_id) {
    return {.running = {.java_id = java_id, .key = VirtualThreadKey(java_id)}};
  }

  // These need Jni() to have succeeded.

  // Null if this JVM's frozen frames cannot be read. Call it only once a virtual thread has run.
  const Continuations* continuations();
  [[nodiscard]] bool may_read_frozen() const { return walker_ != nullptr && !lacks_continuations_; }

  // A local reference, or null. A virtual thread must be in a span, or have been met lately.
  jthread ObjectOf(const RunningThread& thread);
  void Meet(int64_t java_id, jthread thread);

  // Visits every virtual thread, unless that was done so lately that it would cost too much.
  void SearchVirtualThreads(absl::FunctionRef<void(int64_t java_id, jthread)> visit);

  [[nodiscard]] const ForeignMemory& memory() const { return memory_; }
  [[nodiscard]] Jvm& jvm() const { return jvm_; }
  // Null where AsyncGetCallTrace does the walking.
  [[nodiscard]] const VmWalker* walker() const { return walker_; }

 private:
  struct Acquaintance {
    jweak thread;
    uint64_t last_use;
  };

  void ForgetUnused(uint64_t since);

  Jvm& jvm_;
  const VmWalker* walker_;
  std::optional<const std::atomic<int32_t>*> safepoint_state_;
  JNIEnv* env_ = nullptr;
  uint64_t next_attach_ = 0;
  ForeignMemory memory_{false};
  std::optional<Continuations> continuations_;
  bool lacks_continuations_ = false;
  absl::flat_hash_map<int64_t, Acquaintance> met_;
  uint64_t next_forgetting_ = 0;
  std::chrono::steady_clock::time_point next_search_;
};

}  // namespace spanprof
