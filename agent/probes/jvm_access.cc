#include "agent/probes/jvm_access.h"

#include <chrono>
#include <utility>

#include "agent/hotspot/jdk_classes.h"
#include "agent/hotspot/jvmti_util.h"
#include "agent/hotspot/private_variables.h"
#include "agent/hotspot/virtual_thread_list.h"

namespace spanprof::agent {

JvmAccess::~JvmAccess() {
  if (env_ == nullptr) return;
  ForgetUnused(UINT64_MAX);
  for (const auto& [name, known] : classes_) {
    if (known.type != nullptr) env_->DeleteGlobalRef(known.type);
  }
  java_threads_.Detach();
}

void JvmAccess::BeginRound() {
  memory_ = ForeignMemory(walker_ != nullptr && walker_->faults_guarded());
  const Clock& clock = channels_.clock;
  if (known_.empty() || clock.Now() < next_forgetting_ || Jni() == nullptr) return;
  const uint64_t patience = clock.ToTicks(std::chrono::seconds(30));
  const uint64_t now = clock.Now();
  ForgetUnused(now - std::min(now, patience));
  next_forgetting_ = now + (patience / 4);
}

void JvmAccess::ForgetUnused(uint64_t since) {
  absl::erase_if(known_, [&](const auto& entry) {
    if (entry.second.last_use < since) env_->DeleteWeakGlobalRef(entry.second.thread);
    return entry.second.last_use < since;
  });
}

std::optional<bool> JvmAccess::IsAtSafepoint() {
  if (events_.IsInPause()) return true;
  if (!safepoint_state_)
    safepoint_state_ = FindPrivateInt(jvm_.structs, "_ZN20SafepointSynchronize6_stateE");
  const std::atomic<int32_t>* state = *safepoint_state_;
  return state == nullptr ? std::nullopt : std::optional(state->load() != 0);
}

JNIEnv* JvmAccess::Jni() {
  // Attaching fails when the heap is full, and each try can cost a full collection.
  constexpr auto kTimeBetweenAttaches = std::chrono::seconds(30);
  if (IsAtSafepoint().value_or(false)) return nullptr;
  const Clock& clock = channels_.clock;
  if (env_ == nullptr && clock.Now() >= next_attach_) {
    next_attach_ = clock.Now() + clock.ToTicks(kTimeBetweenAttaches);
    env_ = java_threads_.Attach("spanprof-wall").value_or(nullptr);
  }
  return env_;
}

SampledThread JvmAccess::On(const ThreadRecord& thread) const {
  if (thread.watch.is_carrier.load(std::memory_order_relaxed))
    return {.running = jvm_.running_threads.FindWith(memory_, thread), .record = &thread};
  return {
      .running = {.java_thread = thread.java_thread, .java_id = thread.java_id, .key = thread.key},
      .record = &thread};
}

SampledThread JvmAccess::Identify(const ThreadRecord& thread) const {
  if (jvm_.jdk_version < 21 || thread.tid == 0 || thread.watch.ending) return On(thread);
  const RunningThread running = jvm_.running_threads.FindWith(memory_, thread);
  if (IsVirtualThread(running.key)) thread.watch.is_carrier = true;
  return {.running = running, .record = &thread};
}

JNIEnv* JvmAccess::JniWithVirtualThreads() {
  const Clock& clock = channels_.clock;
  if (!has_virtual_threads_ && jvm_.jdk_version >= 21 && clock.Now() >= next_virtual_check_ &&
      Jni() != nullptr) {
    next_virtual_check_ = clock.Now() + (clock.frequency() / 4);
    has_virtual_threads_ = Initialized("java.lang.VirtualThread") != nullptr;
  }
  return has_virtual_threads_ ? Jni() : nullptr;
}

jclass JvmAccess::Initialized(const std::string& name) {
  // On a full heap, each try can cost a full collection.
  constexpr auto kTimeBetweenTries = std::chrono::seconds(30);
  const Clock& clock = channels_.clock;
  JdkClass& known = classes_[name];
  if (known.type == nullptr && clock.Now() >= known.next_try) {
    known.next_try = clock.Now() + clock.ToTicks(kTimeBetweenTries);
    const LocalFrame frame(env_);
    if (jclass type = FindUninitialized(env_, name.c_str()))
      known.type = static_cast<jclass>(env_->NewGlobalRef(type));
  }
  if (known.type != nullptr && !known.is_initialized)
    known.is_initialized = IsInitialized(jvm_.jvmti, known.type);
  return known.is_initialized ? known.type : nullptr;
}

const ConcurrentMaps* JvmAccess::maps() {
  if (!maps_) {
    jclass map = Initialized("java.util.concurrent.ConcurrentHashMap");
    jclass key_set = Initialized("java.util.concurrent.ConcurrentHashMap$KeySetView");
    if (map == nullptr || key_set == nullptr) return nullptr;
    maps_ = ConcurrentMaps::Find(env_, map, key_set);
  }
  return *maps_ ? &**maps_ : nullptr;
}

jthread JvmAccess::ObjectOf(const RunningThread& thread) {
  if (!IsVirtualThread(thread.key)) return PlatformThread(thread.java_id);
  if (const auto known = known_.find(thread.java_id); known != known_.end()) {
    known->second.last_use = channels_.clock.Now();
    return env_->NewLocalRef(known->second.thread);
  }
  const VirtualThreadTable& table = channels_.open_spans.virtuals();
  const VirtualThreadState* state = table.Find(thread.java_id);
  jthread found =
      state == nullptr ? nullptr : channels_.polled_threads.Get(env_, table.SlotOf(*state));
  return found != nullptr && jvm_.IdOf(env_, found) == thread.java_id ? found : nullptr;
}

bool JvmAccess::IsVirtual(jthread thread) {
  jclass type = jvm_.jdk_version < 21 ? nullptr : Initialized("java.lang.VirtualThread");
  return type != nullptr && env_->IsInstanceOf(thread, type) == JNI_TRUE;
}

void JvmAccess::Remember(int64_t java_id, jthread thread) {
  Borrow(java_id, thread);
  if (const auto known = known_.find(java_id); known != known_.end())
    known->second.is_borrowed = false;
}

void JvmAccess::Borrow(int64_t java_id, jthread thread) {
  // Its fields will be read as a virtual thread's, and JNI checks no types.
  if (known_.contains(java_id) || !IsVirtual(thread)) return;
  jweak weak = env_->NewWeakGlobalRef(thread);
  if (!ClearException(env_)) known_[java_id] = {weak, channels_.clock.Now(), true};
}

void JvmAccess::GiveBack(int64_t java_id) {
  const auto known = known_.find(java_id);
  if (known == known_.end() || !known->second.is_borrowed) return;
  env_->DeleteWeakGlobalRef(known->second.thread);
  known_.erase(known);
}

void JvmAccess::SearchVirtualThreads(absl::FunctionRef<void(int64_t, jthread)> visit) {
  constexpr auto kTimeBetweenFailures = std::chrono::minutes(1);
  jclass type = searches_.IsDue() ? Initialized("java.lang.VirtualThread") : nullptr;
  if (type == nullptr) return;
  bool whole = false;
  searches_.Run([&] {
    whole = ForEachVirtualThread(jvm_.jvmti, env_, type,
                                 [&](jthread thread) { visit(jvm_.IdOf(env_, thread), thread); });
  });
  // On a full heap, each try can cost a full collection.
  if (!whole) searches_.Postpone(kTimeBetweenFailures);
}

const Continuations* JvmAccess::continuations() {
  if (may_read_frozen() && !continuations_) {
    continuations_ = Continuations::Find(env_, jvm_.structs, walker_->layout());
    lacks_continuations_ = !continuations_;
  }
  return continuations_ ? &*continuations_ : nullptr;
}

}  // namespace spanprof::agent
