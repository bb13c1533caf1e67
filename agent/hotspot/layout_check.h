#pragma once

#include <jni.h>

#include <cstdint>

#include "absl/status/statusor.h"
#include "agent/signal/hotspot/vm_layout.h"

namespace spanprof::agent {

// A JVM can keep the names of its fields and change what they mean. So this tries the layout on a
// stack that the JVM also reports, and on the methods that are compiled by now. It gives the layout
// with what that has shown, or an error. Takes a millisecond, on the Java thread `java_thread`.
absl::StatusOr<VmLayout> CheckLayout(VmLayout layout, JavaVM* vm, JNIEnv* env,
                                     uintptr_t java_thread);

}  // namespace spanprof::agent
