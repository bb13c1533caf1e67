#include "agent/recording/jvm.h"

#include "agent/hotspot/java_methods.h"
#include "agent/hotspot/jvm_info.h"
#include "agent/hotspot/jvmti_util.h"
#include "agent/hotspot/thread_hook.h"
#include "agent/hotspot/virtual_threads.h"
#include "agent/hotspot/vm_flags.h"
#include "agent/hotspot/vm_layout_reader.h"
#include "common/status_macros.h"

namespace spanprof {

absl::StatusOr<Jvm*> Jvm::Connect(JavaVM* vm, JNIEnv* env, const Clock& clock,
                                  CommandTarget& commands) {
  const VmStructs structs(vm);
  const absl::StatusOr<jvmtiEnv*> created = NewJvmti(vm);
  RETURN_IF_ERROR(created.status());
  jvmtiEnv* jvmti = *created;
  const absl::StatusOr<ThreadLayout> layout = ThreadLayout::Find(jvmti, env, structs);
  if (!layout.ok()) {
    jvmti->DisposeEnvironment();
    return layout.status();
  }
  auto* jvm = new Jvm(vm, jvmti, env, structs, *layout, clock, commands);
  EnableDebugNonSafepoints(structs);
  jvm->Observe(env);
  return jvm;
}

Jvm::Jvm(JavaVM* vm, jvmtiEnv* jvmti, JNIEnv* env, const VmStructs& structs,
         const ThreadLayout& layout, const Clock& clock, CommandTarget& commands)
    : vm_(vm),
      jvmti_(jvmti),
      jdk_version_(JdkVersion(jvmti)),
      structs_(structs),
      info_(ReadJvmInfo(jvmti, structs)),
      channels_(clock),
      layout_(ReadVmLayout(structs, jdk_version_)),
      mount_(FindMountLayout(jvmti, env, structs, layout)),
      running_threads_(layout.key, mount_.value_or(std::nullopt)),
      asgct_walker_(structs.Symbol("AsyncGetCallTrace"), layout.env_offset),
      checks_jni_(IsFlagOn(structs, "CheckJNICalls")),
      monitors_(structs),
      wait_events_(vm, layout.id_field, channels_, monitors_),
      java_threads_(vm, jvmti, layout, channels_.threads),
      api_classes_(jvmti, layout.id_field, channels_, commands) {
  channels_.polled_threads.Create(jvmti, env);
  channels_.clock.Calibrate();
}

// Events come on before the scans for what exists, so that nothing falls between the two.
void Jvm::Observe(JNIEnv* env) {
  jvmtiCapabilities capabilities{};
  capabilities.can_get_line_numbers = 1;
  jvmti_->AddCapabilities(&capabilities);

  jvmtiEventCallbacks callbacks{};
  callbacks.ThreadStart = [](jvmtiEnv* jvmti, JNIEnv* env, jthread thread) {
    WithOwner<Jvm>(jvmti, [&](Jvm& jvm) { jvm.java_threads_.OnThreadStart(env, thread); });
  };
  callbacks.ThreadEnd = [](jvmtiEnv* jvmti, JNIEnv* env, jthread thread) {
    WithOwner<Jvm>(jvmti, [&](Jvm& jvm) {
      if (const ThreadRecord* record = jvm.channels_.threads.Current())
        jvm.channels_.open_spans.Forget(*record);
      jvm.java_threads_.OnThreadEnd(env, thread);
    });
  };
  callbacks.ClassPrepare = [](jvmtiEnv* jvmti, JNIEnv* env, jthread, jclass type) {
    WithOwner<Jvm>(jvmti, [&](Jvm& jvm) { jvm.OnClassPrepare(env, type); });
  };
  // AsyncGetCallTrace refuses to work unless somebody listens to this.
  callbacks.ClassLoad = [](jvmtiEnv*, JNIEnv*, jthread, jclass) {};
  HookThreadStart(vm_, channels_.threads);
  Subscribe(jvmti_, this, callbacks,
            {JVMTI_EVENT_THREAD_START, JVMTI_EVENT_THREAD_END, JVMTI_EVENT_CLASS_PREPARE});

  java_threads_.AddExisting(env);
  api_classes_.ConnectExisting(env);
  ForEachListed(jvmti_, env, &jvmtiEnv::GetTopThreadGroups,
                [&](jthreadGroup group) { system_group_ = env->NewGlobalRef(group); });
}

void Jvm::OnClassPrepare(JNIEnv* env, jclass type) {
  if (creating_method_ids_) CreateMethodIds(jvmti_, type);
  api_classes_.OnClassPrepare(env, type);
}

absl::StatusOr<JNIEnv*> Jvm::AttachCurrentThread(const char* name) {
  JavaVMAttachArgs arguments{
      .version = JNI_VERSION_1_6, .name = const_cast<char*>(name), .group = system_group_};
  JNIEnv* env = nullptr;
  if (vm_->AttachCurrentThreadAsDaemon(reinterpret_cast<void**>(&env), &arguments) != JNI_OK) {
    return absl::ResourceExhaustedError("the JVM refused a new thread; is it out of memory?");
  }
  return env;
}

void Jvm::PrepareForAsgct(JNIEnv* env, bool on) {
  if (creating_method_ids_.exchange(on) == on) return;
  jvmti_->SetEventNotificationMode(on ? JVMTI_ENABLE : JVMTI_DISABLE, JVMTI_EVENT_CLASS_LOAD,
                                   nullptr);
  if (on) {
    ForEachListed(jvmti_, env, &jvmtiEnv::GetLoadedClasses,
                  [&](jclass type) { CreateMethodIds(jvmti_, type); });
  }
}

}  // namespace spanprof
