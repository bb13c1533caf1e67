#pragma once

#include <jvmti.h>
#include <ucontext.h>

#include <atomic>
#include <cstdint>
#include <optional>

#include "agent/channels/channels.h"
#include "agent/signal/published.h"
#include "agent/waits/jvm_hooks.h"
#include "agent/waits/suspects.h"
#include "agent/waits/wait_log.h"
#include "agent/waits/waiter_table.h"
#include "agent/waits/wakeup_budget.h"

namespace spanprof::agent {

// The arguments of Unsafe.park.
struct ParkTimeout {
  bool is_absolute = false;
  int64_t time = 0;  // nanoseconds from the start, with 0 for never; or else epoch milliseconds
};

// Records who ends long waits. A thread only notes when its wait began. The waker looks that up,
// wakes it, and then writes the event. Threads outside spans count only while requests are waiting.
//
// Times are ticks. For any thread; never waits. Like WaitEvents, it is never destroyed.
class WakeupEvents {
 public:
  WakeupEvents(Channels& channels, const JvmHooks& jvm, Published<WaitLog>& log)
      : channels_(channels), jvm_(jvm), log_(log), waiters_(channels.threads.table()) {}

  // `threshold` is the length from which a wait is long.
  void Start(uint64_t threshold);
  void Stop() { started_ = kNever; }

  // For the wall sampler: it has seen one thread wait, or found the one that it waits for.
  void NoteWaiting(const RunningThread& waiter, const ThreadRecord* record);
  void NoteAwaited(int64_t holder);
  // `record` may be null for a virtual thread.
  [[nodiscard]] bool IsInSpan(const ThreadRecord* record, ThreadKey thread) const;
  // The id of the thread that it is joining, or 0.
  [[nodiscard]] int64_t JoinedBy(const ThreadRecord& thread) const;

  Suspects& suspects() { return suspects_; }

  // A wait that the caller is about to end.
  struct Ending {
    Waiter* waiter = nullptr;
    ThreadKey woken = 0;
    uint64_t start = 0;  // of the last turn
    uint64_t end = 0;
    bool is_needed = false;
    // Set if this turn continues a wait, provided that it is for the same resource.
    uint32_t last_resource = 0;
    uint64_t first_start = 0;
    // For Object.wait only.
    uint32_t monitor = 0;
    ThreadKey notifier = 0;  // if that is not the caller
    bool may_walk = true;
  };

  // Platform threads that park. The first four are for the thread itself.
  //
  // A park returns at once if an unpark came before it, and then needs neither of the two calls
  // that would time it. Reading the clock is most of their cost.
  [[nodiscard]] bool HasPermit(const ThreadRecord& thread) const {
    return waiters_.PermitOf(thread).load(std::memory_order_relaxed) == NoPermit(thread) + 1;
  }
  void OnPermitUsed(const ThreadRecord& thread) const {
    waiters_.PermitOf(thread).store(NoPermit(thread), std::memory_order_relaxed);
  }
  void OnParkStart(const ThreadRecord& thread, uint64_t now) const {
    waiters_.List(thread);
    waiters_.Of(thread).since.store(now, std::memory_order_release);
  }
  void OnParkEnd(JNIEnv* env, const ThreadRecord& thread, uint64_t end, ParkTimeout timeout) {
    Waiter& waiter = waiters_.Of(thread);
    const uint64_t since = waiter.since.load(std::memory_order_relaxed);
    waiter.since.store(0, std::memory_order_relaxed);
    OnPermitUsed(thread);
    if (IsBrief(since, end) || IsBreather(thread, since, end))
      return waiter.last_end.store(0, std::memory_order_relaxed);
    EndPark(env, thread, since, end, timeout);
  }
  std::optional<Ending> BeforeUnpark(int64_t java_id) {
    const ThreadRecord* thread = waiters_.Platform(java_id);
    if (thread == nullptr) return std::nullopt;
    const uint64_t start = waiters_.Of(*thread).TakeTurn();
    std::atomic<uint64_t>& permit = waiters_.PermitOf(*thread);
    if (start == 0 && permit.load(std::memory_order_relaxed) == NoPermit(*thread))
      permit.store(NoPermit(*thread) + 1, std::memory_order_relaxed);
    // A carrier is idle, or its virtual thread is woken under its own name.
    if (start == 0 || thread->watch.is_carrier) return std::nullopt;
    return EndingOf(waiters_.Of(*thread), start, thread->key, IsInSpan(*thread));
  }
  // `blocker` is what the woken thread had parked on, or null.
  void AfterUnpark(JNIEnv* env, const Ending& ending, jobject blocker);

