#pragma once

#include <jni.h>

#include "agent/threads/thread_registry.h"

namespace spanprof::agent {

// Makes every thread that the JVM starts from now on announce itself, also the GC and compiler
// threads that JVMTI hides. If this fails, they are found by the next scan instead.
void HookThreadStart(JavaVM* vm, ThreadRegistry& registry);

}  // namespace spanprof::agent
