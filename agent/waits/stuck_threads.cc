#include "agent/waits/stuck_threads.h"

#include <algorithm>

#include "agent/os/cpu_timer.h"

namespace spanprof {

StuckThreads::StuckThreads(SamplerAccess& access, Lookout& lookout, const WaitLog& log,
                           std::chrono::nanoseconds interval)
    : access_(access), lookout_(lookout), log_(log), target_(log.target()), interval_(interval) {
  const size_t threads = target_.threads.used().size();
  for (size_t index = 0; index < threads; ++index) {
    Visit(index, false);
    entries_[index].from_the_start = true;
  }
}

void StuckThreads::VisitSome() {
  constexpr size_t kRoundsInSecond = 2;
  constexpr size_t kMostVisitsInSecond = 1000;
  const size_t threads = target_.threads.used().size();
  owed_visits_ += std::chrono::duration<double>(interval_).count() *
                  static_cast<double>(std::min(kRoundsInSecond * threads, kMostVisitsInSecond));
  for (; owed_visits_ >= 1; --owed_visits_) Visit(next_++ % threads, false);
}

bool StuckThreads::VisitAll() {
  for (size_t index = 0; index < target_.threads.used().size(); ++index) {
    if (!Visit(index, true)) return false;
  }
  return true;
}

bool StuckThreads::Visit(size_t index, bool at_any_age) {
  using namespace std::chrono_literals;
  if (index >= entries_.size()) entries_.resize(index + 1);
  Entry& entry = entries_[index];
  const ThreadRecord& record = target_.threads.used()[index];
  const Subject subject = access_.On(record);
  const uint64_t now = target_.clock.Now();
  Entry found{.since = now};
  if (record.tid != 0 && subject.running.java_thread != 0 && !IsInSpan(subject)) {
    found.thread = subject.running.key;
    found.cpu_time = CpuTimeOf(record.tid);
    found.monitor =
        access_.jvm().monitors().WaitOf(access_.memory(), subject.running.java_thread).entering;
  }
  // Before JDK 25, one of a monitor's waiters wakes now and then to check it.
  const auto leeway = found.monitor != 0 && found.monitor == entry.monitor ? 500us : 0us;
  if (found.thread == 0 || found.thread != entry.thread ||
      found.cpu_time > entry.cpu_time + leeway) {
    if (entry.reported_in != 0) {
      log_.Add({.time = entry.since,
                .thread = entry.thread,
                .weight = 1,
                .walk = {},
                .extent = now - entry.since,
                .kind = SampleKind::kStuckThread,
                .ended = true});
    }
    entry = found;
    return true;
  }
  entry.cpu_time = found.cpu_time;
  const bool is_old =
      now - entry.since >= target_.clock.ToTicks(1s) || (at_any_age && entry.from_the_start);
  return !is_old || entry.reported_in == generation_ || Report(subject, entry);
}

bool StuckThreads::Report(const Subject& subject, Entry& entry) {
  // A safepoint would hide its lock.
  if (access_.IsAtSafepoint().value_or(false)) return false;
  const std::optional<AwaitedLock> lock = lookout_.locks().AwaitedBy(subject);
  if (!lock && !entry.from_the_start) return true;
  const std::optional<Sighting> seen = lookout_.kernel().Look(subject, entry.cpu_time);
  // The JVM's own threads have no Java frames.
  if (!seen || seen->stack.empty()) return true;
  const Sample sample{.time = entry.since,
                      .thread = entry.thread,
                      .weight = 1,
                      .walk = seen->walk,
                      .extent = seen->time - entry.since,
                      .kind = SampleKind::kStuckThread,
                      .state = lock && lock->is_monitor ? SampleKind::kBlocked : seen->kind};
  if (seen->stack.back().kind >= FrameKind::kInterpreted || seen->stack.size() > 1) {
    if (!log_.TryAdd(sample, seen->stack)) return false;
    entry.reported_in = generation_;
  }
  if (lock && lock->holder) lookout_.ObserveHolder(entry.thread, *lock->holder, seen->time);
  return true;
}

bool StuckThreads::IsInSpan(const Subject& subject) const {
  if (!IsVirtualThread(subject.running.key)) return !subject.record->watch.open().empty();
  const VirtualThreadState* state = target_.open_spans.virtuals().Find(subject.running.java_id);
  return state != nullptr && !state->spans.empty();
}

}  // namespace spanprof
