#include "agent/probes/park_hook.h"

#include <array>
#include <atomic>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "agent/base/exceptions.h"
#include "agent/hotspot/jvmti_util.h"
#include "agent/hotspot/klasses.h"

namespace spanprof::agent {
namespace {

// A call goes through `entry`, `ours`, `next` and, if that is a hook, `jvm`.
struct HookChain {
  const char* name;
  const char* signature;
  void* entry;
  std::atomic<void*> ours = nullptr;
  std::atomic<void*> next = nullptr;
  std::atomic<void*> jvm = nullptr;
  std::atomic<jmethodID> method = nullptr;
};

void EnterPark(JNIEnv* env, jobject unsafe, jboolean absolute, jlong time);
void EnterUnpark(JNIEnv* env, jobject unsafe, jobject thread);

HookChain park_chain{"park", "(ZJ)V", reinterpret_cast<void*>(EnterPark)};
HookChain unpark_chain{"unpark", "(Ljava/lang/Object;)V", reinterpret_cast<void*>(EnterUnpark)};
constexpr std::array kHookChains = {&park_chain, &unpark_chain};

template <typename... Arguments>
void CallLink(void* function, Arguments... arguments) {
  reinterpret_cast<void (*)(Arguments...)>(function)(arguments...);
}

// Another agent may take an entry for the original and call it from its hook, even after we have
// gone. So the chain can lead back here.
template <typename... Arguments>
void EnterChain(const HookChain& chain, Arguments... arguments) {
  static thread_local bool is_inside = false;
  void* const ours = chain.ours;
  if (ours == nullptr || is_inside) return CallLink(chain.jvm, arguments...);
  is_inside = true;
  CallLink(ours, arguments...);
  is_inside = false;
}

void EnterPark(JNIEnv* env, jobject unsafe, jboolean absolute, jlong time) {
  EnterChain(park_chain, env, unsafe, absolute, time);
}

void EnterUnpark(JNIEnv* env, jobject unsafe, jobject thread) {
  EnterChain(unpark_chain, env, unsafe, thread);
}

// Whoever binds one of them while we are there goes behind us.
void OnNativeBind(jvmtiEnv* /*jvmti*/, JNIEnv* /*env*/, jthread /*thread*/, jmethodID method,
                  void* address, void** new_address) {
  for (HookChain* chain : kHookChains) {
    if (method != chain->method || address == chain->entry) continue;
    chain->next = address;
    *new_address = chain->entry;
  }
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

// The JVM's records of methods. That of a native one ends in the address that it is bound to.
using MethodWords = std::vector<void*>;

MethodWords ReadMethods(std::span<const uintptr_t> methods) {
  constexpr uintptr_t kBytesOfEach = 20 * sizeof(void*);
  const ProbedMemory memory;
  MethodWords words;
  for (const uintptr_t method : methods) {
    for (uintptr_t offset = 0; offset < kBytesOfEach; offset += sizeof(void*))
      words.push_back(reinterpret_cast<void*>(memory.Read<uintptr_t>(method + offset)));
  }
  return words;
}

// No interface tells what a method was bound to, but it stood where `entry` stands now.
std::optional<void*> FindDisplaced(void* entry, const MethodWords& before,
                                   const MethodWords& after) {
  for (size_t word = 0; word < after.size(); ++word) {
    if (after[word] == entry && before[word] != entry && before[word] != nullptr)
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
  size_t done;
  std::span<const uintptr_t> methods;  // of Unsafe
} rebinding;

bool Rebind(JNIEnv* env, jclass unsafe, JNINativeMethod method, HookChain& chain) {
  chain.jvm = method.fnPtr;
  const auto bind = [&](void* function) {
    method.fnPtr = function;
    return original_register.load()(env, unsafe, &method, 1) == JNI_OK;
  };
  if (!rebinding.hook) {
    WatchBindings(env, JVMTI_DISABLE);
    return chain.next == nullptr || bind(chain.next);
  }
  chain.next = chain.jvm.load();
  WatchBindings(env, JVMTI_ENABLE);
  const MethodWords before = ReadMethods(rebinding.methods);
  if (!bind(chain.entry)) return false;
  if (const auto displaced = FindDisplaced(chain.entry, before, ReadMethods(rebinding.methods)))
    chain.next = *displaced;
  return true;
}

// Stands in for RegisterNatives while Unsafe.registerNatives runs, and binds only our two.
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
    for (HookChain* chain : kHookChains) {
      if (std::string_view(method.name) != chain->name) continue;
      SwallowExceptions([&] { rebinding.done += Rebind(env, type, method, *chain) ? 1 : 0; });
    }
  }
  return JNI_OK;
}

}  // namespace

void CallOriginalPark(JNIEnv* env, jobject unsafe, jboolean absolute, jlong time) {
  CallLink(park_chain.next, env, unsafe, absolute, time);
}

void CallOriginalUnpark(JNIEnv* env, jobject unsafe, jobject thread) {
  CallLink(unpark_chain.next, env, unsafe, thread);
}

// The original's address is not exported, but shows when Unsafe registers its natives again.
bool HookPark(const JvmFacts& jvm, JNIEnv* env, const ParkHooks& hooks) {
  jvmtiEnv* jvmti = jvm.jvmti;
  const auto publish = [&] {
    park_chain.ours = reinterpret_cast<void*>(hooks.park);
    unpark_chain.ours = reinterpret_cast<void*>(hooks.unpark);
  };
  const LocalFrame frame(env);
  jclass unsafe =
      env->FindClass(JdkVersion(jvmti) > 8 ? "jdk/internal/misc/Unsafe" : "sun/misc/Unsafe");
  if (ClearException(env)) return false;
  for (HookChain* chain : kHookChains) {
    chain->method = env->GetMethodID(unsafe, chain->name, chain->signature);
    if (ClearException(env)) return false;
  }
  const std::vector<uintptr_t> methods = MethodsOf(jvm.structs, unsafe);
  rebinding = {.hook = hooks.park != nullptr,
               .register_natives = env->GetStaticMethodID(unsafe, "registerNatives", "()V"),
               .nested = false,
               .done = 0,
               .methods = methods};
  JvmtiBuffer<jniNativeInterface> table(jvmti);
  if (ClearException(env) || jvmti->GetJNIFunctionTable(table.out()) != JVMTI_ERROR_NONE)
    return false;

  if (rebinding.hook) publish();
  hooking_thread = env;
  original_register = table.get()->RegisterNatives;
  table.get()->RegisterNatives = RegisterParkOnly;
  jvmti->SetJNIFunctionTable(table.get());
  env->CallStaticVoidMethod(unsafe, rebinding.register_natives);
  ClearException(env);
  table.get()->RegisterNatives = original_register;
  jvmti->SetJNIFunctionTable(table.get());
  hooking_thread = nullptr;
  publish();
  return rebinding.done == kHookChains.size();
}

}  // namespace spanprof::agent
