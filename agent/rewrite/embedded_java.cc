#include "agent/rewrite/embedded_java.h"

#include <array>
#include <map>
#include <tuple>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "agent/hotspot/java_methods.h"
#include "agent/hotspot/jvmti_util.h"
#include "agent/jni/binding.h"
#include "agent/jni/request_natives.h"
#include "agent/jni/shared_memory_natives.h"
#include "common/class_archives.h"
#include "common/status_macros.h"
#include "events/rewriting.h"

namespace spanprof::agent {
namespace {
namespace rewrite_natives {

// Set before any native can be called.
EmbeddedJava::Listener* listener;

EmbeddedJava::Method MethodOf(JNIEnv* env, jstring type, jstring name, jstring signature) {
  return {TextOf(env, type), TextOf(env, name), TextOf(env, signature)};
}

void Report(JNIEnv* env, jclass /*agent*/, jstring subject, jstring type, jstring outcome,
            jstring detail) {
  SwallowExceptions([&] {
    listener->Report({.subject = TextOf(env, subject),
                      .class_name = DottedName(TextOf(env, type)),
                      .outcome = TextOf(env, outcome),
                      .detail = ToValidUtf8(TextOf(env, detail))});
  });
}

void ReportTraced(JNIEnv* env, jclass /*agent*/, jstring type, jstring name, jstring signature,
                  jstring failure) {
  SwallowExceptions([&] {
    std::optional<std::string> reason;
    if (failure != nullptr) reason = ToValidUtf8(TextOf(env, failure));
    listener->ReportTraced(MethodOf(env, type, name, signature), reason);
  });
}

jlong ThresholdOf(JNIEnv* env, jclass /*agent*/, jstring type, jstring name, jstring signature) {
  jlong nanos = -1;
  SwallowExceptions([&] {
    if (const auto threshold = listener->ThresholdOf(MethodOf(env, type, name, signature)))
      nanos = threshold->count();
  });
  return nanos;
}

bool BindTo(JNIEnv* env, jclass agent) {
  const std::array methods = {
      NativeMethodOf("report",
                     "(Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;)V",
                     Report),
      NativeMethodOf("reportTraced",
                     "(Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;)V",
                     ReportTraced),
      NativeMethodOf("thresholdOf", "(Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;)J",
                     ThresholdOf)};
  return Bind(env, agent, methods);
}

}  // namespace rewrite_natives

// The thread that defines the classes runs other agents' code, which may want a lock that the
// waiting thread holds.
constexpr auto kLongestWaitForDefinition = std::chrono::seconds(2);

// An error with the class of the exception that the last JNI call threw, if it did.
absl::Status TakeException(jvmtiEnv* jvmti, JNIEnv* env) {
  jthrowable thrown = env->ExceptionOccurred();
  if (thrown == nullptr) return absl::OkStatus();
  env->ExceptionClear();
  return absl::InternalError(DottedName(ClassName(jvmti, env->GetObjectClass(thrown))));
}

// The classes in java.lang, and so in the module java.base, call and extend the others.
absl::Status LetBaseRead(jvmtiEnv* jvmti, JNIEnv* env, jclass other) {
  const LocalFrame frame(env);
  return jvmti->AddModuleReads(env->GetModule(env->GetObjectClass(other)), env->GetModule(other)) ==
                 JVMTI_ERROR_NONE
             ? absl::OkStatus()
             : absl::InternalError("java.base cannot be made to read them");
}

}  // namespace

std::string DottedName(std::string_view class_name) {
  return absl::StrReplaceAll(ToValidUtf8(class_name), {{"/", "."}});
}

bool EmbeddedJava::Define(JNIEnv* env) {
  if (defined_) return true;
  const std::unique_lock lock(mutex_, kLongestWaitForDefinition);
  if (!lock || defined_ || has_failed_) return defined_;
  const LocalFrame frame(env);
  std::string refusal;
  if (TrainsAotCache(absl::StrCat(jvm_.info.arguments, " ", jvm_.info.flags))) {
    // JDK 25 crashes as it assembles the cache of a run with rewritten executors.
    refusal = "no class is rewritten in a JVM that trains an AOT cache, which would be spoilt";
  } else if (const absl::Status status = DefineAndConnect(env); !status.ok()) {
    refusal = absl::StrCat("the JVM refused the agent's own classes: ", status.message());
  }
  if (!refusal.empty()) {
    has_failed_ = true;
    listener_.Report({.subject = kEverySubject,
                      .class_name = "",
                      .outcome = std::string(events::Rewriting::kNotRewritable),
                      .detail = refusal});
    return false;
  }
  Call(env, configure_, servers_);
  if (started_) Call(env, start_);
  return defined_ = true;
}

// FindClass is of no use here: it would ask the loader of whichever native method is on the stack.
absl::Status EmbeddedJava::DefineAndConnect(JNIEnv* env) {
  // Global, since -Xcheck:jni counts local references against any callback that comes meanwhile.
  std::map<std::string_view, jclass> defined;
  const absl::Cleanup release = [&] {
    for (const auto& [name, type] : defined) env->DeleteGlobalRef(type);
  };
  bool is_read_by_base = JdkVersion(jvmti_) == 8;
  for (const auto& [name, class_file] : EmbeddedClasses()) {
    jclass type = env->DefineClass(name, nullptr, reinterpret_cast<const jbyte*>(class_file.data()),
                                   static_cast<jsize>(class_file.size()));
    RETURN_IF_ERROR(TakeException(jvmti_, env));
    jobject global = env->NewGlobalRef(type);
    env->DeleteLocalRef(type);
    if (global == nullptr) return absl::ResourceExhaustedError("out of memory");
    defined[name] = static_cast<jclass>(global);
    if (!is_read_by_base && std::string_view(name).starts_with("java/spanprof/")) {
      RETURN_IF_ERROR(LetBaseRead(jvmti_, env, defined[name]));
      is_read_by_base = true;
    }
  }
  rewrite_natives::listener = &listener_;
  jclass agent = defined["java/spanprof/rewrite/Agent"];
  if (!BindRequestNatives(jvmti_, env, defined["java/spanprof/request/Natives"], channels_) ||
      !BindSharedMemoryNatives(jvm_, env, defined["java/spanprof/request/Shared"], channels_) ||
      !Bind(env, defined["java/spanprof/executors/VirtualWakeups"], park_natives_) ||
      !rewrite_natives::BindTo(env, agent)) {
    return absl::InternalError("their natives cannot be bound");
  }
  // This initializes each. Left to the application's threads, it could fail for good on a full
  // stack, or block in the scheduler of virtual threads.
  for (const auto& [name, type] : defined) {
    env->GetMethodID(type, "hashCode", "()I");
    RETURN_IF_ERROR(TakeException(jvmti_, env));
  }
  return Connect(env, agent);
}

absl::Status EmbeddedJava::Connect(JNIEnv* env, jclass agent) {
  jmethodID set_up = nullptr;
  for (const auto& [id, name, signature] :
       {std::tuple(&set_up, "setUp", "(Ljava/lang/String;)V"),
        std::tuple(&rewrite_, "rewrite", "(Ljava/lang/String;[BZZZ)[B"),
        std::tuple(&give_up_, "giveUp", "(Ljava/lang/String;Ljava/lang/String;ZZZ)V"),
        std::tuple(&configure_, "configure", "(Z)V"), std::tuple(&start_, "start", "()V"),
        std::tuple(&poll_, "poll", "(Z)V"), std::tuple(&stop_, "stop", "()V")}) {
    *id = env->GetStaticMethodID(agent, name, signature);
    RETURN_IF_ERROR(TakeException(jvmti_, env));
  }
  jstring table = env->NewStringUTF(HookTable());
  RETURN_IF_ERROR(TakeException(jvmti_, env));
  env->CallStaticVoidMethod(agent, set_up, table);
  RETURN_IF_ERROR(TakeException(jvmti_, env));
  agent_ = static_cast<jclass>(env->NewGlobalRef(agent));
  return agent_ == nullptr ? absl::ResourceExhaustedError("out of memory") : absl::OkStatus();
}

absl::StatusOr<std::string> EmbeddedJava::Rewrite(JNIEnv* env, const char* name,
                                                  std::string_view class_file,
                                                  const Purposes& purposes) {
  const LocalFrame frame(env);
  jstring java_name = env->NewStringUTF(name);
  RETURN_IF_ERROR(TakeException(jvmti_, env));
  const auto size = static_cast<jsize>(class_file.size());
  jbyteArray before = env->NewByteArray(size);
  RETURN_IF_ERROR(TakeException(jvmti_, env));
  env->SetByteArrayRegion(before, 0, size, reinterpret_cast<const jbyte*>(class_file.data()));
  auto* after = static_cast<jbyteArray>(
      env->CallStaticObjectMethod(agent_, rewrite_, java_name, before, purposes.servers,
                                  purposes.following, !purposes.patterns.empty()));
  RETURN_IF_ERROR(TakeException(jvmti_, env));
  if (after == nullptr) return "";
  std::string bytes(env->GetArrayLength(after), '\0');
  env->GetByteArrayRegion(after, 0, static_cast<jsize>(bytes.size()),
                          reinterpret_cast<jbyte*>(bytes.data()));
  return bytes;
}

bool EmbeddedJava::GiveUp(JNIEnv* env, const char* name, const std::string& reason,
                          const Purposes& purposes) {
  const LocalFrame frame(env);
  jstring java_name = OrNull(env, env->NewStringUTF(name));
  jstring java_reason = OrNull(env, env->NewStringUTF(reason.c_str()));
  if (java_name == nullptr || java_reason == nullptr) return false;
  env->CallStaticVoidMethod(agent_, give_up_, java_name, java_reason, purposes.servers,
                            purposes.following, !purposes.patterns.empty());
  return !ClearException(env);
}

void EmbeddedJava::Configure(JNIEnv* env, bool servers) {
  const std::scoped_lock lock(mutex_);
  servers_ = servers;
  if (defined_) Call(env, configure_, servers);
}

void EmbeddedJava::Start(JNIEnv* env) {
  const std::scoped_lock lock(mutex_);
  started_ = true;
  if (defined_) Call(env, start_);
}

void EmbeddedJava::Poll(JNIEnv* env, bool all) {
  if (defined_) Call(env, poll_, all);
}

void EmbeddedJava::Stop(JNIEnv* env) {
  const std::scoped_lock lock(mutex_);
  started_ = false;
  if (defined_) Call(env, stop_);
}

void EmbeddedJava::Call(JNIEnv* env, jmethodID method, bool argument) {
  const LocalFrame frame(env);
  env->CallStaticVoidMethod(agent_, method, argument);
  if (const absl::Status status = TakeException(jvmti_, env); !status.ok()) {
    listener_.Report({.subject = kEverySubject,
                      .class_name = "",
                      .outcome = std::string(events::Rewriting::kHookFailed),
                      .detail = std::string(status.message())});
  }
}

}  // namespace spanprof::agent
