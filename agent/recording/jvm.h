#pragma once

#include <jvmti.h>

#include <atomic>

#include "absl/status/statusor.h"
#include "agent/hotspot/java_threads.h"
#include "agent/hotspot/monitors.h"
#include "agent/hotspot/vm_structs.h"
#include "agent/jfr/process_info.h"
#include "agent/native/native_libraries.h"
#include "agent/recording/channels.h"
#include "agent/signal/asgct_walker.h"
#include "agent/signal/hotspot/vm_layout.h"
#include "agent/signal/running_thread.h"
#include "agent/waits/wait_events.h"
#include "jni/api_classes.h"

namespace spanprof {

// The agent's ties to the running JVM: its events, its threads and the Java API's classes.
// There is at most one, and it is never destroyed.
class Jvm {
 public:
  // Must run on a Java thread, once the JVM is up. After an error the JVM is as it was.
  static absl::StatusOr<Jvm*> Connect(JavaVM* vm, JNIEnv* env, const Clock& clock,
                                      CommandTarget& commands);

  // Attaches the calling thread as a daemon that the application's thread groups do not see.
  absl::StatusOr<JNIEnv*> AttachCurrentThread(const char* name);
  void DetachCurrentThread() { vm_->DetachCurrentThread(); }

  // While on, AsyncGetCallTrace can name every method. That costs memory for each class.
  void PrepareForAsgct(JNIEnv* env, bool on);

  [[nodiscard]] jvmtiEnv* jvmti() const { return jvmti_; }
  // JVMTI tells it only to a thread that is attached.
  [[nodiscard]] int jdk_version() const { return jdk_version_; }
  [[nodiscard]] const VmStructs& structs() const { return structs_; }
  [[nodiscard]] const JvmInfo& info() const { return info_; }
  [[nodiscard]] const absl::StatusOr<VmLayout>& layout() const { return layout_; }
  [[nodiscard]] const absl::Status& mount_status() const { return mount_.status(); }
  [[nodiscard]] const RunningThreadFinder& running_threads() const { return running_threads_; }
  [[nodiscard]] const StackWalker& asgct_walker() const { return asgct_walker_; }
  [[nodiscard]] bool checks_jni() const { return checks_jni_; }
  NativeLibraries& native_libraries() { return native_libraries_; }
  [[nodiscard]] const Monitors& monitors() const { return monitors_; }
  WaitEvents& wait_events() { return wait_events_; }
  Channels& channels() { return channels_; }
  JavaThreads& java_threads() { return java_threads_; }
  ApiClasses& api_classes() { return api_classes_; }

 private:
  Jvm(JavaVM* vm, jvmtiEnv* jvmti, JNIEnv* env, const VmStructs& structs,
      const ThreadLayout& layout, const Clock& clock, CommandTarget& commands);

  void Observe(JNIEnv* env);
  void OnClassPrepare(JNIEnv* env, jclass type);

  JavaVM* vm_;
  jvmtiEnv* jvmti_;
  int jdk_version_;
  VmStructs structs_;
  JvmInfo info_;
  Channels channels_;
  absl::StatusOr<VmLayout> layout_;
  absl::StatusOr<std::optional<MountLayout>> mount_;
  RunningThreadFinder running_threads_;
  AsgctWalker asgct_walker_;
  bool checks_jni_;
  NativeLibraries native_libraries_;
  Monitors monitors_;
  WaitEvents wait_events_;
  JavaThreads java_threads_;
  ApiClasses api_classes_;
  jthreadGroup system_group_ = nullptr;
  std::atomic<bool> creating_method_ids_{false};
};

}  // namespace spanprof
