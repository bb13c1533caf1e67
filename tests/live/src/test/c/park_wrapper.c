// An agent that wraps whatever Unsafe.park is bound to, and so may take our hook for the original.
#include <jvmti.h>
#include <string.h>

static void (*displaced)(JNIEnv*, jobject, jboolean, jlong);

static void Park(JNIEnv* env, jobject unsafe, jboolean absolute, jlong time) {
  displaced(env, unsafe, absolute, time);
}

static void OnBind(jvmtiEnv* jvmti, JNIEnv* env, jthread thread, jmethodID method, void* address,
                   void** new_address) {
  char* name = NULL;
  if ((*jvmti)->GetMethodName(jvmti, method, &name, NULL, NULL) != JVMTI_ERROR_NONE) return;
  if (strcmp(name, "park") == 0 && address != (void*)Park) {
    displaced = address;
    *new_address = Park;
  }
  (*jvmti)->Deallocate(jvmti, (unsigned char*)name);
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM* vm, char* options, void* reserved) {
  jvmtiEnv* jvmti = NULL;
  (*vm)->GetEnv(vm, (void**)&jvmti, JVMTI_VERSION_1_2);
  jvmtiCapabilities capabilities = {.can_generate_native_method_bind_events = 1};
  jvmtiEventCallbacks callbacks = {.NativeMethodBind = OnBind};
  (*jvmti)->AddCapabilities(jvmti, &capabilities);
  (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
  return (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_NATIVE_METHOD_BIND,
                                            NULL);
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM* vm, char* options, void* reserved) {
  return Agent_OnLoad(vm, options, reserved);
}
