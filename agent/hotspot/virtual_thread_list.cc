#include "agent/hotspot/virtual_thread_list.h"

#include "agent/hotspot/jvmti_util.h"

namespace spanprof {
namespace {

constexpr const char* kSetType = "Ljava/util/Set;";

template <typename T>
T OrNull(JNIEnv* env, T result) {
  return ClearException(env) ? nullptr : result;
}

// FindClass would initialize it, and so fix settings that the application may yet change.
jclass FindIfInitialized(jvmtiEnv* jvmti, JNIEnv* env, const char* name) {
  jclass classes = OrNull(env, env->FindClass("java/lang/Class"));
  if (classes == nullptr) return nullptr;
  jmethodID for_name = OrNull(
      env, env->GetStaticMethodID(classes, "forName",
                                  "(Ljava/lang/String;ZLjava/lang/ClassLoader;)Ljava/lang/Class;"));
  jstring text = for_name == nullptr ? nullptr : OrNull(env, env->NewStringUTF(name));
  if (text == nullptr) return nullptr;
  auto* type = static_cast<jclass>(
      OrNull(env, env->CallStaticObjectMethod(classes, for_name, text, JNI_FALSE, nullptr)));
  jint status = 0;
  if (type != nullptr) jvmti->GetClassStatus(type, &status);
  return (status & JVMTI_CLASS_STATUS_INITIALIZED) != 0 ? type : nullptr;
}

jobject StaticSet(jvmtiEnv* jvmti, JNIEnv* env, const char* class_name, const char* name) {
  jclass type = FindIfInitialized(jvmti, env, class_name);
  jfieldID field =
      type == nullptr ? nullptr : OrNull(env, env->GetStaticFieldID(type, name, kSetType));
  return field == nullptr ? nullptr : env->GetStaticObjectField(type, field);
}

jobject Call(JNIEnv* env, jobject object, const char* name, const char* signature) {
  if (object == nullptr) return nullptr;
  jmethodID method = OrNull(env, env->GetMethodID(env->GetObjectClass(object), name, signature));
  return method == nullptr ? nullptr : OrNull(env, env->CallObjectMethod(object, method));
}

void ForEachInSet(JNIEnv* env, jobject set, absl::FunctionRef<void(jobject)> visit) {
  auto* array = static_cast<jobjectArray>(Call(env, set, "toArray", "()[Ljava/lang/Object;"));
  for (jsize index = 0, size = array == nullptr ? 0 : env->GetArrayLength(array); index < size;
       ++index) {
    const LocalFrame frame(env);
    visit(env->GetObjectArrayElement(array, index));
  }
}

}  // namespace

void ForEachVirtualThread(jvmtiEnv* jvmti, JNIEnv* env, absl::FunctionRef<void(jthread)> visit) {
  if (JdkVersion(jvmti) < 21) return;
  const LocalFrame frame(env);
  jclass virtual_thread = FindIfInitialized(jvmti, env, "java.lang.VirtualThread");
  if (virtual_thread == nullptr) return;
  const auto visit_virtual = [&](jobject thread) {
    if (env->IsInstanceOf(thread, virtual_thread) == JNI_TRUE) visit(thread);
  };
  {
    const LocalFrame inner(env);
    ForEachInSet(env,
                 StaticSet(jvmti, env,
                           "jdk.internal.vm.ThreadContainers$RootContainer$TrackingRootContainer",
                           "VTHREADS"),
                 visit_virtual);
  }
  jobject containers =
      StaticSet(jvmti, env, "jdk.internal.vm.ThreadContainers", "CONTAINER_REGISTRY");
  ForEachInSet(env, containers, [&](jobject reference) {
    jobject container = Call(env, reference, "get", "()Ljava/lang/Object;");
    if (container == nullptr) return;
    // Of an executor with a thread for each task, and of a pool.
    for (const char* name : {"threads", "virtualThreads"}) {
      if (jfieldID set =
              OrNull(env, env->GetFieldID(env->GetObjectClass(container), name, kSetType)))
        return ForEachInSet(env, env->GetObjectField(container, set), visit_virtual);
    }
  });
}

}  // namespace spanprof
