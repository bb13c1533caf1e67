#pragma once

#include <jvmti.h>

#include <optional>

#include "absl/status/statusor.h"
#include "agent/hotspot/thread_layout.h"
#include "agent/hotspot/vm_structs.h"
#include "agent/signal/running_thread.h"

namespace spanprof::agent {

// Nothing if the JVM has no virtual threads, and an error if it has them but hides their ids.
// Must run on a platform thread.
absl::StatusOr<std::optional<MountLayout>> FindMountLayout(jvmtiEnv* jvmti, JNIEnv* env,
                                                           const VmStructs& structs,
                                                           const ThreadLayout& threads);

}  // namespace spanprof::agent
