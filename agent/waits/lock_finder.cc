#include "agent/waits/lock_finder.h"

#include "agent/hotspot/jvmti_util.h"

namespace spanprof {
namespace {

// One that has detached keeps its record, whose JavaThread may be another's by now.
bool IsLiveJavaThread(const ThreadRecord& thread) {
  return thread.tid != 0 && !thread.watch.ending;
}

}  // namespace

std::optional<AwaitedLock> LockFinder::AwaitedBy(const Subject& waiter) {
  if (waiter.record == nullptr) return OfUnmounted(waiter);
  const JvmWait wait =
      access_.jvm().monitors().WaitOf(access_.memory(), waiter.running.java_thread);
  if (wait.entering != 0) return Monitor(wait.entering);
  JNIEnv* env = wait.by_choice || wait.waiting_on != 0 ? access_.Jni() : nullptr;
  if (env == nullptr) return std::nullopt;
  const LocalFrame frame(env);
  if (wait.waiting_on == 0) return ParkedFor(env, access_.ObjectOf(waiter.running));
  // Notifying a thread moves it into the monitor's queue without waking it. A carrier has the
  // status of the thread that it carries.
  jthread thread = access_.jvm().java_threads().Find(env, waiter.record->java_id);
  if (thread == nullptr || !states_.IsPlatformThreadBlocked(env, thread)) return std::nullopt;
  return Monitor(wait.waiting_on);
}

std::optional<AwaitedLock> LockFinder::OfUnmounted(const Subject& waiter) {
  const VirtualThreadTable& table = access_.jvm().channels().open_spans.virtuals();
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
  return ParkedFor(env, thread);
}

bool LockFinder::AwaitsAny(JNIEnv* env, jthread virtual_thread) {
  const JavaLocks* locks = access_.jvm().wait_events().java_locks();
  return states_.IsVirtualThreadBlocked(env, virtual_thread) ||
         (locks != nullptr && locks->AwaitedBy(env, virtual_thread) != nullptr);
}

std::optional<AwaitedLock> LockFinder::ParkedFor(JNIEnv* env, jthread waiter) {
  Jvm& jvm = access_.jvm();
  const JavaLocks* locks = jvm.wait_events().java_locks();
  jobject lock = locks == nullptr ? nullptr : locks->AwaitedBy(env, waiter);
  if (lock == nullptr) return std::nullopt;
  jthread holder = locks->HolderOf(env, lock);
  if (holder == nullptr) return AwaitedLock{.is_monitor = false, .holder = std::nullopt};
  const int64_t java_id = jvm.wait_events().IdOf(env, holder);
  const auto [entry, added] = by_owner_.try_emplace(java_id);
  if (added) {
    const Subject found = WithId(java_id);
    // Otherwise it is a platform thread that has ended with the lock in hand.
    if (found.record != nullptr || locks->IsVirtual(env, holder)) entry->second = found;
    if (entry->second && IsVirtualThread(found.running.key)) access_.Meet(java_id, holder);
  }
  return AwaitedLock{.is_monitor = false, .holder = entry->second};
}

AwaitedLock LockFinder::Monitor(uintptr_t monitor) {
  const Monitors& monitors = access_.jvm().monitors();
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
std::optional<Subject> LockFinder::FindOwner(uintptr_t monitor, uintptr_t owner) {
  Jvm& jvm = access_.jvm();
  const std::span<ThreadRecord> threads = jvm.channels().threads.table().used();
  for (const ThreadRecord& thread : threads) {
    if (thread.java_thread == owner && IsLiveJavaThread(thread)) return RunningOn(thread);
  }
  for (const ThreadRecord& thread : threads) {
    if (IsLiveJavaThread(thread) &&
        jvm.monitors().IsHeldBy(access_.memory(), monitor, owner, thread.java_thread)) {
      return RunningOn(thread);
    }
  }
  return jvm.monitors().owner_is_java_id() ? FindUnmountedOwner(monitor) : std::nullopt;
}

std::optional<Subject> LockFinder::FindUnmountedOwner(uintptr_t monitor) {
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
    const Subject owner = SamplerAccess::Unmounted(last->second);
    if (holds(access_.ObjectOf(owner.running))) return owner;
  }
  std::optional<Subject> found;
  if (last_unmounted_owners_.size() > kMostRemembered) last_unmounted_owners_.clear();
  frozen_monitors();
  access_.SearchVirtualThreads([&](int64_t java_id, jthread thread) {
    if (found || !holds(thread)) return;
    access_.Meet(java_id, thread);
    last_unmounted_owners_[monitor] = java_id;
    found = SamplerAccess::Unmounted(java_id);
  });
  return found;
}

// One that is unmounted outside any span can be looked at only once its Thread has been found.
Subject LockFinder::OwnerWithId(int64_t java_id) {
  const Subject owner = WithId(java_id);
  JNIEnv* env = owner.record == nullptr ? access_.Jni() : nullptr;
  if (env == nullptr) return owner;
  const LocalFrame frame(env);
  if (access_.ObjectOf(owner.running) != nullptr) return owner;
  access_.SearchVirtualThreads([&](int64_t id, jthread thread) {
    if (id == java_id) access_.Meet(id, thread);
  });
  return owner;
}

const FrozenMonitors& LockFinder::frozen_monitors() {
  if (!frozen_monitors_)
    frozen_monitors_.emplace(access_.jvm().structs(), access_.jvm().monitors());
  return *frozen_monitors_;
}

Subject LockFinder::WithId(int64_t java_id) {
  const std::span<ThreadRecord> threads = access_.jvm().channels().threads.table().used();
  for (const ThreadRecord& thread : threads) {
    if (thread.java_id == java_id && IsLiveJavaThread(thread)) return access_.On(thread);
  }
  for (const ThreadRecord& thread : threads) {
    if (!IsLiveJavaThread(thread)) continue;
    if (const Subject subject = RunningOn(thread); subject.running.java_id == java_id)
      return subject;
  }
  return SamplerAccess::Unmounted(java_id);
}

// A carrier may not be known as one yet.
Subject LockFinder::RunningOn(const ThreadRecord& thread) const {
  const RunningThread running = access_.jvm().running_threads().FindWith(access_.memory(), thread);
  if (IsVirtualThread(running.key)) thread.watch.is_carrier = true;
  return {.running = running, .record = &thread};
}

}  // namespace spanprof
