#include "agent/hotspot/virtual_thread_list.h"

#include "agent/hotspot/jdk_classes.h"
#include "agent/hotspot/jvmti_util.h"

namespace spanprof::agent {
namespace {

constexpr const char* kSetType = "Ljava/util/Set;";

jobject StaticSet(jvmtiEnv* jvmti, JNIEnv* env, const char* class_name, const char* name) {
  jclass type = FindUninitialized(env, class_name);
  if (type == nullptr || !IsInitialized(jvmti, type)) return nullptr;
  jfieldID field = OrNull(env, env->GetStaticFieldID(type, name, kSetType));
  return field == nullptr ? nullptr : env->GetStaticObjectField(type, field);
}

jobject Call(JNIEnv* env, jobject object, const char* name, const char* signature) {
  if (object == nullptr) return nullptr;
  jmethodID method = OrNull(env, env->GetMethodID(env->GetObjectClass(object), name, signature));
  return method == nullptr ? nullptr : OrNull(env, env->CallObjectMethod(object, method));
}

// False if that threw.
bool ForEachInSet(JNIEnv* env, jobject set, absl::FunctionRef<bool(jobject)> visit) {
  if (set == nullptr) return true;
  const LocalFrame frame(env);
  jobject iterator = Call(env, set, "iterator", "()Ljava/util/Iterator;");
  if (iterator == nullptr) return false;
  jclass type = env->GetObjectClass(iterator);
  jmethodID has_next = OrNull(env, env->GetMethodID(type, "hasNext", "()Z"));
  jmethodID next = OrNull(env, env->GetMethodID(type, "next", "()Ljava/lang/Object;"));
  while (has_next != nullptr && next != nullptr) {
    const bool more = env->CallBooleanMethod(iterator, has_next) == JNI_TRUE;
    if (ClearException(env)) break;
    if (!more) return true;
    const LocalFrame inner(env);
    jobject element = OrNull(env, env->CallObjectMethod(iterator, next));
    if (element == nullptr || !visit(element)) break;
  }
  return false;
}

// Of an executor with a thread for each task, or of a pool.
jobject ThreadsOf(JNIEnv* env, jobject container) {
  for (const char* name : {"threads", "virtualThreads"}) {
    jfieldID set = OrNull(env, env->GetFieldID(env->GetObjectClass(container), name, kSetType));
    if (set != nullptr) return env->GetObjectField(container, set);
  }
  return nullptr;
}

}  // namespace

bool ForEachVirtualThread(jvmtiEnv* jvmti, JNIEnv* env, jclass virtual_thread,
                          absl::FunctionRef<void(jthread)> visit) {
  constexpr const char* kRoot =
      "jdk.internal.vm.ThreadContainers$RootContainer$TrackingRootContainer";
  const LocalFrame frame(env);
  const auto visit_virtual = [&](jobject thread) {
    if (env->IsInstanceOf(thread, virtual_thread) == JNI_TRUE) visit(thread);
    return true;
  };
  const auto visit_container = [&](jobject reference) {
    jobject container = Call(env, reference, "get", "()Ljava/lang/Object;");
    return container == nullptr || ForEachInSet(env, ThreadsOf(env, container), visit_virtual);
  };
  return ForEachInSet(env, StaticSet(jvmti, env, kRoot, "VTHREADS"), visit_virtual) &&
         ForEachInSet(
             env, StaticSet(jvmti, env, "jdk.internal.vm.ThreadContainers", "CONTAINER_REGISTRY"),
             visit_container);
}

}  // namespace spanprof::agent
