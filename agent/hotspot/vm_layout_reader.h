#pragma once

#include "absl/status/statusor.h"
#include "agent/hotspot/vm_structs.h"
#include "agent/signal/hotspot/vm_layout.h"

namespace spanprof::agent {

// The error names the first thing that this JVM does not describe. The JVM must be up.
absl::StatusOr<VmLayout> ReadVmLayout(const VmStructs& structs, int jdk_version);

}  // namespace spanprof::agent
