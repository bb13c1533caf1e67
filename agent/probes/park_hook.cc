#include "agent/probes/park_hook.h"

#include <array>
#include <atomic>
#include <optional>
#include <span>
#include <string_view>

#include "agent/hotspot/jvmti_util.h"
#include "agent/os/memory_probe.h"

namespace spanprof::agent {
namespace {

using ParkFunction = decltype(&CallOriginalPark);

// A park goes through EnterPark, `our_park`, `next_park` and, if that is a hook, `jvm_park`.
std::atomic<ParkFunction> our_park;
std::atomic<ParkFunction> next_park;
std::atomic<ParkFunction> jvm_park;
std::atomic<jmethodID> park_method;
thread_local bool inside_park = false;

// Another agent may take this for the original and call it from its hook, even after we have gone.
void EnterPark(JNIEnv* env, jobject unsafe, jboolean absolute, jlong time) {
  const ParkFunction ours = our_park;
  if (ours == nullptr || inside_park) return jvm_park.load()(env, unsafe, absolute, time);
  inside_park = true;
  ours(env, unsafe, absolute, time);
  inside_park = false;
}

// Whoever binds park while we are there goes behind us.
void OnNativeBind(jvmtiEnv* /*jvmti*/, JNIEnv* /*env*/, jthread /*thread*/, jmethodID method,
                  void* address, void** new_address) {
  void* const entry = reinterpret_cast<void*>(EnterPark);
  if (method != park_method || address == entry) return;
  next_park = reinterpret_cast<ParkFunction>(address);
  *new_address = entry;
}

void WatchBindings(JNIEnv* env, jvmtiEventMode mode) {
  static jvmtiEnv* const kJvmti = [&]() -> jvmtiEnv* {
    JavaVM* vm = nullptr;
    env->GetJavaVM(&vm);
    jvmtiEnv* jvmti = NewJvmti(vm).value_or(nullptr);
    if (jvmti == nullptr) return nullptr;
    jvmtiCapabilities capabilities{};
    capabilities.can_generate_native_method_bind_events = 1;
    jvmti->AddCapabilities(&capabilities);
    jvmtiEventCallbacks callbacks{};
    callbacks.NativeMethodBind = OnNativeBind;
    Subscribe(jvmti, nullptr, callbacks, {});
    return jvmti;
  }();
  if (kJvmti != nullptr)
    kJvmti->SetEventNotificationMode(mode, JVMTI_EVENT_NATIVE_METHOD_BIND, nullptr);
}

// The JVM's record of the method, which ends in the address that it is bound to.
using MethodWords = std::array<ParkFunction, 20>;

MethodWords ReadParkMethod() {
  const MemoryProbe memory;
  const auto method = memory.Read<uintptr_t>(reinterpret_cast<uintptr_t>(park_method.load()));
  return memory.Read<MethodWords>(method.value_or(0)).value_or(MethodWords{});
}

// No interface tells what a method was bound to, but it stood where EnterPark stands now.
std::optional<ParkFunction> FindDisplaced(const MethodWords& before, const MethodWords& after) {
  for (size_t word = 0; word < after.size(); ++word) {
    if (after[word] == EnterPark && before[word] != EnterPark && before[word] != nullptr)
      return before[word];
  }
  return std::nullopt;
}

std::atomic<decltype(JNINativeInterface_::RegisterNatives)> original_register;
std::atomic<JNIEnv*> hooking_thread;

// For the hooking thread alone.
struct {
  bool hook;
  jmethodID register_natives;
  bool nested;
  bool done;
} rebinding;

bool RebindPark(JNIEnv* env, jclass unsafe, JNINativeMethod method) {
  jvm_park = reinterpret_cast<ParkFunction>(method.fnPtr);
  const auto bind = [&](ParkFunction function) {
    method.fnPtr = reinterpret_cast<void*>(function);
    return original_register.load()(env, unsafe, &method, 1) == JNI_OK;
  };
  if (!rebinding.hook) {
    WatchBindings(env, JVMTI_DISABLE);
    return next_park == nullptr || bind(next_park);
  }
  next_park = jvm_park.load();
  WatchBindings(env, JVMTI_ENABLE);
  const MethodWords before = ReadParkMethod();
  if (!bind(EnterPark)) return false;
  if (const auto displaced = FindDisplaced(before, ReadParkMethod())) next_park = *displaced;
  return true;
}

// Stands in for RegisterNatives while Unsafe.registerNatives runs, and binds nothing but park.
jint RegisterParkOnly(JNIEnv* env, jclass type, const JNINativeMethod* methods, jint count) {
  if (env != hooking_thread) return original_register.load()(env, type, methods, count);
  // The JVM prints a warning unless the caller's caller is one of its own classes.
  if (!rebinding.nested) {
    rebinding.nested = true;
    env->CallStaticVoidMethod(type, rebinding.register_natives);
    ClearException(env);
    return JNI_OK;
  }
  for (const JNINativeMethod& method : std::span(methods, count)) {
    if (std::string_view(method.name) == "park") rebinding.done = RebindPark(env, type, method);
  }
  return JNI_OK;
}

}  // namespace

void CallOriginalPark(JNIEnv* env, jobject unsafe, jboolean absolute, jlong time) {
  next_park.load()(env, unsafe, absolute, time);
}

// The original's address is not exported, but shows when Unsafe registers its natives again.
bool HookPark(jvmtiEnv* jvmti, JNIEnv* env, ParkFunction replacement) {
  const LocalFrame frame(env);
  jclass unsafe =
      env->FindClass(JdkVersion(jvmti) > 8 ? "jdk/internal/misc/Unsafe" : "sun/misc/Unsafe");
  if (ClearException(env)) return false;
  park_method = env->GetMethodID(unsafe, "park", "(ZJ)V");
  if (ClearException(env)) return false;
  rebinding = {.hook = replacement != nullptr,
               .register_natives = env->GetStaticMethodID(unsafe, "registerNatives", "()V"),
               .nested = false,
               .done = false};
  JvmtiBuffer<jniNativeInterface> table(jvmti);
  if (ClearException(env) || jvmti->GetJNIFunctionTable(table.out()) != JVMTI_ERROR_NONE)
    return false;

  if (replacement != nullptr) our_park = replacement;
  hooking_thread = env;
  original_register = table.get()->RegisterNatives;
  table.get()->RegisterNatives = RegisterParkOnly;
  jvmti->SetJNIFunctionTable(table.get());
  env->CallStaticVoidMethod(unsafe, rebinding.register_natives);
  ClearException(env);
  table.get()->RegisterNatives = original_register;
  jvmti->SetJNIFunctionTable(table.get());
  hooking_thread = nullptr;
  our_park = replacement;
  return rebinding.done;
}

}  // namespace spanprof::agent
