#include "agent/waits/wall_sampler.h"

#include <pthread.h>
#include <sched.h>

#include <random>
#include <utility>

#include "agent/contain.h"
#include "agent/os/cpu_timer.h"
#include "agent/os/tasks.h"

namespace spanprof {
namespace {

using namespace std::chrono_literals;

// The ids in a stack do not stay valid for ever.
constexpr auto kMaxWalkAge = 5s;
constexpr auto kTimeToResume = 200us;
constexpr auto kLeastDelay = 20ms;

bool IsCompiled(const Frame& frame) {
  using enum FrameKind;
  return frame.kind == kC1 || frame.kind == kC2 || frame.kind == kInlined;
}

}  // namespace

WallSampler::WallSampler(Jvm& jvm, const WaitLog& log, const VmWalker* own_walker,
                         std::chrono::nanoseconds interval, uint32_t max_depth)
    : log_(log),
      target_(log.target()),
      monitors_(jvm.monitors()),
      interval_(interval),
      unmounted_(std::in_place, jvm, log, own_walker, target_.clock.ToTicks(interval), max_depth),
      room_(max_depth + 1),
      thread_([this] { Run(); }) {}

WallSampler::~WallSampler() {
  stopping_ = true;
  wakeup_.Notify();
  thread_.join();
}

void WallSampler::Run() {
  pthread_setname_np(pthread_self(), "spanprof-wall");
  tid_ = CurrentTid();
  // Uneven steps keep the ticks from falling in with a periodic load.
  std::minstd_rand random(target_.clock.Now());
  std::uniform_int_distribution<int64_t> step(interval_.count() * 9 / 10,
                                              interval_.count() * 11 / 10);
  auto due = std::chrono::steady_clock::now() + interval_;
  auto idle_since = due;
  while (!stopping_) {
    const auto now = std::chrono::steady_clock::now();
    const auto late = now - due;
    if (late < 0ns) {
      wakeup_.Wait(-late);
      continue;
    }
    // Waiting for the JVM is no lack of CPU.
    const auto delay = now - (held_up_ ? std::max(due, idle_since) : due);
    delayed_ = delay >= kLeastDelay;
    if (delayed_) NoteDelay(delay);
    const int64_t missed = late / interval_;
    due += (missed * interval_) + std::chrono::nanoseconds(step(random));
    Contain([&] { Tick(1 + missed); });
    idle_since = std::chrono::steady_clock::now();
  }
  for (auto& [thread, batch] : batches_) batch.Write(log_);
  unmounted_.reset();
}

// When the whole process is frozen, as by a CPU quota, this is all that tells of it.
void WallSampler::NoteDelay(std::chrono::nanoseconds delay) const {
  const uint64_t ticks = target_.clock.ToTicks(delay);
  log_.Add({.time = target_.clock.Now() - ticks,
            .thread = 0,
            .weight = 1,
            .walk = {},
            .extent = ticks,
            .kind = SampleKind::kSamplerDelay});
}

void WallSampler::Tick(uint64_t intervals) {
  ++tick_;
  const std::chrono::nanoseconds cpu_time_before = CpuTimeOf(tid_);
  memory_ = {};
  mounted_.clear();
  lock_waiters_.clear();
  maybe_displaced_.clear();
  holders_.clear();
  uint32_t virtual_requests = 0;
  for (const ThreadRecord& thread : target_.threads.used()) {
    virtual_requests += thread.watch.virtual_requests;
    if (thread.tid == 0) continue;
    const RunningThread running = RunningOn(thread);
    if (IsVirtualThread(running.key)) mounted_.push_back(running.java_id);
    if (target_.open_spans.IsWatched(thread, running.java_id)) Observe(thread, running, intervals);
  }
  ObserveHolders(intervals);
  DropDisplaced(CpuTimeOf(tid_) - cpu_time_before);

  WriteFinished(batches_, tick_, log_);
  const auto before = std::chrono::steady_clock::now();
  unmounted_->Tick(intervals, delayed_, mounted_, virtual_requests);
  held_up_ = std::chrono::steady_clock::now() - before > interval_;
}

RunningThread WallSampler::RunningOn(const ThreadRecord& thread) const {
  if (thread.watch.is_carrier) return target_.running.FindWith(memory_, thread);
  return {.java_thread = thread.java_thread, .java_id = thread.java_id, .key = thread.key};
}

void WallSampler::Observe(const ThreadRecord& thread, const RunningThread& running,
                          uint64_t intervals) {
  Batch& batch = batches_[&thread];
  if (batch.last_tick == tick_) return;
  // Before the CPU clock is read, so that a thread that stood still did so at this time.
  uint64_t now = target_.clock.Now();
  const std::chrono::nanoseconds cpu_time = CpuTimeOf(thread.tid);
  const bool stood_still = batch.running.key == running.key && batch.cpu_time == cpu_time;
  if (!stood_still || now - batch.walk_time > target_.clock.ToTicks(kMaxWalkAge)) {
    batch.Write(log_);
    batch.running = running;
    batch.cpu_time = cpu_time;
    batch.holder = 0;
    if (!Begin(thread, batch)) return;
    now = batch.walk_time;
    // What has held this thread up may have stopped all others: that time is no new wait's.
    if (held_up_ || delayed_) intervals = 1;
  }
  batch.Extend(now, intervals);
  batch.last_tick = tick_;
  if (batch.sample.kind == SampleKind::kBlocked || thread.watch.awaited_holder != 0) {
    lock_waiters_.push_back(&thread);
  }
}

// False if the thread is running; its CPU timer samples it then.
bool WallSampler::Begin(const ThreadRecord& thread, Batch& batch) {
  const pid_t tid = thread.tid;
  const RunningThread& running = batch.running;
  const uint64_t time = target_.clock.Now();
  if (CpuTimeOf(tid) != batch.cpu_time || batch.cpu_time == 0ns) return false;
  SampleKind kind = SampleKind::kWaitingForCpu;
  const std::optional<int> wanted_cpu = scheduler_.CpuWantedBy(tid);
  if (!wanted_cpu) {
    const bool blocked = monitors_.PendingOf(memory_, running.java_thread) != 0;
    kind = blocked ? SampleKind::kBlocked : SampleKind::kSleeping;
  }
  const uintptr_t java_thread = thread.watch.Pin() ? running.java_thread : 0;
  Walk walk = target_.walker.WalkBlocked({java_thread, IsVirtualThread(running.key)}, room_);
  thread.watch.Unpin();
  // Sleeps and parks go through a native method, and the interpreter often waits for a class.
  if (kind == SampleKind::kSleeping && walk.depth != 0 && IsCompiled(room_[0]) &&
      monitors_.WaitsInJvm(memory_, java_thread)) {
    kind = SampleKind::kStopped;
  }
  // It was preempted in Java code, where only its registers would tell more.
  if (wanted_cpu && walk.depth == 1 && room_[0].kind <= FrameKind::kEnd) {
    room_[0] = MarkerFrame(Marker::kWaitingForCpu);
    walk = {.depth = 1};
  }
  if (wanted_cpu == sched_getcpu()) {
    maybe_displaced_.emplace_back(&thread, scheduler_.TimeQueued(tid));
  } else if (running.java_thread != 0) {
    // Before the last check, so that the thread cannot end its span without seeing this.
    target_.history.Note(running.java_id, running.key, time);
  }
  if (CpuTimeOf(tid) != batch.cpu_time || RunningOn(thread).key != running.key) return false;
  batch.Begin({.time = time, .thread = running.key, .weight = 0, .walk = walk, .kind = kind},
              std::span(room_).first(walk.depth));
  batch.walk_time = time;
  return true;
}

const ThreadRecord* WallSampler::FindHolder(const ThreadRecord& waiter, const Batch& batch) {
  const int64_t holder_id = waiter.watch.awaited_holder;
  const uintptr_t monitor = monitors_.PendingOf(memory_, batch.running.java_thread);
  if (holder_id == 0 && monitor == 0) return nullptr;
  const auto [entry, added] = holders_.try_emplace(holder_id != 0 ? holder_id : monitor);
  if (!added) return entry->second;
  for (const ThreadRecord& thread : target_.threads.used()) {
    if (thread.tid == 0) continue;
    // A carrier may not be known as one yet.
    const RunningThread running = target_.running.FindWith(memory_, thread);
    if (IsVirtualThread(running.key)) thread.watch.is_carrier = true;
    if (holder_id != 0
            ? running.java_id == holder_id
            : monitors_.IsHeldBy(memory_, monitor, running.java_thread, running.java_id)) {
      return entry->second = &thread;
    }
  }
  return nullptr;
}

// A holder is sampled whether or not it is in a span, and may itself be waiting for a lock.
void WallSampler::ObserveHolders(uint64_t intervals) {
  while (!lock_waiters_.empty()) {
    const ThreadRecord& waiter = *lock_waiters_.back();
    lock_waiters_.pop_back();
    Batch& batch = batches_[&waiter];
    const ThreadRecord* holder = FindHolder(waiter, batch);
    if (holder == nullptr || holder == &waiter) continue;
    const RunningThread running = RunningOn(*holder);
    if (std::exchange(batch.holder, running.key) != running.key) {
      log_.Add({.time = batch.sample.time + batch.sample.extent,
                .thread = batch.running.key,
                .weight = 1,
                .walk = {},
                .extent = running.key,
                .kind = SampleKind::kLockHolder});
    }
    Observe(*holder, running, intervals);
  }
}

// On a busy machine, this thread has pushed another off its CPU, which would seem to wait at every
// tick. Stepping aside for a moment tells that one from those that really wait: it runs at once,
// having waited no longer than this tick took.
void WallSampler::DropDisplaced(std::chrono::nanoseconds tick_time) {
  if (maybe_displaced_.empty()) return;
  std::this_thread::sleep_for(kTimeToResume);
  for (const auto& [thread, queued_before] : maybe_displaced_) {
    Batch& batch = batches_[thread];
    if (batch.last_tick != tick_) continue;
    if (CpuTimeOf(thread->tid) != batch.cpu_time &&
        scheduler_.TimeQueued(thread->tid) - queued_before <= tick_time + kTimeToResume) {
      batches_.erase(thread);
    } else if (batch.running.java_thread != 0) {
      target_.history.Note(batch.running.java_id, batch.running.key, batch.sample.time);
    }
  }
}

}  // namespace spanprof
