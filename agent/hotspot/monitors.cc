#include "agent/hotspot/monitors.h"

#include <algorithm>

#include "agent/signal/memory_reader.h"

namespace spanprof {

Monitors::Monitors(const VmStructs& structs)
    : state_(structs.Offset({"JavaThread"}, "_thread_state")),
      pending_(structs.Offset({"JavaThread", "Thread"}, "_current_pending_monitor")),
      owner_(structs.Offset({"ObjectMonitor"}, "_owner")),
      object_(structs.Offset({"ObjectMonitor"}, "_object")),
      stack_base_(structs.Offset({"JavaThread", "Thread"}, "_stack_base")),
      stack_size_(structs.Offset({"JavaThread", "Thread"}, "_stack_size")),
      lock_stack_(structs.Offset({"JavaThread"}, "_lock_stack")),
      lock_stack_top_(structs.Offset({"LockStack"}, "_top")),
      lock_stack_base_(structs.Offset({"LockStack"}, "_base[0]")) {}

uintptr_t Monitors::PendingOf(const ProbedMemory& memory, uintptr_t java_thread) const {
  return pending_ && java_thread != 0 ? ReadWord(memory, java_thread + *pending_) : 0;
}

bool Monitors::WaitsInJvm(const ProbedMemory& memory, uintptr_t java_thread) const {
  constexpr int32_t kThreadBlocked = 10;
  return state_ && java_thread != 0 &&
         memory.Read<int32_t>(java_thread + *state_) == kThreadBlocked;
}

// The owner is a JavaThread, an address on its stack or, from JDK 24, a Java id. A thread that took
// the lock before it was contended may be given as anonymous.
bool Monitors::IsHeldBy(const ProbedMemory& memory, uintptr_t monitor, uintptr_t java_thread,
                        int64_t java_id) const {
  constexpr uintptr_t kAnonymous = 1;
  if (!owner_ || !stack_base_ || !stack_size_ || java_thread == 0) return false;
  const uintptr_t owner = ReadWord(memory, monitor + *owner_);
  if (owner == kAnonymous) return IsOnLockStack(memory, monitor, java_thread);
  if (owner == 0) return false;
  return owner == java_thread || owner == static_cast<uintptr_t>(java_id) ||
         ReadWord(memory, java_thread + *stack_base_) - owner <
             ReadWord(memory, java_thread + *stack_size_);
}

bool Monitors::IsOnLockStack(const ProbedMemory& memory, uintptr_t monitor,
                             uintptr_t java_thread) const {
  constexpr uintptr_t kMaxLockStackBytes = 64;
  if (!object_ || !lock_stack_ || !lock_stack_top_ || !lock_stack_base_) return false;
  const uintptr_t object = ReadWord(memory, ReadWord(memory, monitor + *object_));
  const uintptr_t first = java_thread + *lock_stack_ + *lock_stack_base_;
  // The top counts from the thread.
  const uintptr_t end =
      java_thread + memory.Read<uint32_t>(java_thread + *lock_stack_ + *lock_stack_top_);
  for (uintptr_t slot = first; slot < std::min(end, first + kMaxLockStackBytes);
       slot += sizeof(slot)) {
    if (object != 0 && ReadWord(memory, slot) == object) return true;
  }
  return false;
}

}  // namespace spanprof
