#include "agent/waits/sampler_access.h"

#include <chrono>

#include "agent/hotspot/private_variables.h"
#include "agent/hotspot/virtual_thread_list.h"

namespace spanprof {

SamplerAccess::~SamplerAccess() {
  if (env_ == nullptr) return;
  ForgetUnused(UINT64_MAX);
  jvm_.DetachCurrentThread();
}

void SamplerAccess::BeginRound() {
  memory_ = ForeignMemory(walker_ != nullptr && walker_->faults_guarded());
  const Clock& clock = jvm_.channels().clock;
  if (met_.empty() || clock.Now() < next_forgetting_ || Jni() == nullptr) return;
  const uint64_t patience = clock.ToTicks(std::chrono::seconds(30));
  const uint64_t now = clock.Now();
  ForgetUnused(now - std::min(now, patience));
  next_forgetting_ = now + (patience / 4);
}

void SamplerAccess::ForgetUnused(uint64_t since) {
  absl::erase_if(met_, [&](const auto& entry) {
    if (entry.second.last_use < since) env_->DeleteWeakGlobalRef(entry.second.thread);
    return entry.second.last_use < since;
  });
}

std::optional<bool> SamplerAccess::IsAtSafepoint() {
  if (jvm_.wait_events().IsInPause()) return true;
  if (!safepoint_state_)
    safepoint_state_ = FindPrivateInt(jvm_.structs(), "_ZN20SafepointSynchronize6_stateE");
  const std::atomic<int32_t>* state = *safepoint_state_;
  return state == nullptr ? std::nullopt : std::optional(state->load() != 0);
}

JNIEnv* SamplerAccess::Jni() {
  // Attaching fails when the heap is full, and each try can cost a full collection.
  constexpr auto kTimeBetweenAttaches = std::chrono::seconds(30);
  if (IsAtSafepoint().value_or(false)) return nullptr;
  const Clock& clock = jvm_.channels().clock;
  if (env_ == nullptr && clock.Now() >= next_attach_) {
    next_attach_ = clock.Now() + clock.ToTicks(kTimeBetweenAttaches);
    env_ = jvm_.AttachCurrentThread("spanprof-wall").value_or(nullptr);
  }
  return env_;
}

Subject SamplerAccess::On(const ThreadRecord& thread) const {
  if (thread.watch.is_carrier.load(std::memory_order_relaxed))
    return {.running = jvm_.running_threads().FindWith(memory_, thread), .record = &thread};
  return {
      .running = {.java_thread = thread.java_thread, .java_id = thread.java_id, .key = thread.key},
      .record = &thread};
}

jthread SamplerAccess::ObjectOf(const RunningThread& thread) {
  if (!IsVirtualThread(thread.key)) return jvm_.java_threads().Find(env_, thread.java_id);
  if (const auto met = met_.find(thread.java_id); met != met_.end()) {
    met->second.last_use = jvm_.channels().clock.Now();
    return env_->NewLocalRef(met->second.thread);
  }
  const VirtualThreadTable& table = jvm_.channels().open_spans.virtuals();
  const VirtualThreadState* state = table.Find(thread.java_id);
  jthread found =
      state == nullptr ? nullptr : jvm_.channels().polled_threads.Get(env_, table.SlotOf(*state));
  return found != nullptr && jvm_.wait_events().IdOf(env_, found) == thread.java_id ? found
                                                                                    : nullptr;
}

void SamplerAccess::Meet(int64_t java_id, jthread thread) {
  if (met_.contains(java_id)) return;
  jweak weak = env_->NewWeakGlobalRef(thread);
  if (!ClearException(env_)) met_[java_id] = {weak, jvm_.channels().clock.Now()};
}

void SamplerAccess::SearchVirtualThreads(absl::FunctionRef<void(int64_t, jthread)> visit) {
  constexpr int kRestPerWork = 200;
  constexpr auto kTimeBetweenFailures = std::chrono::minutes(1);
  // Only the first search is made on the off chance.
  const bool had_virtual_threads = next_search_ != std::chrono::steady_clock::time_point();
  const auto now = std::chrono::steady_clock::now();
  if (now < next_search_) return;
  const uint64_t cpu_time = ReadClockNanos(CLOCK_THREAD_CPUTIME_ID);
  const bool whole = ForEachVirtualThread(jvm_.jvmti(), env_, [&](jthread thread) {
    visit(jvm_.wait_events().IdOf(env_, thread), thread);
  });
  const std::chrono::nanoseconds work(ReadClockNanos(CLOCK_THREAD_CPUTIME_ID) - cpu_time);
  // Time without searches pays for a few in a row.
  next_search_ = std::max(next_search_, now - std::chrono::seconds(5)) + (kRestPerWork * work);
  // On a full heap, each try can cost a full collection.
  if (!whole && had_virtual_threads) next_search_ = now + kTimeBetweenFailures;
}

const Continuations* SamplerAccess::continuations() {
  if (may_read_frozen() && !continuations_) {
    continuations_ = Continuations::Find(env_, walker_->layout());
    lacks_continuations_ = !continuations_;
  }
  return continuations_ ? &*continuations_ : nullptr;
}

}  // namespace spanprof
