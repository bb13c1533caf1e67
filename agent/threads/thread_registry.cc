#include "agent/threads/thread_registry.h"

#include <algorithm>
#include <utility>

#include "agent/base/exceptions.h"
#include "agent/os/clock.h"
#include "agent/threads/timer_phase.h"

namespace spanprof::agent {

ThreadRegistry::ThreadRegistry(Kernel& kernel, SpanBuffers& spans, Losses& losses)
    : kernel_(kernel), spans_(spans), losses_(losses), random_(ReadClockNanos(CLOCK_REALTIME)) {
  pthread_key_create(&exit_key_, OnThreadExit);
}

void ThreadRegistry::AddCurrentThread() {
  if (current_ == nullptr) {
    const pid_t tid = CurrentTid();
    const std::scoped_lock lock(mutex_);
    // A record from a scan may be that of an earlier thread with the same id.
    Remove(tid);
    current_ = Add(tid);
  }
  pthread_setspecific(exit_key_, this);
}

void ThreadRegistry::OnThreadExit(void* registry) {
  SwallowExceptions([&self = *static_cast<ThreadRegistry*>(registry)] {
    current_ = nullptr;
    const std::scoped_lock lock(self.mutex_);
    self.Remove(CurrentTid());
  });
}

void ThreadRegistry::Rescan() {
  if (IsDueForListing()) MatchList();
  const int64_t spare_timers = kernel_.SpareTimers();
  const std::scoped_lock lock(mutex_);
  spare_timers_ = spare_timers;
  if (!sampling_) return;
  RenewSignal(*sampling_);
  RestartBlockedTimers(*sampling_);
}

// Listing thousands of threads takes milliseconds, so while their number is right it is done
// seldom.
bool ThreadRegistry::IsDueForListing() {
  constexpr size_t kThreadsForEachRescan = 200;
  const size_t tasks = kernel_.CountThreads();
  const std::scoped_lock lock(mutex_);
  const bool due = tasks != members_.size() || ++unlisted_rescans_ > tasks / kThreadsForEachRescan;
  if (due) unlisted_rescans_ = 0;
  return due;
}

void ThreadRegistry::MatchList() {
  std::vector<pid_t> tids = kernel_.ListThreads();
  std::ranges::sort(tids);
  const std::scoped_lock lock(mutex_);
  std::vector<pid_t> ended;
  for (const auto& [tid, member] : members_) {
    if (!std::ranges::binary_search(tids, tid) && !kernel_.IsAlive(tid)) ended.push_back(tid);
  }
  for (const pid_t tid : ended) Remove(tid);
  for (const pid_t tid : tids) {
    if (!members_.contains(tid) && kernel_.IsAlive(tid)) Add(tid);
  }
}

void ThreadRegistry::SetJavaIdentity(pid_t tid, const JavaIdentity& identity) {
  const std::scoped_lock lock(mutex_);
  const auto found = members_.find(tid);
  if (found == members_.end()) return;
  ThreadRecord& record = *found->second.record;
  record.key = directory_.SetJavaId(record.key, identity.java_id);
  // RunningThreadFinder relies on this order.
  record.java_id = identity.java_id;
  record.java_thread = identity.java_thread;
  record.watch.ending = false;
}

ThreadRecord* ThreadRegistry::Add(pid_t tid) {
  ThreadRecord* record = nullptr;
  if (free_records_.empty()) {
    record = table_.Grow();
  } else {
    record = free_records_.back();
    free_records_.pop_back();
  }
  if (record == nullptr) {
    losses_.Add(Loss::kThreadsWithoutTimer);
    return nullptr;
  }
  record->key = directory_.Add(tid);
  record->java_thread = 0;
  record->java_id = 0;
  record->watch.uses_upstream = false;
  record->watch.Reset();
  record->watch.is_carrier = false;
  record->tid = tid;
  Member& member = members_[tid] = {.record = record};
  if (sampling_) StartTimer(tid, member, *sampling_);
  return record;
}

void ThreadRegistry::Remove(pid_t tid) {
  const auto found = members_.find(tid);
  if (found == members_.end()) return;
  ThreadRecord* record = found->second.record;
  StopTimer(tid, found->second);
  members_.erase(found);
  record->tid = 0;
  spans_.Retire(record->span_block);
  directory_.End(record->key);
  free_records_.push_back(record);
}

void ThreadRegistry::StartTimers(const Sampling& sampling) {
  const std::scoped_lock lock(mutex_);
  sampling_ = sampling;
  spare_timers_ = kernel_.SpareTimers();
  for (auto& [tid, member] : members_) StartTimer(tid, member, sampling);
}

void ThreadRegistry::StopTimers() {
  const std::scoped_lock lock(mutex_);
  for (auto& [tid, member] : members_) StopTimer(tid, member);
  sampling_.reset();
}

void ThreadRegistry::StartTimer(pid_t tid, Member& member, const Sampling& sampling) {
  const std::chrono::nanoseconds offset(random_() % sampling.interval.count());
  const TimerPhase phase = TimerPhase::For(offset, sampling.interval, tick_);
  member.record->first_weight = phase.first_weight;
  member.record->total_weight = 0;
  member.cpu_time_at_start = kernel_.CpuTimeOf(tid);
  if (spare_timers_ > 0) {
    member.timer = kernel_.StartTimer(tid, {.signal = sampling.signal,
                                            .value = reinterpret_cast<uintptr_t>(member.record),
                                            .first_expiry = phase.first_expiry,
                                            .interval = sampling.interval});
  }
  if (member.timer) --spare_timers_;
  if (!member.timer && kernel_.IsAlive(tid)) losses_.Add(Loss::kThreadsWithoutTimer);
}

void ThreadRegistry::StopTimer(pid_t tid, Member& member) {
  if (!member.timer || !sampling_) return;
  kernel_.DeleteTimer(*member.timer);
  member.timer.reset();
  ++spare_timers_;
  if (const int64_t overdue = OverdueIntervals(tid, member, *sampling_); overdue > 0)
    sampling_->on_overdue(member.record->key, overdue);
}

int64_t ThreadRegistry::OverdueIntervals(pid_t tid, const Member& member,
                                         const Sampling& sampling) const {
  // The timer's phase has already made up for the last tick.
  const int64_t due =
      (kernel_.CpuTimeOf(tid) - member.cpu_time_at_start - tick_) / sampling.interval;
  return due - static_cast<int64_t>(member.record->total_weight);
}

void ThreadRegistry::RenewSignal(Sampling& sampling) {
  const int signal = sampling.renew_signal(sampling.signal);
  if (std::exchange(sampling.signal, signal) == signal) return;
  for (auto& [tid, member] : members_) {
    if (!member.timer) continue;
    StopTimer(tid, member);
    StartTimer(tid, member, sampling);
  }
}

// Native libraries often block all signals in their threads, whose time would otherwise appear
// only at the end of the recording.
void ThreadRegistry::RestartBlockedTimers(const Sampling& sampling) {
  const int64_t tolerated = 1 + (std::chrono::milliseconds(500) / sampling.interval);
  for (auto& [tid, member] : members_) {
    if (member.timer && member.record->java_thread == 0 &&
        OverdueIntervals(tid, member, sampling) > tolerated) {
      StopTimer(tid, member);
      StartTimer(tid, member, sampling);
    }
  }
}

}  // namespace spanprof::agent