  // Virtual threads that park. `nanos` is 0 for no timeout. False if the end need not be told.
  bool OnVirtualParkStart(int64_t java_id, int64_t nanos);
  void OnVirtualParkEnd(int64_t java_id, jobject blocker);
  std::optional<Ending> BeforeVirtualUnpark(int64_t java_id);
  // The calling carrier wakes those who wait for a virtual thread that has ended; 0 once it is
  // done.
  static void ActFor(int64_t java_id);

  // Object.wait. The JVM has the thread wait on a condition variable, which the notifier signals as
  // it leaves the monitor. All but the last two are for the thread itself.
  // `joined` is the id of the thread that it joins, or 0.
  void OnMonitorWait(int64_t java_id, jobject monitor, int64_t joined);
  void OnConditionWait(const void* condition);
  void OnMonitorWaited(bool timed_out);
  static void OnContendedEntry(uint64_t now);
  std::optional<Ending> BeforeSignal(const void* condition);
  // Makes no call into the JVM, which may be in any state. `context` is the caller's own.
  void AfterSignal(const Ending& ending, ucontext_t& context);

 private:
  static constexpr uint64_t kNever = UINT64_MAX;

  // Any other value but the next is left from another thread or recording, and says nothing: the
  // thread may be in a park that no hook has seen.
  [[nodiscard]] uint64_t NoPermit(const ThreadRecord& thread) const {
    return 2 *
           (started_.load(std::memory_order_relaxed) + thread.key.load(std::memory_order_relaxed));
  }
  // Too short to be worth finding out what it was for.
  [[nodiscard]] bool IsBrief(uint64_t since, uint64_t end) const {
    return end < (since & ~Waiter::kEnded) + (threshold_.load(std::memory_order_relaxed) / 16);
  }
  // A short park just after a span, as a busy pool's workers make between all their requests.
  [[nodiscard]] bool IsBreather(const ThreadRecord& thread, uint64_t since, uint64_t end) const {
    const uint64_t last_span = thread.watch.spans.last_opened();
    return last_span != 0 && end < last_span + threshold_.load(std::memory_order_relaxed) &&
           !IsInSpan(thread) && waiters_.Of(thread).awaited_at < (since & ~Waiter::kEnded);
  }
  static bool IsInSpan(const ThreadRecord& thread) {
    return !thread.watch.open().empty() || thread.watch.always;
  }
  [[nodiscard]] bool IsWanted(bool is_needed, uint64_t now) const;
  [[nodiscard]] bool Continues(const Waiter& waiter, uint64_t start) const;
  [[nodiscard]] std::optional<uint64_t> StartIfLong(const Ending& ending, uint32_t resource) const;
  [[nodiscard]] Ending Describe(Waiter& waiter, uint64_t start, uint64_t end, ThreadKey woken,
                                bool is_in_span) const;
  void NoteRequestWaiting(uint64_t now);

  void EndPark(JNIEnv* env, const ThreadRecord& thread, uint64_t since, uint64_t end,
               ParkTimeout timeout);
  [[nodiscard]] uint64_t DeadlineOf(uint64_t start, int64_t nanos) const;
  bool EndIfWakerKnows(Waiter& waiter, uint64_t start) const;
  void EndTurn(Waiter& waiter, const Ending& turn, uint32_t resource, bool has_expired);
  std::optional<Ending> EndingOf(Waiter& waiter, uint64_t start, ThreadKey woken, bool is_in_span);
  void Record(JNIEnv* env, const Ending& ending, uint32_t resource, ucontext_t* context);
  void CreditOwnWait(const ThreadRecord& record, const RunningThread& self, uint64_t since,
                     const WaitLog* log);
  WakeupBudget::Detail Admit(const WakeupBudget::Wait& wait);

  Channels& channels_;
  const JvmHooks& jvm_;
  Published<WaitLog>& log_;
  WaiterTable waiters_;
  std::atomic<uint64_t> started_{kNever};
  std::atomic<uint64_t> threshold_{0};
  alignas(arch::kCacheLine) std::atomic<uint64_t> requests_wait_until_{0};
  WakeupBudget budget_;
  Suspects suspects_;
};

}  // namespace spanprof::agent
