#pragma once

#include <jvmti.h>

#include <string_view>

namespace spanprof::agent {

// Switches one of HotSpot's own JVMTI events. False if it has none of that name.
bool SetExtensionEvent(jvmtiEnv* jvmti, std::string_view name, jvmtiEventMode mode, void* callback);

}  // namespace spanprof::agent
