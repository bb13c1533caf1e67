// The library's only exports.
#include <dlfcn.h>
#include <jvmti.h>

#include <string>

#include "agent/agent.h"
#include "agent/base/exceptions.h"
#include "agent/xrun.h"

namespace {

using EntryPoint = jint (*)(JavaVM*, char*, void*);

// If the agent was loaded from another path before, that copy's entry point: it serves both, so
// that there is one sampler. The dynamic linker gives the first library with this soname.
EntryPoint InEarlierCopy(const char* name) {
  void* first = dlopen("libspanprof.so", RTLD_LAZY | RTLD_NOLOAD);
  void* entry = first == nullptr ? nullptr : dlsym(first, name);
  Dl_info theirs{};
  Dl_info ours{};
  const bool another = entry != nullptr && dladdr(entry, &theirs) != 0 &&
                       dladdr(reinterpret_cast<void*>(InEarlierCopy), &ours) != 0 &&
                       theirs.dli_fbase != ours.dli_fbase;
  return another ? reinterpret_cast<EntryPoint>(entry) : nullptr;
}

namespace agent = spanprof::agent;

using Way = decltype(&agent::Agent::Execute);

jint Execute(JavaVM* vm, Way way, const char* options, JNIEnv* env) {
  bool succeeded = false;
  agent::SwallowExceptions([&] {
    // Never destroyed: threads go on calling into it while the process exits.
    static auto* const instance = new agent::Agent(vm);
    succeeded = (instance->*way)(options == nullptr ? "" : options, env);
  });
  return succeeded ? JNI_OK : JNI_ERR;
}

jint ExecuteInRunningJvm(JavaVM* vm, char* options) {
  if (const EntryPoint earlier = InEarlierCopy("Agent_OnAttach"))
    return earlier(vm, options, nullptr);
  JNIEnv* env = nullptr;
  if (vm->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_1_6) != JNI_OK) return JNI_ERR;
  return Execute(vm, &agent::Agent::Execute, options, env);
}

}  // namespace

// musl has no indirect functions, and `run`, which needs this one, does not run there.
#ifdef __GLIBC__
namespace {

jint StartBeforeMain(JavaVM* vm, char* options, void* /*reserved*/) {
  agent::SwallowExceptions([&] {
    agent::RunBeforeMain(vm,
                         [vm, text = std::string(options == nullptr ? "" : options)](JNIEnv* env) {
                           Execute(vm, &agent::Agent::ExecuteAtStartUp, text.c_str(), env);
                         });
  });
  return JNI_OK;
}

}  // namespace

// The dynamic linker asks this when the JVM looks for JVM_OnLoad, which it does for -Xrun alone.
extern "C" EntryPoint ChooseJvmOnLoad() {
  bool refuses = false;
  agent::SwallowExceptions([&] { refuses = agent::JvmMayRefuseAgents(); });
  return refuses ? StartBeforeMain : nullptr;
}

extern "C" [[gnu::ifunc("ChooseJvmOnLoad")]] JNIEXPORT jint JVM_OnLoad(JavaVM*, char*, void*);
#endif

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM* vm, char* options, void* reserved) {
  agent::SwallowExceptions([&] { agent::LeaveBootLibraryPath(vm); });
  if (const EntryPoint earlier = InEarlierCopy("Agent_OnLoad"))
    return earlier(vm, options, reserved);
  return Execute(vm, &agent::Agent::ExecuteAtStartUp, options, nullptr);
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM* vm, char* options, void* /*reserved*/) {
  return ExecuteInRunningJvm(vm, options);
}

// For AsyncProfiler.getInstance().
JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM* vm, void* /*reserved*/) {
  return ExecuteInRunningJvm(vm, nullptr) == JNI_OK ? JNI_VERSION_1_6 : JNI_ERR;
}
