#pragma once

#include <jvmti.h>

#include "absl/functional/function_ref.h"

namespace spanprof {

// Visits the virtual threads that the JDK keeps track of for thread dumps, each within a
// LocalFrame. The JVM itself lists none. The only Java code that this runs copies concurrent sets,
// so it cannot be caught in the application's deadlock.
void ForEachVirtualThread(jvmtiEnv* jvmti, JNIEnv* env, absl::FunctionRef<void(jthread)> visit);

}  // namespace spanprof
