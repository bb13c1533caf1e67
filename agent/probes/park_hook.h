#pragma once

#include <jvmti.h>

#include "agent/hotspot/jvm_facts.h"

namespace spanprof::agent {

// What each would do without our hook: another agent's hook, or else the JVM's own code.
void CallOriginalPark(JNIEnv* env, jobject unsafe, jboolean absolute, jlong time);
void CallOriginalUnpark(JNIEnv* env, jobject unsafe, jobject thread);

struct ParkHooks {
  decltype(&CallOriginalPark) park = nullptr;
  decltype(&CallOriginalUnpark) unpark = nullptr;
};

// Puts `hooks` in front of Unsafe.park and Unsafe.unpark, which no compiler of HotSpot inlines; or
// with nulls takes them away. False if it cannot. Other agents may bind and unbind those methods
// before, meanwhile and after. For one thread at a time.
bool HookPark(const JvmFacts& jvm, JNIEnv* env, const ParkHooks& hooks);

}  // namespace spanprof::agent
