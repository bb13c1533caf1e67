#pragma once

#include <jvmti.h>

#include "absl/functional/function_ref.h"

namespace spanprof::agent {

// Visits the virtual threads that the JDK keeps track of for thread dumps, each within a
// LocalFrame. The JVM itself lists none. The only Java code that this runs goes through concurrent
// sets, so it cannot be caught in the application's deadlock. False if the heap is full.
bool ForEachVirtualThread(jvmtiEnv* jvmti, JNIEnv* env, jclass virtual_thread,
                          absl::FunctionRef<void(jthread)> visit);

}  // namespace spanprof::agent
