// Tells which Java thread a kernel thread is running. Signal-safe.
#pragma once

#include <pthread.h>

#include <cstdint>
#include <optional>

#include "agent/base/memory_reader.h"
#include "agent/signal/guarded_memory.h"
#include "agent/signal/thread_table.h"

namespace spanprof::agent {

// Where a JavaThread holds the id of the virtual thread that is mounted on it.
struct MountLayout {
  uint32_t id;
  std::optional<uint32_t> valid_flag;  // without one, the id is the carrier's own between mounts
};

struct RunningThread {
  uintptr_t java_thread = 0;  // 0 if it runs no Java code
  int64_t java_id = 0;
  ThreadKey key = 0;
};

class RunningThreadFinder {
 public:
  // `thread_key` is the pthread key under which HotSpot keeps the current thread.
  RunningThreadFinder(pthread_key_t thread_key, std::optional<MountLayout> mount)
      : thread_key_(thread_key), mount_(mount) {}

  // `thread` must be the caller's record.
  [[nodiscard]] RunningThread Find(const ThreadRecord& thread) const {
    // The record can outlive the JavaThread; the key cannot.
    const auto java_thread = reinterpret_cast<uintptr_t>(pthread_getspecific(thread_key_));
    if (java_thread == 0 || java_thread != thread.java_thread) return {.key = thread.key};
    return FindWith(GuardedMemory(), thread);
  }

  // For any thread's record, given a reader that survives the thread's end.
  template <MemoryReader Memory>
  [[nodiscard]] RunningThread FindWith(const Memory& memory, const ThreadRecord& thread) const {
    const RunningThread own{thread.java_thread, thread.java_id, thread.key};
    const int64_t id = MountedId(memory, own.java_thread);
    // If the record changed hands meanwhile, the id was read from memory that has been freed.
    if (id <= 0 || !thread.Carries(id) || thread.java_thread != own.java_thread ||
        thread.java_id != own.java_id) {
      return own;
    }
    return {.java_thread = own.java_thread, .java_id = id, .key = VirtualThreadKey(id)};
  }

 private:
  template <MemoryReader Memory>
  [[nodiscard]] int64_t MountedId(const Memory& memory, uintptr_t java_thread) const {
    if (java_thread == 0 || !mount_) return 0;
    if (mount_->valid_flag && memory.template Read<uint8_t>(java_thread + *mount_->valid_flag) == 0)
      return 0;
    return static_cast<int64_t>(ReadWord(memory, java_thread + mount_->id));
  }

  pthread_key_t thread_key_;
  std::optional<MountLayout> mount_;
};

}  // namespace spanprof::agent
