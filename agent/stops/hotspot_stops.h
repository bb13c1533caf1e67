#pragma once

#include <jni.h>

#include <atomic>

#include "agent/hotspot/jvm_facts.h"
#include "agent/hotspot/safepoint_variables.h"
#include "agent/signal/sample_handler.h"
#include "agent/signal/vm_walker.h"
#include "agent/stops/stop_inspector.h"

namespace spanprof::agent {

// Answers the watchers of stops from HotSpot's memory.
class HotspotStops final : public StopInspector {
 public:
  // `walker` is null where AsyncGetCallTrace does the walking.
  HotspotStops(const JvmFacts& jvm, JNIEnv* env, const VmWalker* walker, const SampleTarget& target,
               uint32_t max_depth);

  void Maintain(JNIEnv* env) override;

  [[nodiscard]] LatestSafepoint Latest() const override;
  [[nodiscard]] std::string_view Operation() const override {
    return variables_.OperationName(Memory());
  }
  [[nodiscard]] const ThreadRecord* Asker() const override;
  [[nodiscard]] std::string GcCause() const override { return variables_.GcCause(Memory()); }
  [[nodiscard]] std::string LastGcCause() const override {
    return variables_.LastGcCause(Memory());
  }
  [[nodiscard]] bool CollectorWantsCriticalsEnded() const override {
    return variables_.CollectorWantsCriticalsEnded(Memory());
  }

  [[nodiscard]] ThreadKey KeyOf(const ThreadRecord& thread) const override {
    return target_.running.FindWith(Memory(), thread).key;
  }
  [[nodiscard]] bool HasYetToStop(const ThreadRecord& thread) const override;
  [[nodiscard]] bool IsInCriticalRegion(const ThreadRecord& thread) const override {
    return ReadInt(thread, critical_count_) > 0;
  }

  [[nodiscard]] bool IsInSystemGc(const ThreadRecord& thread) const override;
  [[nodiscard]] KeptStack StackOf(const ThreadRecord& thread) const override;
  [[nodiscard]] std::optional<KeptStack> StackIfFaulted(const ThreadRecord& thread) const override;

 private:
  [[nodiscard]] ForeignMemory Memory() const {
    return ForeignMemory(walker_ != nullptr && walker_->faults_guarded());
  }
  // Of its JavaThread. 0 if it has none, or the offset is 0.
  [[nodiscard]] int32_t ReadInt(const ThreadRecord& thread, uintptr_t offset) const;
  [[nodiscard]] WalkedThread ToWalk(const ThreadRecord& thread) const {
    return {thread.java_thread, IsVirtualThread(KeyOf(thread))};
  }

  const JvmFacts& jvm_;
  const SafepointVariables& variables_;
  const VmWalker* walker_;
  const SampleTarget& target_;
  const uint32_t max_depth_;
  const uintptr_t jni_functions_;
  const uintptr_t thread_state_;
  bool has_sought_critical_count_ = false;
  std::atomic<uintptr_t> critical_count_{0};
};

}  // namespace spanprof::agent
