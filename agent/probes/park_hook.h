#pragma once

#include <jvmti.h>

namespace spanprof::agent {

// What Unsafe.park would do without our hook: another agent's hook, or else the JVM's own code.
void CallOriginalPark(JNIEnv* env, jobject unsafe, jboolean absolute, jlong time);

// Puts `replacement` in front of Unsafe.park, or with null takes it away. False if it cannot.
// Other agents may bind and unbind that method before, meanwhile and after. For one thread at a
// time.
bool HookPark(jvmtiEnv* jvmti, JNIEnv* env, decltype(&CallOriginalPark) replacement);

}  // namespace spanprof::agent
