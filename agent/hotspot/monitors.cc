#include "agent/hotspot/monitors.h"

#include <algorithm>

#include "agent/base/memory_reader.h"
#include "agent/hotspot/references.h"

namespace spanprof::agent {

Monitors::Monitors(const VmStructs& structs)
    : state_(structs.Offset({"JavaThread"}, "_thread_state")),
      os_thread_(structs.Offset({"JavaThread", "Thread"}, "_osthread")),
      os_state_(structs.Offset({"OSThread"}, "_state")),
      pending_(structs.Offset({"JavaThread", "Thread"}, "_current_pending_monitor")),
      waiting_(structs.Offset({"JavaThread", "Thread"}, "_current_waiting_monitor")),
      owner_(structs.Offset({"ObjectMonitor"}, "_owner")),
      object_(structs.Offset({"ObjectMonitor"}, "_object")),
      stack_base_(structs.Offset({"JavaThread", "Thread"}, "_stack_base")),
      stack_size_(structs.Offset({"JavaThread", "Thread"}, "_stack_size")),
      lock_stack_(structs.Offset({"JavaThread"}, "_lock_stack")),
      lock_stack_top_(structs.Offset({"LockStack"}, "_top")),
      lock_stack_base_(structs.Offset({"LockStack"}, "_base[0]")),
      owner_is_java_id_(structs.Offset({"JavaThread"}, "_monitor_owner_id").has_value()) {
  // JDK 8 describes only the field after it.
  if (const Offset next = structs.Offset({"OSThread"}, "_interrupted"); next && !os_state_)
    os_state_ = *next - sizeof(int32_t);
}

JvmWait Monitors::WaitOf(const ForeignMemory& memory, uintptr_t java_thread) const {
  // Of HotSpot's JavaThreadState and ThreadState.
  constexpr int32_t kInNative = 4;
  constexpr int32_t kThreadBlocked = 10;
  constexpr int32_t kRunnable = 2;
  if (java_thread == 0 || !state_) return {.in_native = true};
  const auto word = [&](const Offset& field) {
    return field ? ReadWord(memory, java_thread + *field) : 0;
  };
  const auto state = memory.Read<int32_t>(java_thread + *state_);
  const bool in_jvm = state == kThreadBlocked;
  return {.entering = word(pending_),
          .waiting_on = word(waiting_),
          .in_native = state == kInNative,
          .in_jvm = in_jvm,
          .by_choice = in_jvm && (!os_state_ || memory.Read<int32_t>(word(os_thread_) +
                                                                     *os_state_) != kRunnable)};
}

uintptr_t Monitors::OwnerOf(const ForeignMemory& memory, uintptr_t monitor) const {
  constexpr uintptr_t kBeingDeflated = 2;
  const uintptr_t owner = owner_ && monitor != 0 ? ReadWord(memory, monitor + *owner_) : 0;
  return owner == kBeingDeflated ? 0 : owner;
}

bool Monitors::IsHeldBy(const ForeignMemory& memory, uintptr_t monitor, uintptr_t owner,
                        uintptr_t java_thread) const {
  constexpr uintptr_t kMaxLockStackBytes = 64;
  if (java_thread == 0) return false;
  if (owner != kAnonymous) {
    return stack_base_ && stack_size_ &&
           ReadWord(memory, java_thread + *stack_base_) - owner <
               ReadWord(memory, java_thread + *stack_size_);
  }
  if (!lock_stack_ || !lock_stack_top_ || !lock_stack_base_) return false;
  const uintptr_t first = java_thread + *lock_stack_ + *lock_stack_base_;
  // The top counts from the thread.
  const uintptr_t end =
      java_thread + memory.Read<uint32_t>(java_thread + *lock_stack_ + *lock_stack_top_);
  for (uintptr_t slot = first; slot < std::min(end, first + kMaxLockStackBytes);
       slot += sizeof(slot)) {
    if (BelongsTo(memory, monitor, ReadWord(memory, slot))) return true;
  }
  return false;
}

// Either link may be missing: a header holds no monitor where headers are compact, and a concurrent
// collector updates the monitor's handle late.
bool Monitors::BelongsTo(const ForeignMemory& memory, uintptr_t monitor, uintptr_t object) const {
  constexpr uintptr_t kHasMonitor = 2;
  if (object == 0) return false;
  if (ReadWord(memory, object) == (monitor | kHasMonitor)) return true;
  return object_ && RefersTo(ReadWord(memory, ReadWord(memory, monitor + *object_)), object);
}

}  // namespace spanprof::agent
