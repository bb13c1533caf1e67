#pragma once

#include <jvmti.h>

#include <optional>

#include "absl/status/statusor.h"
#include "agent/hotspot/monitors.h"
#include "agent/hotspot/thread_layout.h"
#include "agent/hotspot/vm_structs.h"
#include "agent/jfr/process_info.h"
#include "agent/signal/hotspot/vm_layout.h"
#include "agent/signal/running_thread.h"

namespace spanprof::agent {

// What the JVM says of itself and its structures. It is read once, and never changes.
struct JvmFacts {
  // Must run on a Java thread, once the JVM is up. After an error the JVM is as it was.
  static absl::StatusOr<JvmFacts> Read(JavaVM* vm, JNIEnv* env);

  [[nodiscard]] int64_t IdOf(JNIEnv* env, jthread thread) const {
    return env->GetLongField(thread, threads.id_field);
  }

  JavaVM* vm;
  jvmtiEnv* jvmti;
  int jdk_version;
  VmStructs structs;
  JvmInfo info;
  ThreadLayout threads;
  absl::StatusOr<VmLayout> frames;  // the error says why our walker cannot be used
  absl::Status mounts;              // the error says why virtual threads pass for their carriers
  RunningThreadFinder running_threads;
  Monitors monitors;
};

}  // namespace spanprof::agent
