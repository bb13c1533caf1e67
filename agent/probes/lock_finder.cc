#include "agent/probes/lock_finder.h"

#include "agent/hotspot/jvmti_util.h"

namespace spanprof::agent {
namespace {

// One that has detached keeps its record, whose JavaThread may be another's by now.
bool IsLiveJavaThread(const ThreadRecord& thread) {
  return thread.tid != 0 && !thread.watch.ending;
}

}  // namespace

std::optional<AwaitedLock> LockFinder::AwaitedBy(const SampledThread& waiter) {
  const std::optional<AwaitedLock> lock =
      waiter.record == nullptr ? OfUnmounted(waiter) : OfKernelThread(waiter);
  if (lock) wakeups_.NoteWaiting(waiter.running, waiter.record);
  if (lock && lock->holder && IsOfRequest(waiter) &&
      holders_.insert(lock->holder->running.key).second)
    wakeups_.NoteAwaited(lock->holder->running.java_id);
  return lock;
}

std::optional<AwaitedLock> LockFinder::OfKernelThread(const SampledThread& waiter) {
  const JvmWait wait = jvm_.monitors.WaitOf(access_.memory(), waiter.running.java_thread);
  if (wait.waiting_on != 0) wakeups_.NoteWaiting(waiter.running, waiter.record);
  if (wait.entering != 0) return Monitor(wait.entering);
  JNIEnv* env = wait.by_choice || wait.waiting_on != 0 ? access_.Jni() : nullptr;
  if (env == nullptr) return std::nullopt;
  const LocalFrame frame(env);
  // A carrier has the status of the thread that it carries.
  jthread thread = access_.PlatformThread(waiter.record->java_id);
  if (thread == nullptr) return std::nullopt;
  if (states_.IsPlatformThreadRunnable(env, thread)) return InitializerFor(waiter);
  if (wait.waiting_on == 0) {
    const bool is_virtual = IsVirtualThread(waiter.running.key);
    return ParkedFor(env, waiter, is_virtual ? access_.ObjectOf(waiter.running) : thread);
  }
  // Notifying a thread moves it into the monitor's queue without waking it.
  if (states_.IsPlatformThreadBlocked(env, thread)) return Monitor(wait.waiting_on);
  return JoinedBy(waiter);
}

std::optional<AwaitedLock> LockFinder::InitializerFor(const SampledThread& waiter) {
  // These do not note the class, so each search would be in vain.
  if (jvm_.jdk_version <= 11) return std::nullopt;
  const uintptr_t initializer =
      IsOfRequest(waiter) ? initializers_.AwaitedBy(access_.memory(), waiter.running.java_thread)
                          : 0;
  if (initializer == 0) return std::nullopt;
  for (const ThreadRecord& thread : target_.threads.used()) {
    if (thread.java_thread == initializer && IsLiveJavaThread(thread))
      return AwaitedLock{.is_monitor = false, .holder = RunningOn(thread), .is_lock = false};
  }
  return std::nullopt;
}

std::optional<AwaitedLock> LockFinder::OfUnmounted(const SampledThread& waiter) {
  const VirtualThreadTable& table = target_.open_spans.virtuals();
  if (const VirtualThreadState* state = table.Find(waiter.running.java_id)) {
    const VirtualThreadWait& wait = table.WaitOf(*state);
    if (wait.contending_since != 0) return Monitor(wait.monitor);
  }
  JNIEnv* env = access_.Jni();
  if (env == nullptr) return std::nullopt;
  const LocalFrame frame(env);
  jthread thread = access_.ObjectOf(waiter.running);
  if (thread != nullptr && states_.IsVirtualThreadBlocked(env, thread))
    return Monitor(frozen_monitors().AwaitedBy(access_.memory(), thread));
  return ParkedFor(env, waiter, thread);
}

std::optional<std::vector<int64_t>> LockFinder::FindUnmountedWaiters(size_t most) {
  std::vector<int64_t> found;
  if (jvm_.jdk_version < 21 || locks_ == nullptr || !access_.may_read_frozen()) return found;
  JNIEnv* env = access_.Jni();
  if (env == nullptr) return std::nullopt;
  access_.SearchVirtualThreads([&](int64_t java_id, jthread thread) {
    if (found.size() < most && (states_.IsVirtualThreadBlocked(env, thread) ||
                                locks_->AwaitedBy(env, thread) != nullptr)) {
      access_.Remember(java_id, thread);
      found.push_back(java_id);
    }
  });
  return found;
}

std::optional<AwaitedLock> LockFinder::ParkedFor(JNIEnv* env, const SampledThread& waiter,
                                                 jthread thread) {
  jobject blocker = locks_ == nullptr ? nullptr : locks_->BlockerOf(env, thread);
  if (blocker == nullptr) return std::nullopt;
  wakeups_.NoteWaiting(waiter.running, waiter.record);
  if (locks_->IsLock(env, blocker))
    return AwaitedLock{.is_monitor = false, .holder = Holder(env, locks_->HolderOf(env, blocker))};
  const std::optional<SampledThread> runner =
      IsOfRequest(waiter) ? Holder(env, futures_.RunnerOf(env, blocker)) : std::nullopt;
  if (!runner) return std::nullopt;
  return AwaitedLock{.is_monitor = false, .holder = runner, .is_lock = false};
}

std::optional<AwaitedLock> LockFinder::JoinedBy(const SampledThread& waiter) {
  const int64_t java_id = IsOfRequest(waiter) ? wakeups_.JoinedBy(*waiter.record) : 0;
  if (java_id == 0) return std::nullopt;
  const SampledThread joined = WithId(java_id);
  if (joined.record == nullptr) return std::nullopt;
  return AwaitedLock{.is_monitor = false, .holder = joined, .is_lock = false};
}

// Any other thread may wait for a task or a thread as long as it likes, and is not stuck.
bool LockFinder::IsOfRequest(const SampledThread& waiter) const {
  return wakeups_.IsInSpan(waiter.record, waiter.running.key) ||
         holders_.contains(waiter.running.key);
}

std::optional<SampledThread> LockFinder::Holder(JNIEnv* env, jthread holder) {
  if (holder == nullptr) return std::nullopt;
  const int64_t java_id = jvm_.IdOf(env, holder);
  const auto [entry, added] = by_owner_.try_emplace(java_id);
  if (added) {
    const SampledThread found = WithId(java_id);
    const bool is_virtual = access_.IsVirtual(holder);
    // They differ for a platform thread that has ended.
    if (is_virtual == IsVirtualThread(found.running.key)) entry->second = found;
    if (is_virtual) access_.Remember(java_id, holder);
  }
  return entry->second;
}

AwaitedLock LockFinder::Monitor(uintptr_t monitor) {
  const Monitors& monitors = jvm_.monitors;
  const uintptr_t owner = monitors.OwnerOf(access_.memory(), monitor);
  if (owner == 0) return {.is_monitor = true, .holder = std::nullopt};
  const bool is_id = monitors.owner_is_java_id() && owner != Monitors::kAnonymous;
  const auto [entry, added] =
      by_owner_.try_emplace(owner == Monitors::kAnonymous ? monitor : owner);
  if (added)
    entry->second = is_id ? OwnerWithId(static_cast<int64_t>(owner)) : FindOwner(monitor, owner);
  return {.is_monitor = true, .holder = entry->second};
}

// The first pass reads only the agent's own table, which is far quicker.
std::optional<SampledThread> LockFinder::FindOwner(uintptr_t monitor, uintptr_t owner) {
  const std::span<ThreadRecord> threads = target_.threads.used();
  for (const ThreadRecord& thread : threads) {
    if (thread.java_thread == owner && IsLiveJavaThread(thread)) return RunningOn(thread);
  }
  for (const ThreadRecord& thread : threads) {
    if (IsLiveJavaThread(thread) &&
        jvm_.monitors.IsHeldBy(access_.memory(), monitor, owner, thread.java_thread)) {
      return RunningOn(thread);
    }
  }
  return jvm_.monitors.owner_is_java_id() ? FindUnmountedOwner(monitor) : std::nullopt;
}

std::optional<SampledThread> LockFinder::FindUnmountedOwner(uintptr_t monitor) {
  constexpr size_t kMostRemembered = 1024;
  JNIEnv* env = access_.Jni();
  if (env == nullptr) return std::nullopt;
  const LocalFrame frame(env);
  const auto holds = [&](jthread thread) {
    const Continuations* continuations = thread == nullptr ? nullptr : access_.continuations();
    return continuations != nullptr && !continuations->IsMounted(env, thread) &&
           frozen_monitors().IsHeldIn(access_.memory(), monitor,
                                      continuations->InnermostChunk(env, thread));
  };
  if (const auto last = last_unmounted_owners_.find(monitor);
      last != last_unmounted_owners_.end()) {
    const SampledThread owner = SampledThread::Unmounted(last->second);
    if (holds(access_.ObjectOf(owner.running))) return owner;
  }
  std::optional<SampledThread> found;
  if (last_unmounted_owners_.size() > kMostRemembered) last_unmounted_owners_.clear();
  frozen_monitors();
  access_.SearchVirtualThreads([&](int64_t java_id, jthread thread) {
    if (found || !holds(thread)) return;
    access_.Remember(java_id, thread);
    last_unmounted_owners_[monitor] = java_id;
    found = SampledThread::Unmounted(java_id);
  });
  return found;
}

// One that is unmounted outside any span can be sampled only once its Thread has been found.
SampledThread LockFinder::OwnerWithId(int64_t java_id) {
  const SampledThread owner = WithId(java_id);
  JNIEnv* env = owner.record == nullptr ? access_.Jni() : nullptr;
  if (env == nullptr) return owner;
  const LocalFrame frame(env);
  if (access_.ObjectOf(owner.running) != nullptr) return owner;
  access_.SearchVirtualThreads([&](int64_t id, jthread thread) {
    if (id == java_id) access_.Remember(id, thread);
  });
  return owner;
}

const FrozenMonitors& LockFinder::frozen_monitors() {
  if (!frozen_monitors_) frozen_monitors_.emplace(jvm_.structs, jvm_.monitors);
  return *frozen_monitors_;
}

SampledThread LockFinder::WithId(int64_t java_id) {
  const std::span<ThreadRecord> threads = target_.threads.used();
  for (const ThreadRecord& thread : threads) {
    if (thread.java_id == java_id && IsLiveJavaThread(thread)) return access_.On(thread);
  }
  for (const ThreadRecord& thread : threads) {
    if (!IsLiveJavaThread(thread)) continue;
    if (const SampledThread sampled = RunningOn(thread); sampled.running.java_id == java_id)
      return sampled;
  }
  return SampledThread::Unmounted(java_id);
}

// A carrier may not be known as one yet.
SampledThread LockFinder::RunningOn(const ThreadRecord& thread) const {
  const RunningThread running = jvm_.running_threads.FindWith(access_.memory(), thread);
  if (IsVirtualThread(running.key)) thread.watch.is_carrier = true;
  return {.running = running, .record = &thread};
}

}  // namespace spanprof::agent
