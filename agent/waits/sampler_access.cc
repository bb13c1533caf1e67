#include "agent/waits/sampler_access.h"

#include <chrono>

namespace spanprof {

SamplerAccess::~SamplerAccess() {
  if (env_ == nullptr) return;
  EndRound();
  jvm_.DetachCurrentThread();
}

void SamplerAccess::BeginRound() {
  memory_ = ForeignMemory(walker_ != nullptr && walker_->faults_guarded());
}

void SamplerAccess::EndRound() {
  for (const auto& [java_id, thread] : met_) env_->DeleteGlobalRef(thread);
  met_.clear();
}

std::optional<bool> SamplerAccess::IsAtSafepoint() {
  if (jvm_.wait_events().IsInPause()) return true;
  if (!safepoints_) safepoints_.emplace(jvm_.structs());
  return safepoints_->IsUnderWay();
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
  if (const auto met = met_.find(thread.java_id); met != met_.end())
    return env_->NewLocalRef(met->second);
  const VirtualThreadTable& table = jvm_.channels().open_spans.virtuals();
  const VirtualThreadState* state = table.Find(thread.java_id);
  jthread found =
      state == nullptr ? nullptr : jvm_.channels().polled_threads.Get(env_, table.SlotOf(*state));
  return found != nullptr && jvm_.wait_events().IdOf(env_, found) == thread.java_id ? found
                                                                                    : nullptr;
}

void SamplerAccess::Meet(int64_t java_id, jthread thread) {
  if (!met_.contains(java_id)) met_[java_id] = env_->NewGlobalRef(thread);
}

}  // namespace spanprof
