#pragma once

#include <jni.h>

#include "agent/hotspot/jvmti_util.h"
#include "agent/signal/open_spans.h"

namespace spanprof {

// The Thread objects of OpenSpans::polled(), by slot: the JVM cannot find a virtual thread by its
// id. AgentLink fills this array, which is far cheaper than a JNI reference for each.
class PolledThreads {
 public:
  // Once, before any span call. If the heap has no room, no thread is ever polled.
  void Create(JNIEnv* env) {
    const LocalFrame frame(env);
    jclass type = env->FindClass("java/lang/Object");
    if (ClearException(env)) return;
    jobject array = env->NewObjectArray(OpenSpans::kPolledSlots, type, nullptr);
    if (!ClearException(env)) array_ = static_cast<jobjectArray>(env->NewGlobalRef(array));
  }

  [[nodiscard]] jobjectArray array() const { return array_; }

  [[nodiscard]] jobject Get(JNIEnv* env, size_t slot) const {
    return env->GetObjectArrayElement(array_, static_cast<jsize>(slot));
  }

  void Drop(JNIEnv* env, size_t slot) const {
    if (array_ != nullptr) env->SetObjectArrayElement(array_, static_cast<jsize>(slot), nullptr);
  }
  void DropAll(JNIEnv* env) const {
    for (size_t slot = 0; slot < OpenSpans::kPolledSlots; ++slot) Drop(env, slot);
  }

 private:
  jobjectArray array_ = nullptr;
};

}  // namespace spanprof
