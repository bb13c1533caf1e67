#pragma once

#include <jvmti.h>

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "agent/channels/channels.h"
#include "agent/hotspot/concurrent_maps.h"
#include "agent/hotspot/continuations.h"
#include "agent/hotspot/java_threads.h"
#include "agent/hotspot/jvm_facts.h"
#include "agent/os/duty_cycle.h"
#include "agent/signal/vm_walker.h"
#include "agent/waits/wait_events.h"
#include "agent/wall/thread_inspector.h"

namespace spanprof::agent {

// How the wall sampler's thread reaches into the JVM without being held up by it.
// Belongs to that thread, which it attaches when it first needs to.
class JvmAccess {
 public:
  JvmAccess(const JvmFacts& jvm, const Channels& channels, JavaThreads& java_threads,
            const WaitEvents& events, const VmWalker* walker)
      : jvm_(jvm),
        channels_(channels),
        java_threads_(java_threads),
        events_(events),
        walker_(walker) {}
  JvmAccess(const JvmAccess&) = delete;
  JvmAccess& operator=(const JvmAccess&) = delete;
  ~JvmAccess();

  void BeginRound();

  // Null while a call would have to wait for the end of a safepoint, and if attaching fails.
  JNIEnv* Jni();
  // Nothing if only the collector's pauses are known, and this is none.
  std::optional<bool> IsAtSafepoint();

  [[nodiscard]] SampledThread On(const ThreadRecord& thread) const;
  [[nodiscard]] SampledThread Identify(const ThreadRecord& thread) const;
  // As Jni(), but null also until the JVM has made a virtual thread.
  JNIEnv* JniWithVirtualThreads();

  // These need Jni() to have succeeded.

  [[nodiscard]] JNIEnv* env() const { return env_; }

  // Null if this JVM's frozen frames cannot be read. Call it only once a virtual thread has run.
  const Continuations* continuations();
  [[nodiscard]] bool may_read_frozen() const { return walker_ != nullptr && !lacks_continuations_; }

  // A local reference, or null. A virtual thread must be in a span, or have been remembered lately.
  jthread ObjectOf(const RunningThread& thread);
  jthread PlatformThread(int64_t java_id) { return java_threads_.Find(env_, java_id); }
  bool IsVirtual(jthread thread);
  void Remember(int64_t java_id, jthread thread);
  // Remembers it only until it is given back.
  void Borrow(int64_t java_id, jthread thread);
  void GiveBack(int64_t java_id);

  // A class of the JDK, such as "java.lang.VirtualThread". Null until the JDK has initialized it.
  jclass Initialized(const std::string& name);
  // Null if this JDK's are not as expected.
  const ConcurrentMaps* maps();

  // Visits every virtual thread, unless that was done so lately that it would cost too much.
  void SearchVirtualThreads(absl::FunctionRef<void(int64_t java_id, jthread)> visit);

  [[nodiscard]] const ForeignMemory& memory() const { return memory_; }
  // Null where AsyncGetCallTrace does the walking.
  [[nodiscard]] const VmWalker* walker() const { return walker_; }

 private:
  struct KnownThread {
    jweak thread;
    uint64_t last_use;
    bool is_borrowed = false;
  };
  struct JdkClass {
    jclass type = nullptr;  // a global reference
    bool is_initialized = false;
    uint64_t next_try = 0;
  };

  void ForgetUnused(uint64_t since);

  const JvmFacts& jvm_;
  const Channels& channels_;
  JavaThreads& java_threads_;
  const WaitEvents& events_;
  const VmWalker* walker_;
  std::optional<const std::atomic<int32_t>*> safepoint_state_;
  JNIEnv* env_ = nullptr;
  uint64_t next_attach_ = 0;
  ForeignMemory memory_{false};
  std::optional<Continuations> continuations_;
  bool lacks_continuations_ = false;
  absl::flat_hash_map<int64_t, KnownThread> known_;
  absl::flat_hash_map<std::string, JdkClass> classes_;
  std::optional<std::optional<ConcurrentMaps>> maps_;
  bool has_virtual_threads_ = false;
  uint64_t next_virtual_check_ = 0;
  uint64_t next_forgetting_ = 0;
  DutyCycle searches_{{.rest_per_work = 200, .burst_allowance = std::chrono::seconds(5)}};
};

}  // namespace spanprof::agent
