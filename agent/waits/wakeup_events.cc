#include "agent/waits/wakeup_events.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "events/wakeups.h"

namespace spanprof::agent {
namespace {

struct OwnWakeupState {
  uint64_t walks_paid_at;
  uint64_t contended_entry;  // when it last got a monitor that it had to wait for
  int64_t acts_for;
  bool begins_monitor_wait;
};
thread_local OwnWakeupState own_wakeups;

}  // namespace

void WakeupEvents::Start(uint64_t threshold) {
  budget_.Reset(channels_.clock.frequency(), threshold);
  requests_wait_until_ = 0;
  threshold_ = threshold;
  started_ = channels_.clock.Now();
}

void WakeupEvents::NoteWaiting(const RunningThread& waiter, const ThreadRecord* record) {
  if (IsInSpan(record, waiter.key)) NoteRequestWaiting(channels_.clock.Now());
}

void WakeupEvents::NoteAwaited(int64_t holder) {
  const uint64_t now = channels_.clock.Now();
  if (const ThreadRecord* thread = waiters_.Platform(holder)) {
    waiters_.Of(*thread).awaited_at = now;
    waiters_.InMonitor(*thread).waiter.awaited_at = now;
  } else if (Waiter* waiter = waiters_.Virtual(holder)) {
    waiter->awaited_at = now;
  }
}

// Every waker reads this, so it is seldom written.
void WakeupEvents::NoteRequestWaiting(uint64_t now) {
  const uint64_t second = channels_.clock.frequency();
  if (requests_wait_until_ < now + (second / 2)) requests_wait_until_ = now + second;
}

bool WakeupEvents::IsInSpan(const ThreadRecord* record, ThreadKey thread) const {
  if (!IsVirtualThread(thread)) return record != nullptr && IsInSpan(*record);
  const OpenSpans& open = channels_.open_spans;
  return open.watches_all_virtual() ||
         open.virtuals().FindInSpan(VirtualThreadId(thread)) != nullptr;
}

int64_t WakeupEvents::JoinedBy(const ThreadRecord& thread) const {
  const MonitorWaiter& one = waiters_.InMonitor(thread);
  const uint64_t since = one.waiter.since;
  return since >= started_ && (since & Waiter::kEnded) == 0 ? one.joined.load() : 0;
}

bool WakeupEvents::IsWanted(bool is_needed, uint64_t now) const {
  return is_needed || now < requests_wait_until_;
}

bool WakeupEvents::Continues(const Waiter& waiter, uint64_t start) const {
  constexpr uint64_t kLongestGapsInSecond = 20'000;
  const uint64_t last_end = waiter.last_end;
  return last_end >= started_ &&
         start - last_end < channels_.clock.frequency() / kLongestGapsInSecond;
}

WakeupEvents::Ending WakeupEvents::Describe(Waiter& waiter, uint64_t start, uint64_t end,
                                            ThreadKey woken, bool is_in_span) const {
  return {.waiter = &waiter,
          .woken = woken,
          .start = start,
          .end = std::max(start, end),
          .is_needed = is_in_span || waiter.awaited_at >= start,
          .last_resource = Continues(waiter, start) ? waiter.last_resource.load() : 0,
          .first_start = waiter.first_start};
}

// The events of one wait do not overlap: the first reaches back over the turns before it.
std::optional<uint64_t> WakeupEvents::StartIfLong(const Ending& ending, uint32_t resource) const {
  const bool continues = resource != 0 && resource == ending.last_resource;
  if (continues && ending.first_start == 0) return ending.start;
  const uint64_t start = continues ? std::min(ending.first_start, ending.start) : ending.start;
  return ending.end - start >= threshold_ ? std::optional(start) : std::nullopt;
}

// A little early, since the timer has another clock.
uint64_t WakeupEvents::DeadlineOf(uint64_t start, int64_t nanos) const {
  constexpr int64_t kAsGoodAsNever = int64_t{1} << 58;
  if (nanos <= 0 || nanos > kAsGoodAsNever) return kNever;
  return start + channels_.clock.ToTicks(std::chrono::nanoseconds(nanos - (nanos / 256)));
}

void WakeupEvents::EndPark(JNIEnv* env, const ThreadRecord& thread, uint64_t since, uint64_t end,
                           ParkTimeout timeout) {
  const uint64_t start = since & ~Waiter::kEnded;
  if (start < started_ || thread.watch.is_carrier) return;
  Waiter& waiter = waiters_.Of(thread);
  if (EndIfWakerKnows(waiter, start)) return;
  const Ending turn = Describe(waiter, start, end, thread.key, IsInSpan(thread));
  jthread self = IsWanted(turn.is_needed, end) ? jvm_.CurrentThread(env) : nullptr;
  if (self == nullptr) return;
  const bool has_expired =
      since == start &&
      (timeout.is_absolute
           ? std::cmp_greater_equal(ReadClockNanos(CLOCK_REALTIME) / 1'000'000, timeout.time)
           : end >= DeadlineOf(start, timeout.time));
  EndTurn(waiter, turn, jvm_.IdentityOf(jvm_.BlockerOf(env, self)), has_expired);
}

// Others may be queued behind this thread. After a long turn, its waker looks up the resource.
bool WakeupEvents::EndIfWakerKnows(Waiter& waiter, uint64_t start) const {
  if (waiter.woken_at < start + threshold_) return false;
  waiter.first_start.store(0, std::memory_order_relaxed);
  waiter.last_end.store(channels_.clock.Now(), std::memory_order_relaxed);
  return true;
}

void WakeupEvents::EndTurn(Waiter& waiter, const Ending& turn, uint32_t resource,
                           bool has_expired) {
  const std::optional<uint64_t> start = StartIfLong(turn, resource);
  // With no resource, it was a sleep.
  if (start && has_expired && resource != 0 &&
      Admit({*start, turn.end, resource, turn.is_needed, true}) >= WakeupBudget::Detail::kNoStack) {
    log_.With([&](const WaitLog& log) {
      log.Add(events::Wakeup{.start = *start,
                             .duration = turn.end - *start,
                             .woken = {turn.woken},
                             .resource = resource});
    });
  }
  if (start) {
    waiter.first_start = 0;
    if (!has_expired) waiter.woken_from = resource;
  } else if (resource != turn.last_resource) {
    waiter.first_start = turn.start;
  }
  waiter.last_resource = resource;
  waiter.last_end = channels_.clock.Now();
}

std::optional<WakeupEvents::Ending> WakeupEvents::EndingOf(Waiter& waiter, uint64_t start,
                                                           ThreadKey woken, bool is_in_span) {
  const uint64_t now = channels_.clock.Now();
  if (start < started_ || (now < start + threshold_ && !Continues(waiter, start)))
    return std::nullopt;
  waiter.woken_at.store(now, std::memory_order_relaxed);
  if (is_in_span) NoteRequestWaiting(now);
  const Ending ending = Describe(waiter, start, now, woken, is_in_span);
  return IsWanted(ending.is_needed, now) ? std::optional(ending) : std::nullopt;
}

void WakeupEvents::AfterUnpark(JNIEnv* env, const Ending& ending, jobject blocker) {
  const uint32_t resource = jvm_.IdentityOf(blocker);
  if (ending.end - ending.start >= threshold_) {
    ending.waiter->last_resource.store(resource, std::memory_order_relaxed);
    ending.waiter->woken_from.store(resource, std::memory_order_relaxed);
  }
  Record(env, ending, resource, nullptr);
}

bool WakeupEvents::OnVirtualParkStart(int64_t java_id, int64_t nanos) {
  if (started_ == kNever) return false;
  Waiter& waiter = waiters_.PlaceOfVirtual(java_id);
  if (int64_t owner = waiter.java_id; owner != java_id) {
    const bool is_kept = waiter.since != 0 && IsInSpan(nullptr, VirtualThreadKey(owner));
    if (is_kept || !waiter.java_id.compare_exchange_strong(owner, java_id)) return false;
    waiter.last_end.store(0, std::memory_order_relaxed);
    waiter.woken_at.store(0, std::memory_order_relaxed);
  }
  const uint64_t now = channels_.clock.Now();
  waiter.deadline.store(DeadlineOf(now, nanos), std::memory_order_relaxed);
  waiter.since.store(now, std::memory_order_release);
  return true;
}

void WakeupEvents::OnVirtualParkEnd(int64_t java_id, jobject blocker) {
  Waiter* waiter = waiters_.Virtual(java_id);
  if (waiter == nullptr) return;
  const uint64_t since = waiter->since.load(std::memory_order_relaxed);
  waiter->since.store(0, std::memory_order_relaxed);
  const uint64_t start = since & ~Waiter::kEnded;
  const uint64_t now = channels_.clock.Now();
  if (IsBrief(since, now) || start < started_)
    return waiter->last_end.store(0, std::memory_order_relaxed);
  if (EndIfWakerKnows(*waiter, start)) return;
  const ThreadKey key = VirtualThreadKey(java_id);
  // From its deadline on, it has waited only for a carrier.
  const uint64_t deadline = waiter->deadline;
  const Ending turn =
      Describe(*waiter, start, std::min(now, deadline), key, IsInSpan(nullptr, key));
  if (IsWanted(turn.is_needed, now))
    EndTurn(*waiter, turn, jvm_.IdentityOf(blocker), since == start && now >= deadline);
}

std::optional<WakeupEvents::Ending> WakeupEvents::BeforeVirtualUnpark(int64_t java_id) {
  Waiter* waiter = waiters_.Virtual(java_id);
  if (waiter == nullptr) return std::nullopt;
  // The JDK's timer ends a wait as any waker does.
  const uint64_t deadline = waiter->deadline;
  if (deadline != kNever && channels_.clock.Now() >= deadline) return std::nullopt;
  const uint64_t start = waiter->TakeTurn();
  if (start == 0 || waiter->java_id != java_id) return std::nullopt;
  const ThreadKey key = VirtualThreadKey(java_id);
  return EndingOf(*waiter, start, key, IsInSpan(nullptr, key));
}

void WakeupEvents::ActFor(int64_t java_id) { own_wakeups.acts_for = java_id; }

// The JVM is about to inflate the monitor, so a hash changes nothing about it.
void WakeupEvents::OnMonitorWait(int64_t java_id, jobject monitor, int64_t joined) {
  const ThreadRecord* record = channels_.threads.Current();
  if (record == nullptr) return;
  MonitorWaiter& own = waiters_.InMonitor(*record);
  const uint32_t resource = jvm_.IdentityOf(monitor);
  if (own.waiter.last_resource.exchange(resource) != resource) own.waiter.last_end = 0;
  own.thread = record->KeyFor(java_id);
  own.joined = joined;
  own_wakeups.begins_monitor_wait = true;
}

// On its way there, the thread may wait for a safepoint on another condition variable.
void WakeupEvents::OnConditionWait(const void* condition) {
  if (!own_wakeups.begins_monitor_wait) return;
  const ThreadRecord* record = channels_.threads.Current();
  if (record == nullptr || !jvm_.IsInMonitorWait(*record)) return;
  own_wakeups.begins_monitor_wait = false;
  MonitorWaiter& own = waiters_.InMonitor(*record);
  own.notifier = 0;
  waiters_.List(*record);
  waiters_.List(*record, condition);
  own.waiter.since = channels_.clock.Now();
}

void WakeupEvents::OnMonitorWaited(bool timed_out) {
  own_wakeups.begins_monitor_wait = false;
  const ThreadRecord* record = channels_.threads.Current();
  if (record == nullptr) return;
  MonitorWaiter& own = waiters_.InMonitor(*record);
  const uint64_t since = own.waiter.since.exchange(0);
  const uint64_t start = since & ~Waiter::kEnded;
  const uint64_t now = channels_.clock.Now();
  own.left_at = now;
  if (since == 0) own.notifier = 0;
  if (IsBrief(since, now) || start < started_) return own.waiter.last_end.store(0);
  const Ending turn = Describe(own.waiter, start, now, own.thread, IsInSpan(record, own.thread));
  if (IsWanted(turn.is_needed, now))
    EndTurn(own.waiter, turn, own.waiter.last_resource, timed_out && since == start);
}

void WakeupEvents::OnContendedEntry(uint64_t now) { own_wakeups.contended_entry = now; }

// Whoever leaves the monitor signals the next in its queue. So the caller need not be the notifier
// if it has only just come out of that queue itself.
std::optional<WakeupEvents::Ending> WakeupEvents::BeforeSignal(const void* condition) {
  const ThreadRecord* thread = waiters_.WaitingOn(condition);
  if (thread == nullptr) return std::nullopt;
  MonitorWaiter& other = waiters_.InMonitor(*thread);
  const uint64_t start = other.waiter.TakeTurn();
  const ThreadRecord* record = start == 0 ? nullptr : channels_.threads.Current();
  if (record == nullptr || record->java_id == 0) return std::nullopt;
  const uint64_t now = channels_.clock.Now();
  const auto is_recent = [&](uint64_t time) { return time > start && now < time + threshold_; };
  if (is_recent(own_wakeups.contended_entry)) return std::nullopt;
  const MonitorWaiter& own = waiters_.InMonitor(*record);
  const uint32_t resource = other.waiter.last_resource;
  const bool passes_on = own.waiter.last_resource == resource && is_recent(own.left_at);
  ThreadKey notifier = passes_on ? own.notifier.load() : 0;
  if (!passes_on)
    log_.With([&](const WaitLog& log) { notifier = log.target().running.Find(*record).key; });
  if (notifier == 0) return std::nullopt;
  other.notifier = notifier;
  std::optional<Ending> ending =
      EndingOf(other.waiter, start, other.thread, IsInSpan(thread, other.thread));
  if (ending) {
    ending->monitor = resource;
    ending->notifier = passes_on ? notifier : 0;
  }
  return ending;
}

void WakeupEvents::AfterSignal(const Ending& ending, ucontext_t& context) {
  Record(nullptr, ending, ending.monitor, &context);
}

void WakeupEvents::Record(JNIEnv* env, const Ending& ending, uint32_t resource,
                          ucontext_t* context) {
  // One thread may wake hundreds in a row, and the last must not wait for as many walks.
  constexpr uint64_t kRestPerWalk = 10;
  const std::optional<uint64_t> start = StartIfLong(ending, resource);
  const ThreadRecord* record = channels_.threads.Current();
  if (!start || record == nullptr) return;
  // The woken thread may have taken the caller's CPU, and ended a request's wait since.
  const bool is_needed = ending.is_needed || ending.waiter->awaited_at >= ending.end;
  const WakeupBudget::Detail detail = Admit({*start, ending.end, resource, is_needed, false});
  log_.With([&](const WaitLog& log) {
    const RunningThread self = log.target().running.Find(*record);
    const bool is_told = detail >= WakeupBudget::Detail::kNoStack;
    if (is_needed) CreditOwnWait(*record, self, *start, is_told ? &log : nullptr);
    ThreadKey waker = ending.notifier != 0 ? ending.notifier : self.key;
    if (own_wakeups.acts_for != 0) waker = VirtualThreadKey(own_wakeups.acts_for);
    if (detail == WakeupBudget::Detail::kUnwanted) {
      Waiter::Untold& untold = ending.waiter->untold;
      untold.start.store(*start, std::memory_order_relaxed);
      untold.waker.store(waker, std::memory_order_relaxed);
      untold.resource.store(resource, std::memory_order_relaxed);
      untold.end.store(ending.end, std::memory_order_release);
    }
    if (!is_told) return;
    if (is_needed && !IsVirtualThread(self.key) && !IsInSpan(*record))
      suspects_.Add(*record, ending.end);
    const events::Wakeup event{.start = *start,
                               .duration = ending.end - *start,
                               .thread = {waker},
                               .woken = {ending.woken},
                               .resource = resource};
    const Clock& clock = channels_.clock;
    const uint64_t before = clock.Now();
    const uint64_t longest_walk = clock.frequency() / 4000;
    if (detail == WakeupBudget::Detail::kNoStack || waker != self.key || !ending.may_walk ||
        record->watch.ending ||
        own_wakeups.walks_paid_at > before + (longest_walk * kRestPerWalk)) {
      return log.Add(event);
    }
    log.AddWithCallerStack(env, *record, event, context);
    // The thread may have lost its CPU meanwhile.
    const uint64_t cost = std::min(clock.Now() - before, longest_walk);
    budget_.ChargeForStack(before, cost);
    own_wakeups.walks_paid_at = std::max(own_wakeups.walks_paid_at, before) + (cost * kRestPerWalk);
  });
}

// The caller ends a wait that began at `since`. If it was itself waiting well after that, it is a
// link of a chain, and its own wake-up goes to `log` if that was left out. An idle worker is woken
// before the wait for its task begins.
void WakeupEvents::CreditOwnWait(const ThreadRecord& record, const RunningThread& self,
                                 uint64_t since, const WaitLog* log) {
  for (Waiter* own :
       {IsVirtualThread(self.key) ? waiters_.Virtual(self.java_id) : &waiters_.Of(record),
        &waiters_.InMonitor(record).waiter}) {
    if (own == nullptr || own->woken_at < since + (threshold_ / 2)) continue;
    const uint64_t end = own->woken_at.exchange(0);
    own->awaited_at = end;
    budget_.Credit(own->woken_from);
    const Waiter::Untold& untold = own->untold;
    if (log == nullptr || untold.end != end) continue;
    const uint64_t start = untold.start;
    log->Add(events::Wakeup{.start = start,
                            .duration = end - start,
                            .thread = {untold.waker},
                            .woken = {self.key},
                            .resource = untold.resource});
  }
}

WakeupBudget::Detail WakeupEvents::Admit(const WakeupBudget::Wait& wait) {
  const WakeupBudget::Detail detail = budget_.Admit(wait);
  if (detail == WakeupBudget::Detail::kThinned) channels_.losses.CountLeftOut(Thinned::kWakeup);
  if (detail > WakeupBudget::Detail::kThinned) channels_.losses.CountThinned(Thinned::kWakeup, 1);
  return detail;
}

}  // namespace spanprof::agent
