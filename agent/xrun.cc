#include "agent/xrun.h"

#include <dlfcn.h>
#include <jvmti.h>

#include <string>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "agent/hotspot/jvm_info.h"
#include "agent/hotspot/jvmti_util.h"
#include "common/class_archives.h"

namespace spanprof::agent {
namespace {

// The launcher's thread alone has this table of JNI functions, and only until it calls main.
struct LauncherWatch {
  JavaVM* vm;
  const JNINativeInterface_* original;
  JNINativeInterface_ table;
  std::function<void(JNIEnv*)> start;
};
LauncherWatch* launcher_watch;

bool IsUpAndOutsideJava(JavaVM* vm) {
  jvmtiEnv* jvmti = NewJvmti(vm).value_or(nullptr);
  if (jvmti == nullptr) return false;
  jint frames = 0;
  const bool outside = jvmti->GetFrameCount(nullptr, &frames) == JVMTI_ERROR_NONE && frames == 0;
  jvmti->DisposeEnvironment();
  return outside;
}

jmethodID FindStaticMethod(JNIEnv* env, jclass type, const char* name, const char* signature) {
  SwallowExceptions([&] {
    if (!IsUpAndOutsideJava(launcher_watch->vm)) return;
    env->functions = launcher_watch->original;
    launcher_watch->start(env);
  });
  return launcher_watch->original->GetStaticMethodID(env, type, name, signature);
}

}  // namespace

bool JvmMayRefuseAgents() { return MayArchiveClasses(ReadJvmOptions(VmStructs("libjvm.so"))); }

void RunBeforeMain(JavaVM* vm, std::function<void(JNIEnv*)> start) {
  JNIEnv* env = nullptr;
  if (launcher_watch != nullptr ||
      vm->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_1_6) != JNI_OK) {
    return;
  }
  launcher_watch = new LauncherWatch{
      .vm = vm, .original = env->functions, .table = *env->functions, .start = std::move(start)};
  launcher_watch->table.GetStaticMethodID = FindStaticMethod;
  env->functions = &launcher_watch->table;
}

void LeaveBootLibraryPath(JavaVM* vm) {
  constexpr const char* kProperty = "sun.boot.library.path";
  Dl_info library{};
  if (!absl::StrContains(ReadJvmOptions(VmStructs(vm)), "-Xrunspanprof") ||
      dladdr(reinterpret_cast<void*>(LeaveBootLibraryPath), &library) == 0) {
    return;
  }
  jvmtiEnv* jvmti = NewJvmti(vm).value_or(nullptr);
  if (jvmti == nullptr) return;
  if (JvmtiBuffer<char> path(jvmti);
      jvmti->GetSystemProperty(kProperty, path.out()) == JVMTI_ERROR_NONE) {
    std::vector<std::string_view> folders = absl::StrSplit(path.get(), ':');
    // The first is the JVM's own.
    folders.erase(std::remove_if(folders.begin() + 1, folders.end(),
                                 [&](std::string_view folder) {
                                   return absl::StrCat(folder, "/libspanprof.so") ==
                                          library.dli_fname;
                                 }),
                  folders.end());
    jvmti->SetSystemProperty(kProperty, absl::StrJoin(folders, ":").c_str());
  }
  jvmti->DisposeEnvironment();
}

}  // namespace spanprof::agent
