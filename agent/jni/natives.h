#pragma once

#include <jni.h>

#include <span>

#include "agent/channels/channels.h"

namespace spanprof::agent {

class ApiClasses;

// The native methods of one.profiler.AgentLink, made to work on the given objects, which must
// last as long as the process.
std::span<const JNINativeMethod> BindNatives(Channels& process_channels, ApiClasses& classes);

}  // namespace spanprof::agent
