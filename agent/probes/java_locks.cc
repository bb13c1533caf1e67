#include "agent/probes/java_locks.h"

#include <algorithm>

#include "agent/hotspot/java_methods.h"
#include "agent/hotspot/jvmti_util.h"
#include "common/lock_classes.h"

namespace spanprof::agent {

JavaLocks::JavaLocks(jvmtiEnv* jvmti, JNIEnv* env) : jvmti_(jvmti) {
  const LocalFrame frame(env);
  const auto find = [&](const char* name) {
    jclass type = env->FindClass(name);
    return ClearException(env) ? nullptr : static_cast<jclass>(env->NewGlobalRef(type));
  };
  jclass thread = env->FindClass("java/lang/Thread");
  if (ClearException(env)) return;
  blocker_ = env->GetFieldID(thread, "parkBlocker", "Ljava/lang/Object;");
  if (ClearException(env)) return;
  ownable_ = find("java/util/concurrent/locks/AbstractOwnableSynchronizer");
  if (ownable_ == nullptr) return;
  owner_ = env->GetFieldID(ownable_, "exclusiveOwnerThread", "Ljava/lang/Thread;");
  if (ClearException(env)) return;
  for (const LockClass& lock : kLockClasses) {
    if (lock.timed_blocker == nullptr) continue;
    if (jclass type = find(lock.timed_blocker)) lock_classes_.push_back(type);
  }
}

jobject JavaLocks::AwaitedBy(JNIEnv* env, jthread thread) const {
  jobject blocker =
      lock_classes_.empty() || thread == nullptr ? nullptr : env->GetObjectField(thread, blocker_);
  const auto is_instance = [&](jclass type) {
    return env->IsInstanceOf(blocker, type) == JNI_TRUE;
  };
  return blocker != nullptr && std::ranges::any_of(lock_classes_, is_instance) ? blocker : nullptr;
}

jthread JavaLocks::HolderOf(JNIEnv* env, jobject lock) const {
  return env->IsInstanceOf(lock, ownable_) == JNI_TRUE ? env->GetObjectField(lock, owner_)
                                                       : nullptr;
}

bool JavaLocks::IsVirtual(JNIEnv* env, jthread thread) const {
  return ClassOf(env, thread) == "java/lang/VirtualThread";
}

std::string JavaLocks::ClassOf(JNIEnv* env, jobject lock) const {
  return ClassName(jvmti_, env->GetObjectClass(lock));
}

}  // namespace spanprof::agent
