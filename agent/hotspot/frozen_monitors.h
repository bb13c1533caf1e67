#pragma once

#include <jni.h>

#include <cstdint>

#include "agent/hotspot/continuations.h"
#include "agent/hotspot/monitors.h"
#include "agent/hotspot/references.h"

namespace spanprof::agent {

// The monitors of unmounted virtual threads, from JDK 24. They are in fields that the JVM adds to
// Java's classes, so it reads the heap directly, and checks what it finds.
// For any Java thread, within a LocalFrame.
class FrozenMonitors {
 public:
  FrozenMonitors(const VmStructs& structs, const Monitors& monitors);

  // The monitor that a blocked thread is to enter, or 0.
  [[nodiscard]] uintptr_t AwaitedBy(const ForeignMemory& memory, jthread thread) const;

  // For a monitor whose owner is anonymous, and the thread's innermost chunk.
  [[nodiscard]] bool IsHeldIn(const ForeignMemory& memory, uintptr_t monitor,
                              Continuations::Chunk chunk) const;

 private:
  const Monitors& monitors_;
  int32_t waiter_offset_;
  int32_t lock_count_offset_;
  OopCompression compression_;
};

}  // namespace spanprof::agent
