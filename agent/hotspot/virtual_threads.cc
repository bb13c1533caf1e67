#include "agent/hotspot/virtual_threads.h"

#include <cstring>
#include <string>
#include <vector>

#include "agent/hotspot/jvmti_util.h"

namespace spanprof::agent {
namespace {

using SetCurrentThread = void (*)(JNIEnv*, jobject carrier, jobject thread);

// JDK 21 keeps the id for its Flight Recorder, in fields that it does not describe. Mounting a
// dummy thread for a moment shows which word takes its id, and which flag goes up and down.
std::optional<MountLayout> WatchMount(JNIEnv* env, jthread self, SetCurrentThread set_current,
                                      size_t thread_size, const ThreadLayout& threads) {
  constexpr jlong kMarker = 0x5350'414e'5052'4f46;
  jobject dummy = env->AllocObject(env->FindClass("java/lang/Thread"));
  if (ClearException(env)) return std::nullopt;
  env->SetLongField(dummy, threads.id_field, kMarker);
  const char* java_thread = reinterpret_cast<const char*>(env) - threads.env_offset;
  const std::string before(java_thread, thread_size);
  std::string during = before;
  set_current(env, self, dummy);
  std::memcpy(during.data(), java_thread, thread_size);
  set_current(env, self, self);

  std::vector<uint32_t> ids;
  std::vector<uint32_t> flags;
  for (uint32_t offset = 0; offset + sizeof(kMarker) <= thread_size; ++offset) {
    if (std::memcmp(&during[offset], &kMarker, sizeof(kMarker)) == 0) ids.push_back(offset);
    if (before[offset] == 0 && during[offset] == 1 && java_thread[offset] == 0)
      flags.push_back(offset);
  }
  if (ids.size() != 1 || flags.size() != 1) return std::nullopt;
  return MountLayout{.id = ids[0], .valid_flag = flags[0]};
}

}  // namespace

absl::StatusOr<std::optional<MountLayout>> FindMountLayout(jvmtiEnv* jvmti, JNIEnv* env,
                                                           const VmStructs& structs,
                                                           const ThreadLayout& threads) {
  if (const auto id = structs.Offset({"JavaThread"}, "_monitor_owner_id")) {
    return MountLayout{.id = static_cast<uint32_t>(*id), .valid_flag = std::nullopt};
  }
  const auto set_current =
      reinterpret_cast<SetCurrentThread>(structs.Symbol("JVM_SetCurrentThread"));
  if (set_current == nullptr) return std::optional<MountLayout>();

  const LocalFrame frame(env);
  const auto thread_size = structs.SizeOf({"Thread"});
  if (jthread self = nullptr; thread_size && jvmti->GetCurrentThread(&self) == JVMTI_ERROR_NONE) {
    // Another field can change by chance in the same way.
    for (int attempt = 0; attempt < 4; ++attempt) {
      if (const auto found = WatchMount(env, self, set_current, *thread_size, threads))
        return found;
    }
  }
  return absl::UnimplementedError(
      "this JVM does not show which virtual thread is mounted, so their samples go to the carrier "
      "threads and into no span; a JDK with the Flight Recorder does");
}

}  // namespace spanprof::agent
