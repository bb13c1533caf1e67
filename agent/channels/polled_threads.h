#pragma once

#include <jvmti.h>

#include <array>
#include <atomic>

#include "agent/base/losses.h"
#include "agent/os/clock.h"
#include "agent/signal/virtual_thread_table.h"

namespace spanprof::agent {

// The Thread objects of the VirtualThreadTable, by slot: the JVM cannot find a virtual thread by
// its id. They lie in arrays on the heap, which cost the collector far less than a JNI reference
// each. For any Java thread. If the heap has no room for an array, its threads are not polled.
class PolledThreads {
 public:
  PolledThreads(const Clock& clock, Losses& losses) : clock_(clock), losses_(losses) {}

  // Once, before any span call.
  void Create(jvmtiEnv* jvmti, JNIEnv* env);

  // AgentLink fills the first array, which is cheaper still.
  [[nodiscard]] jobjectArray array() const { return pages_[0]; }
  [[nodiscard]] bool IsFilledByJava(size_t slot) const {
    return slot < kPageSlots && array() != nullptr;
  }

  void Set(JNIEnv* env, size_t slot, jthread thread);
  void SetToCaller(JNIEnv* env, size_t slot);
  // A local reference, or null.
  [[nodiscard]] jthread Get(JNIEnv* env, size_t slot) const;
  void Drop(JNIEnv* env, size_t slot) const;
  void DropAll(JNIEnv* env) const;

 private:
  static constexpr size_t kPageSlots = 1024;

  jobjectArray PageFor(JNIEnv* env, size_t slot);

  const Clock& clock_;
  Losses& losses_;
  jvmtiEnv* jvmti_ = nullptr;
  jclass object_class_ = nullptr;
  std::array<std::atomic<jobjectArray>, VirtualThreadTable::kSlots / kPageSlots> pages_{};
  std::atomic<uint64_t> next_allocation_{0};
};

}  // namespace spanprof::agent
