#include "agent/hotspot/jvm_facts.h"

#include "agent/hotspot/jvm_info.h"
#include "agent/hotspot/jvmti_util.h"
#include "agent/hotspot/layout_check.h"
#include "agent/hotspot/virtual_threads.h"
#include "agent/hotspot/vm_layout_reader.h"
#include "common/status_macros.h"

namespace spanprof::agent {

absl::StatusOr<JvmFacts> JvmFacts::Read(JavaVM* vm, JNIEnv* env) {
  const VmStructs structs(vm);
  ASSIGN_OR_RETURN(jvmtiEnv * jvmti, NewJvmti(vm));
  const absl::StatusOr<ThreadLayout> threads = ThreadLayout::Find(jvmti, env, structs);
  if (!threads.ok()) {
    jvmti->DisposeEnvironment();
    return threads.status();
  }
  const int version = JdkVersion(jvmti);
  const auto mounts = FindMountLayout(jvmti, env, structs, *threads);
  absl::StatusOr<VmLayout> frames = ReadVmLayout(structs, version);
  if (frames.ok())
    frames = CheckLayout(*frames, vm, env, reinterpret_cast<uintptr_t>(env) - threads->env_offset);
  return JvmFacts{.vm = vm,
                  .jvmti = jvmti,
                  .jdk_version = version,
                  .structs = structs,
                  .info = ReadJvmInfo(jvmti, structs),
                  .threads = *threads,
                  .frames = frames,
                  .mounts = mounts.status(),
                  .running_threads = {threads->key, mounts.value_or(std::nullopt)},
                  .monitors = Monitors(structs)};
}

}  // namespace spanprof::agent
