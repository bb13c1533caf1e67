#pragma once

#include <jvmti.h>

#include <string>
#include <vector>

namespace spanprof::agent {

// Tells the locks of java.util.concurrent from the other things that threads park on.
// For any Java thread. What it returns are local references.
class JavaLocks {
 public:
  JavaLocks(jvmtiEnv* jvmti, JNIEnv* env);

  // Whatever `thread` has parked on, or null.
  [[nodiscard]] jobject BlockerOf(JNIEnv* env, jthread thread) const {
    return blocker_ == nullptr || thread == nullptr ? nullptr
                                                    : env->GetObjectField(thread, blocker_);
  }
  [[nodiscard]] bool IsLock(JNIEnv* env, jobject blocker) const;
  // The lock that `thread` is parking for, or null.
  [[nodiscard]] jobject AwaitedBy(JNIEnv* env, jthread thread) const;
  // The thread that holds it exclusively, or else its first reader while that holds it; or null.
  [[nodiscard]] jthread HolderOf(JNIEnv* env, jobject lock) const;
  // For the calling thread, as it waits on `monitor`: whether that is in Thread.join.
  [[nodiscard]] bool IsJoining(JNIEnv* env, jthread self, jobject monitor) const;
  // With slashes. Also for a monitor.
  [[nodiscard]] std::string ClassOf(JNIEnv* env, jobject lock) const;

 private:
  jvmtiEnv* jvmti_;
  jfieldID blocker_ = nullptr;
  jfieldID owner_ = nullptr;
  jfieldID first_reader_ = nullptr;
  jmethodID join_ = nullptr;
  jclass thread_ = nullptr;
  jclass ownable_ = nullptr;
  jclass read_write_ = nullptr;
  std::vector<jclass> lock_classes_;
};

}  // namespace spanprof::agent
