#include "agent/wall/stuck_threads.h"

#include <algorithm>

#include "events/waits.h"

namespace spanprof::agent {
namespace {

constexpr auto kLeastAge = std::chrono::seconds(1);

}  // namespace

StuckThreads::StuckThreads(ThreadInspector& jvm, Kernel& kernel, WaitSampler& sampler,
                           const WaitLog& log, std::chrono::nanoseconds interval)
    : jvm_(jvm),
      kernel_(kernel),
      sampler_(sampler),
      log_(log),
      target_(log.target()),
      interval_(interval) {
  const size_t threads = target_.threads.used().size();
  for (size_t index = 0; index < threads; ++index) {
    Visit(index, false);
    entries_[index].from_the_start = true;
  }
}

void StuckThreads::VisitSome() {
  constexpr size_t kRoundsInSecond = 2;
  constexpr size_t kMostVisitsInSecond = 1000;
  FindUnmounted();
  const size_t platform = target_.threads.used().size();
  const size_t all = platform + (unmounted_ ? unmounted_->size() : 0);
  owed_visits_ += std::chrono::duration<double>(interval_).count() *
                  static_cast<double>(std::min(kRoundsInSecond * all, kMostVisitsInSecond));
  for (; owed_visits_ >= 1; --owed_visits_) {
    if (const size_t index = next_++ % all; index < platform) {
      Visit(index, false);
    } else if (unmounted_) {
      VisitUnmounted((*unmounted_)[index - platform], false);
    }
  }
}

bool StuckThreads::VisitAll() {
  for (size_t index = 0; index < target_.threads.used().size(); ++index) {
    if (!Visit(index, true)) return false;
  }
  return !unmounted_ || std::ranges::all_of(*unmounted_, [&](UnmountedEntry& entry) {
    return VisitUnmounted(entry, true);
  });
}

void StuckThreads::FindUnmounted() {
  constexpr size_t kMostUnmounted = 1000;
  const auto ids = unmounted_ ? std::nullopt : jvm_.FindUnmountedLockWaiters(kMostUnmounted);
  if (!ids) return;
  unmounted_.emplace();
  for (const int64_t java_id : *ids) {
    UnmountedEntry& entry = unmounted_->emplace_back();
    entry.thread = VirtualThreadKey(java_id);
    VisitUnmounted(entry, false);
  }
}

bool StuckThreads::VisitUnmounted(UnmountedEntry& entry, bool at_any_age) {
  if (entry.thread == 0) return true;
  if (!jvm_.CanCallJvm()) return false;
  const SampledThread sampled = SampledThread::Unmounted(VirtualThreadId(entry.thread));
  const std::optional<AwaitedLock> lock = jvm_.AwaitedBy(sampled);
  const std::optional<ObservedWait> seen = jvm_.ObserveUnmounted(sampled, entry.stack);
  // A safepoint would hide its lock.
  if (jvm_.IsAtSafepoint().value_or(false)) return false;
  const ThreadKey holder = lock && lock->holder ? lock->holder->running.key : 0;
  const bool is_first = entry.since == 0;
  if (!lock || !seen || IsInSpan(sampled) ||
      (!is_first && !std::ranges::equal(seen->stack, entry.stack)) ||
      (entry.holder != 0 && holder != 0 && holder != entry.holder)) {
    Withdraw(entry);
    entry = {};
    return true;
  }
  // It is worth telling again once its holder is known.
  if (entry.holder == 0 && holder != 0 && entry.reported_in != 0) entry.reported_in = UINT64_MAX;
  if (holder != 0) entry.holder = holder;
  if (is_first) {
    entry.since = seen->time;
    entry.stack.assign(seen->stack.begin(), seen->stack.end());
  }
  const bool is_old =
      seen->time - entry.since >= target_.clock.ToTicks(kLeastAge) || (at_any_age && !is_first);
  return !is_old || entry.reported_in == generation_ || Add(sampled, entry, *seen, lock);
}

bool StuckThreads::Visit(size_t index, bool at_any_age) {
  using namespace std::chrono_literals;
  if (index >= entries_.size()) entries_.resize(index + 1);
  Entry& entry = entries_[index];
  const ThreadRecord& record = target_.threads.used()[index];
  const SampledThread sampled = jvm_.On(record);
  const uint64_t now = target_.clock.Now();
  Entry found{.since = now};
  if (record.tid != 0 && sampled.running.java_thread != 0 && !IsInSpan(sampled)) {
    found.thread = sampled.running.key;
    found.cpu_time = kernel_.CpuTimeOf(record.tid);
    found.contending_since = record.watch.contending_since;
    found.monitor = jvm_.MonitorEnteredBy(sampled);
  }
  // Before JDK 25, one of a monitor's waiters wakes now and then to check it.
  const bool same_monitor = found.monitor != 0 && found.monitor == entry.monitor &&
                            found.contending_since == entry.contending_since;
  const auto leeway = same_monitor ? 500us : 0us;
  const bool may_have_run =
      found.cpu_time > entry.cpu_time + leeway || (!kernel_.CpuClocksAreExact() && !same_monitor);
  if (found.thread == 0 || found.thread != entry.thread || may_have_run) {
    Withdraw(entry);
    entry = found;
    return true;
  }
  entry.cpu_time = found.cpu_time;
  const bool is_old =
      now - entry.since >= target_.clock.ToTicks(kLeastAge) || (at_any_age && entry.from_the_start);
  return !is_old || entry.reported_in == generation_ || Report(sampled, entry);
}

bool StuckThreads::Report(const SampledThread& sampled, Entry& entry) {
  // A safepoint would hide its lock.
  if (jvm_.IsAtSafepoint().value_or(false)) return false;
  const std::optional<AwaitedLock> lock = jvm_.AwaitedBy(sampled);
  entry.was_without_lock |= !lock;
  if (!lock && !entry.from_the_start) return true;
  // It has not run since it was notified, but waits for the monitor only from then on.
  if (lock && lock->is_monitor && entry.monitor == 0 && !entry.was_notified &&
      (entry.was_without_lock || !entry.from_the_start)) {
    Withdraw(entry);
    entry = {.thread = entry.thread,
             .since = target_.clock.Now(),
             .cpu_time = entry.cpu_time,
             .was_notified = true};
    return true;
  }
  const std::optional<ObservedWait> seen = jvm_.ObserveOffCpu(sampled, entry.cpu_time);
  // The JVM's own threads have no Java frames.
  const auto is_java = [](const Frame& frame) { return frame.kind >= FrameKind::kInterpreted; };
  return !seen || std::ranges::none_of(seen->stack, is_java) || Add(sampled, entry, *seen, lock);
}

bool StuckThreads::Add(const SampledThread& sampled, Entry& entry, const ObservedWait& seen,
                       const std::optional<AwaitedLock>& lock) {
  const events::StuckThread report{
      .start = entry.since,
      .duration = seen.time - entry.since,
      .thread = {entry.thread},
      .state = lock && lock->is_monitor ? ThreadState::kBlocked : seen.state};
  if (!log_.TryAdd(report, seen.walk, seen.stack)) return false;
  entry.reported_in = generation_;
  if (lock && lock->holder) sampler_.ObserveHolder(sampled, *lock->holder, seen.time);
  return true;
}

void StuckThreads::Withdraw(const Entry& entry) const {
  if (entry.reported_in == 0) return;
  log_.Add(events::StuckThread{.start = entry.since,
                               .duration = target_.clock.Now() - entry.since,
                               .thread = {entry.thread},
                               .state = ThreadState::kSleeping,
                               .ended = true});
}

bool StuckThreads::IsInSpan(const SampledThread& sampled) const {
  if (sampled.record != nullptr && !IsVirtualThread(sampled.running.key))
    return !sampled.record->watch.open().empty();
  return target_.open_spans.virtuals().FindInSpan(sampled.running.java_id) != nullptr;
}

}  // namespace spanprof::agent
