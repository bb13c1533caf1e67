// An agent that asks for JVMTI and no more. That alone makes the JVM work harder for each virtual
// thread, so it is what the cost of yielding is measured against.
#include <jvmti.h>

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM* vm, char* options, void* reserved) {
  (void)options;
  (void)reserved;
  void* jvmti = NULL;
  return (*vm)->GetEnv(vm, &jvmti, JVMTI_VERSION_1_2);
}
