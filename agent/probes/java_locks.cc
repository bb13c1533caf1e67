#include "agent/probes/java_locks.h"

#include <algorithm>
#include <array>

#include "agent/hotspot/java_methods.h"
#include "agent/hotspot/jdk_classes.h"
#include "agent/hotspot/jvmti_util.h"
#include "common/lock_classes.h"

namespace spanprof::agent {

JavaLocks::JavaLocks(jvmtiEnv* jvmti, JNIEnv* env) : jvmti_(jvmti) {
  const LocalFrame frame(env);
  const auto find = [&](const char* name) {
    jclass type = env->FindClass(name);
    return ClearException(env) ? nullptr : static_cast<jclass>(env->NewGlobalRef(type));
  };
  thread_ = find("java/lang/Thread");
  if (thread_ == nullptr) return;
  join_ = OrNull(env, env->GetMethodID(thread_, "join", "(J)V"));
  blocker_ = env->GetFieldID(thread_, "parkBlocker", "Ljava/lang/Object;");
  if (ClearException(env)) return;
  ownable_ = find("java/util/concurrent/locks/AbstractOwnableSynchronizer");
  if (ownable_ == nullptr) return;
  owner_ = env->GetFieldID(ownable_, "exclusiveOwnerThread", "Ljava/lang/Thread;");
  if (ClearException(env)) return;
  for (const LockClass& lock : kLockClasses) {
    if (lock.timed_blocker == nullptr) continue;
    if (jclass type = find(lock.timed_blocker)) lock_classes_.push_back(type);
  }
  read_write_ = find("java/util/concurrent/locks/ReentrantReadWriteLock$Sync");
  first_reader_ = FieldOf(env, read_write_, "firstReader", "Ljava/lang/Thread;");
}

bool JavaLocks::IsLock(JNIEnv* env, jobject blocker) const {
  return std::ranges::any_of(
      lock_classes_, [&](jclass type) { return env->IsInstanceOf(blocker, type) == JNI_TRUE; });
}

jobject JavaLocks::AwaitedBy(JNIEnv* env, jthread thread) const {
  jobject blocker = BlockerOf(env, thread);
  return blocker != nullptr && IsLock(env, blocker) ? blocker : nullptr;
}

jthread JavaLocks::HolderOf(JNIEnv* env, jobject lock) const {
  if (env->IsInstanceOf(lock, ownable_) == JNI_FALSE) return nullptr;
  if (jthread owner = env->GetObjectField(lock, owner_)) return owner;
  const bool has_readers =
      first_reader_ != nullptr && env->IsInstanceOf(lock, read_write_) == JNI_TRUE;
  return has_readers ? env->GetObjectField(lock, first_reader_) : nullptr;
}

// Some programs use a Thread as any other monitor.
bool JavaLocks::IsJoining(JNIEnv* env, jthread self, jobject monitor) const {
  if (join_ == nullptr || env->IsInstanceOf(monitor, thread_) == JNI_FALSE ||
      env->IsSameObject(self, monitor) == JNI_TRUE) {
    return false;
  }
  std::array<jvmtiFrameInfo, 3> frames{};
  jint count = 0;
  jvmti_->GetStackTrace(self, 0, frames.size(), frames.data(), &count);
  return std::ranges::count(frames, join_, &jvmtiFrameInfo::method) != 0;
}

std::string JavaLocks::ClassOf(JNIEnv* env, jobject lock) const {
  return ClassName(jvmti_, env->GetObjectClass(lock));
}

}  // namespace spanprof::agent
