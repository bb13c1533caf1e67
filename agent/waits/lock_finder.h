#pragma once

#include <cstdint>
#include <optional>

#include "absl/container/flat_hash_map.h"
#include "agent/hotspot/frozen_monitors.h"
#include "agent/hotspot/thread_states.h"
#include "agent/waits/sampler_access.h"

namespace spanprof {

struct AwaitedLock {
  bool is_monitor;
  std::optional<Subject> holder;
};

// Finds the lock that a waiting thread wants, and who holds it at this moment.
// Belongs to the wall sampler's thread.
class LockFinder {
 public:
  explicit LockFinder(SamplerAccess& access) : access_(access) {}

  void BeginRound() { by_owner_.clear(); }

  // During a safepoint it finds only a platform thread's first wait for a monitor.
  std::optional<AwaitedLock> AwaitedBy(const Subject& waiter);
  // Within a LocalFrame. It seeks no holder.
  bool AwaitsAny(JNIEnv* env, jthread virtual_thread);

 private:
  std::optional<AwaitedLock> OfUnmounted(const Subject& waiter);
  std::optional<AwaitedLock> ParkedFor(JNIEnv* env, jthread waiter);
  AwaitedLock Monitor(uintptr_t monitor);
  Subject OwnerWithId(int64_t java_id);
  std::optional<Subject> FindUnmountedOwner(uintptr_t monitor);
  const FrozenMonitors& frozen_monitors();
  std::optional<Subject> FindOwner(uintptr_t monitor, uintptr_t owner);
  Subject WithId(int64_t java_id);
  [[nodiscard]] Subject RunningOn(const ThreadRecord& thread) const;

  SamplerAccess& access_;
  ThreadStates states_;
  std::optional<FrozenMonitors> frozen_monitors_;
  absl::flat_hash_map<uintptr_t, int64_t> last_unmounted_owners_;  // by monitor
  // By monitor where the owner is anonymous.
  absl::flat_hash_map<uintptr_t, std::optional<Subject>> by_owner_;
};

}  // namespace spanprof
