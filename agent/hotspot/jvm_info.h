#pragma once

#include <jvmti.h>

#include "agent/hotspot/vm_structs.h"
#include "agent/jfr/process_info.h"

namespace spanprof::agent {

// From the command line, the environment and files of options alike.
std::string ReadJvmOptions(const VmStructs& structs);

// Runs no Java code, so it is safe at any point of the JVM's start-up after VMInit.
JvmInfo ReadJvmInfo(jvmtiEnv* jvmti, const VmStructs& structs);

}  // namespace spanprof::agent
