#include "agent/hotspot/thread_states.h"

#include <algorithm>

#include "agent/hotspot/jvmti_util.h"

namespace spanprof {
namespace {

jfieldID FieldOrNull(JNIEnv* env, jclass type, const char* name, const char* signature) {
  jfieldID field = env->GetFieldID(type, name, signature);
  return ClearException(env) ? nullptr : field;
}

}  // namespace

bool ThreadStates::IsPlatformThreadBlocked(JNIEnv* env, jthread thread) {
  if (!platform_) {
    jclass type = env->FindClass("java/lang/Thread");
    if (ClearException(env)) return false;
    jfieldID holder = FieldOrNull(env, type, "holder", "Ljava/lang/Thread$FieldHolder;");
    if (holder != nullptr) type = env->FindClass("java/lang/Thread$FieldHolder");
    if (ClearException(env)) return false;
    platform_ = {.holder = holder, .status = FieldOrNull(env, type, "threadStatus", "I")};
  }
  jobject owner =
      platform_->holder == nullptr ? thread : env->GetObjectField(thread, platform_->holder);
  return owner != nullptr && platform_->status != nullptr &&
         (env->GetIntField(owner, platform_->status) &
          JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER) != 0;
}

const ThreadStates::Virtual& ThreadStates::VirtualFields(JNIEnv* env, jthread thread) {
  if (virtual_) return *virtual_;
  jclass type = env->GetObjectClass(thread);
  const auto constant = [&](const char* name) -> std::optional<jint> {
    jfieldID field = env->GetStaticFieldID(type, name, "I");
    return ClearException(env) ? std::nullopt : std::optional(env->GetStaticIntField(type, field));
  };
  return virtual_.emplace(
      Virtual{.state = FieldOrNull(env, type, "state", "I"),
              .blocked = constant("BLOCKED"),
              .terminated = constant("TERMINATED"),
              .ready = {constant("UNPARKED"), constant("UNBLOCKED"), constant("YIELDED")}});
}

bool ThreadStates::IsVirtualThreadBlocked(JNIEnv* env, jthread thread) {
  const Virtual& fields = VirtualFields(env, thread);
  return fields.state != nullptr && env->GetIntField(thread, fields.state) == fields.blocked;
}

bool ThreadStates::IsVirtualThreadReady(JNIEnv* env, jthread thread) {
  const Virtual& fields = VirtualFields(env, thread);
  return fields.state != nullptr &&
         std::ranges::count(fields.ready, env->GetIntField(thread, fields.state)) != 0;
}

bool ThreadStates::HasVirtualThreadEnded(JNIEnv* env, jthread thread) {
  const Virtual& fields = VirtualFields(env, thread);
  return fields.state != nullptr && env->GetIntField(thread, fields.state) == fields.terminated;
}

}  // namespace spanprof
