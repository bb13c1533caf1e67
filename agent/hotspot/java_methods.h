#pragma once

#include <jvmti.h>

#include "agent/jfr/symbol_source.h"

namespace spanprof::agent {

// AsyncGetCallTrace reports only methods that already have a jmethodID.
void CreateMethodIds(jvmtiEnv* jvmti, jclass type);

// With slashes; empty if the JVM does not tell.
std::string ClassName(jvmtiEnv* jvmti, jclass type);

// Gives [unknown_method] for a null id, or if the class has been unloaded.
MethodInfo DescribeJavaMethod(jvmtiEnv* jvmti, JNIEnv* env, jmethodID method);

}  // namespace spanprof::agent
