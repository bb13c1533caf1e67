#pragma once

#include <jvmti.h>

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "agent/hotspot/thread_layout.h"
#include "agent/threads/thread_registry.h"

namespace spanprof::agent {

// Tells the registry which kernel threads are Java threads, and knows their current names.
// For any Java thread. No call into the JVM is made under the lock.
class JavaThreads {
 public:
  JavaThreads(JavaVM* vm, jvmtiEnv* jvmti, const ThreadLayout& layout, ThreadRegistry& registry)
      : vm_(vm), jvmti_(jvmti), layout_(layout), registry_(registry) {}

  // Call once the two events below are on, so that no thread is missed.
  void AddExisting(JNIEnv* env);
  void OnThreadStart(JNIEnv* env, jthread thread);
  void OnThreadEnd(JNIEnv* env, jthread thread);

  // Attaches the calling thread as a daemon that the application's thread groups do not see.
  absl::StatusOr<JNIEnv*> Attach(const char* name);
  void Detach() { vm_->DetachCurrentThread(); }

  // A local reference to a platform thread, or null.
  jthread Find(JNIEnv* env, int64_t java_id);
  std::optional<std::string> NameOf(JNIEnv* env, int64_t java_id);

 private:
  using WeakThread = std::shared_ptr<std::remove_pointer_t<jweak>>;

  void Add(JNIEnv* env, jthread thread, pid_t tid, uintptr_t java_thread);
  std::optional<std::string> ReadName(JNIEnv* env, jthread thread) const;
  WeakThread Exchange(int64_t java_id, WeakThread thread);

  JavaVM* vm_;
  jvmtiEnv* jvmti_;
  ThreadLayout layout_;
  ThreadRegistry& registry_;
  jthreadGroup system_group_ = nullptr;
  std::mutex mutex_;
  absl::flat_hash_map<int64_t, WeakThread> threads_;
};

}  // namespace spanprof::agent
