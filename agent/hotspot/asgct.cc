#include "agent/hotspot/asgct.h"

#include "agent/hotspot/java_methods.h"
#include "agent/hotspot/jvmti_util.h"

namespace spanprof::agent {
namespace {

jvmtiEnv* NewClassListener(JavaVM* vm) {
  jvmtiEnv* jvmti = NewJvmti(vm).value_or(nullptr);
  jvmtiEventCallbacks callbacks{};
  callbacks.ClassPrepare = [](jvmtiEnv* jvmti, JNIEnv*, jthread, jclass type) {
    CreateMethodIds(jvmti, type);
  };
  // AsyncGetCallTrace refuses to work unless somebody listens to this.
  callbacks.ClassLoad = [](jvmtiEnv*, JNIEnv*, jthread, jclass) {};
  if (jvmti != nullptr) Subscribe(jvmti, nullptr, callbacks, {});
  return jvmti;
}

}  // namespace

Asgct::Asgct(JavaVM* vm, JNIEnv* env, const VmStructs& structs, intptr_t env_offset)
    : walker_(structs.Symbol("AsyncGetCallTrace"), env_offset) {
  // Never disposed of: a callback can be in flight at any moment.
  static jvmtiEnv* const listener = NewClassListener(vm);
  jvmti_ = listener;
  if (jvmti_ == nullptr) return;
  SetEvents(JVMTI_ENABLE);
  ForEachListed(jvmti_, env, &jvmtiEnv::GetLoadedClasses,
                [&](jclass type) { CreateMethodIds(jvmti_, type); });
}

void Asgct::SetEvents(jvmtiEventMode mode) {
  if (jvmti_ == nullptr) return;
  for (const jvmtiEvent event : {JVMTI_EVENT_CLASS_PREPARE, JVMTI_EVENT_CLASS_LOAD})
    jvmti_->SetEventNotificationMode(mode, event, nullptr);
}

}  // namespace spanprof::agent
