// Which method of a holder's stack has the lock. Recordings do not say so.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "cli/profile/profile.h"

namespace spanprof {

// The innermost method outside the JDK: in a wait for a lock, the one that takes it. 0 if none.
MethodId LockSiteOf(const StackTable& table, StackId waiter);

// Empty for 0.
inline std::string NameOrNone(const StackTable& table, MethodId method) {
  return method == 0 ? "" : table.MethodName(method);
}

class HolderFrames {
 public:
  // `profile` outlives this.
  explicit HolderFrames(const ActivityProfile& profile);

  // For each wait for a lock, before any question.
  void NoteWaiter(StackId waiter) { lock_sites_.insert(LockSiteOf(table_, waiter)); }

  // The method in which the waiter takes the lock, if the holder is in it too. Or else the holder's
  // innermost method that is no mere helper. 0 for an empty stack.
  [[nodiscard]] MethodId Find(StackId holder, StackId waiter) const;

  // What a stack of a thread that was noted as the holder says of whether it still is. The note may
  // be older than the sample, and most locks are held for less than an interval.
  enum class Holding : uint8_t { kReleased, kPossible, kCertain };
  [[nodiscard]] Holding HoldingOf(StackId holder, bool waits_for_lock, StackId waiter) const;

 private:
  [[nodiscard]] bool IsHelper(MethodId method, MethodId caller, MethodId lock_site) const;

  const StackTable& table_;
  absl::flat_hash_set<MethodId> lock_sites_;
  // Those with several callers, that are never seen to call anything but the JDK.
  absl::flat_hash_set<MethodId> shared_leaves_;
};

}  // namespace spanprof
