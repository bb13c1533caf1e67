#pragma once

#include <pthread.h>

#include <chrono>
#include <functional>
#include <mutex>
#include <optional>
#include <random>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "agent/base/losses.h"
#include "agent/os/kernel.h"
#include "agent/os/tasks.h"
#include "agent/signal/thread_table.h"
#include "agent/spans/span_buffers.h"
#include "agent/threads/thread_directory.h"

namespace spanprof::agent {

struct JavaIdentity {
  uintptr_t java_thread;
  int64_t java_id;
};

// Gives every thread of the process a record, and a CPU timer while timers are on.
//
// Threads announce themselves as they start, and are then removed as they exit. Rescan() deals with
// the rest. The JVM starts threads during safepoints, so no call into it is made under the lock.
// A thread belongs to one registry, which must outlive it.
class ThreadRegistry {
 public:
  ThreadRegistry(Kernel& kernel, SpanBuffers& spans, Losses& losses);
  ThreadRegistry(const ThreadRegistry&) = delete;
  ThreadRegistry& operator=(const ThreadRegistry&) = delete;
  ~ThreadRegistry() { pthread_key_delete(exit_key_); }

  void AddCurrentThread();
  // Adds threads that did not announce themselves, and removes those of them that have ended.
  void Rescan();
  void SetJavaIdentity(pid_t tid, const JavaIdentity& identity);

  struct Sampling {
    int signal;
    std::chrono::nanoseconds interval;
    // Gets the intervals that were overdue when a timer ended. A thread that keeps leaving the CPU
    // between ticks can fall far behind.
    std::function<void(ThreadKey, uint64_t)> on_overdue;
    // Given the signal in use, names the one to go on with. Rescan() asks.
    std::function<int(int)> renew_signal;
  };
  void StartTimers(const Sampling& sampling);
  void StopTimers();

  // The caller's record, or null. Never waits. Not for signal handlers.
  ThreadRecord* Current() {
    if (current_ == nullptr) [[unlikely]] {
      current_ = table_.Find(CurrentTid());
    }
    return current_;
  }

  [[nodiscard]] const ThreadTable& table() const { return table_; }
  ThreadDirectory& directory() { return directory_; }

 private:
  struct Member {
    ThreadRecord* record;
    std::optional<Kernel::TimerId> timer = std::nullopt;
    std::chrono::nanoseconds cpu_time_at_start{};
  };

  static void OnThreadExit(void* registry);
  bool IsDueForListing();
  void MatchList();
  ThreadRecord* Add(pid_t tid);
  void Remove(pid_t tid);
  void StartTimer(pid_t tid, Member& member, const Sampling& sampling);
  void StopTimer(pid_t tid, Member& member);
  [[nodiscard]] int64_t OverdueIntervals(pid_t tid, const Member& member,
                                         const Sampling& sampling) const;
  void RenewSignal(Sampling& sampling);
  void RestartBlockedTimers(const Sampling& sampling);

  static inline constinit thread_local ThreadRecord* current_ = nullptr;

  Kernel& kernel_;
  SpanBuffers& spans_;
  Losses& losses_;
  ThreadTable table_;
  ThreadDirectory directory_;
  pthread_key_t exit_key_{};
  const std::chrono::nanoseconds tick_ = kernel_.SchedulerTick();

  std::mutex mutex_;
  absl::flat_hash_map<pid_t, Member> members_;
  std::vector<ThreadRecord*> free_records_;
  std::optional<Sampling> sampling_;
  int64_t spare_timers_ = 0;
  size_t unlisted_rescans_ = 0;
  std::mt19937_64 random_;
};

}  // namespace spanprof::agent
