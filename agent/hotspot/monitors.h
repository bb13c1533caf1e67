#pragma once

#include <cstdint>
#include <optional>

#include "agent/hotspot/vm_structs.h"
#include "agent/signal/guarded_memory.h"

namespace spanprof {

// Reads who waits for a monitor and who holds it, while both may change. Where the JVM does not
// describe a field, the answer is "nobody".
class Monitors {
 public:
  explicit Monitors(const VmStructs& structs);

  // The monitor that a thread is waiting to enter, or 0.
  [[nodiscard]] uintptr_t PendingOf(const ProbedMemory& memory, uintptr_t java_thread) const;

  // True while a thread waits inside the JVM, for whatever; false in native code.
  [[nodiscard]] bool WaitsInJvm(const ProbedMemory& memory, uintptr_t java_thread) const;

  [[nodiscard]] bool IsHeldBy(const ProbedMemory& memory, uintptr_t monitor, uintptr_t java_thread,
                              int64_t java_id) const;

 private:
  [[nodiscard]] bool IsOnLockStack(const ProbedMemory& memory, uintptr_t monitor,
                                   uintptr_t java_thread) const;

  using Offset = std::optional<uintptr_t>;
  Offset state_;
  Offset pending_;
  Offset owner_;
  Offset object_;
  Offset stack_base_;
  Offset stack_size_;
  Offset lock_stack_;
  Offset lock_stack_top_;
  Offset lock_stack_base_;
};

}  // namespace spanprof
