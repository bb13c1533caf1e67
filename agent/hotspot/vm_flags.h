#pragma once

#include "agent/hotspot/vm_structs.h"

namespace spanprof::agent {

// Has the JIT compilers describe every instruction, not only safepoints, without which inlined
// methods are blamed on their callers. A value from the command line stands. Code that is already
// compiled stays as it is.
void EnableDebugNonSafepoints(const VmStructs& structs);

// False also for a flag that this JVM lacks.
bool IsFlagOn(const VmStructs& structs, std::string_view name);

}  // namespace spanprof::agent
