// Serves the one.profiler.Recording of async-profiler's own jar, 4.5 and 4.6.
#pragma once

#include <jvmti.h>

#include <span>

#include "agent/channels/channels.h"

namespace spanprof::agent {

class ApiClasses;

// The objects must last as long as the process.
std::span<const JNINativeMethod> BindUpstreamNatives(jvmtiEnv* jvmti, Channels& channels,
                                                     ApiClasses& classes);

// Makes the class tell the time on the samples' clock. False if it is not built as expected.
bool ShareClockWithUpstream(JNIEnv* env, jclass recording);

}  // namespace spanprof::agent
