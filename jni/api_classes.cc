#include "jni/api_classes.h"

#include <algorithm>
#include <string_view>

#include "agent/hotspot/jvmti_util.h"
#include "agent/os/loaded_libraries.h"
#include "jni/binding.h"
#include "jni/natives.h"
#include "jni/upstream_natives.h"

namespace spanprof {
namespace {

// Without initializing the class, as looking a method up through JNI would.
bool DeclaresMethod(jvmtiEnv* jvmti, jclass type, std::string_view wanted) {
  JvmtiBuffer<jmethodID> methods(jvmti);
  jint count = 0;
  jvmti->GetClassMethods(type, &count, methods.out());
  return std::ranges::any_of(methods.first(count), [&](jmethodID method) {
    JvmtiBuffer<char> name(jvmti);
    return jvmti->GetMethodName(method, name.out(), nullptr, nullptr) == JVMTI_ERROR_NONE &&
           name.get() == wanted;
  });
}

// async-profiler's classes stay with its own agent, if that is here.
bool IsUpstreamAgentLoaded() { return IsLibraryLoaded("libasyncProfiler"); }

}  // namespace

ApiClasses::ApiClasses(jvmtiEnv* jvmti, jfieldID thread_id, Channels& channels,
                       CommandTarget& commands)
    : jvmti_(jvmti),
      thread_id_(thread_id),
      history_(channels.history),
      polled_threads_(channels.polled_threads),
      commands_(commands),
      natives_(BindNatives(channels, *this)),
      upstream_natives_(BindUpstreamNatives(jvmti, channels, *this)) {}

void ApiClasses::ConnectExisting(JNIEnv* env) {
  ForEachListed(jvmti_, env, &jvmtiEnv::GetLoadedClasses, [&](jclass type) {
    const Kind kind = BindNativesOf(env, type);
    if (kind == Kind::kLink) Connect(env, type);
    if (kind == Kind::kUpstream) ConnectUpstream(env, type);
  });
}

ApiClasses::Kind ApiClasses::BindNativesOf(JNIEnv* env, jclass type) {
  JvmtiBuffer<char> signature(jvmti_);
  if (jvmti_->GetClassSignature(type, signature.out(), nullptr) != JVMTI_ERROR_NONE)
    return Kind::kOther;
  const std::string_view name = signature.get();
  if (name == "Lone/profiler/AgentLink;")
    return Bind(env, type, natives_) ? Kind::kLink : Kind::kOther;
  if (name == "Lone/profiler/AsyncProfiler;") {
    const bool ours =
        DeclaresMethod(jvmti_, type, "start0") && !DeclaresMethod(jvmti_, type, "resume");
    if (ours || !IsUpstreamAgentLoaded()) BindProfilerNatives(env, type, commands_);
  } else if (name == "Lone/profiler/Recording;" && DeclaresMethod(jvmti_, type, "emitSpan") &&
             !IsUpstreamAgentLoaded() && Bind(env, type, upstream_natives_)) {
    return Kind::kUpstream;
  }
  return Kind::kOther;
}

// Connecting a copy twice does no harm.
void ApiClasses::Connect(JNIEnv* env, jclass link) {
  const LocalFrame frame(env);
  // Waits for the class's initializer, which may be calling this too: so no lock yet.
  jfieldID generation = env->GetStaticFieldID(link, "generation", "I");
  if (ClearException(env)) return;
  jmethodID connect =
      env->GetStaticMethodID(link, "connect", "(Ljava/nio/ByteBuffer;[Ljava/lang/Object;)V");
  if (ClearException(env)) return;
  const auto times = history_.newest_times();
  jobject buffer = env->NewDirectByteBuffer(times.data(), static_cast<jlong>(times.size_bytes()));
  if (ClearException(env)) return;
  env->CallStaticVoidMethod(link, connect, buffer, polled_threads_.array());
  if (ClearException(env)) return;
  Add(env, link, generation, Kind::kLink);
}

void ApiClasses::ConnectUpstream(JNIEnv* env, jclass recording) {
  const LocalFrame frame(env);
  jfieldID state = env->GetStaticFieldID(recording, "state", "I");
  if (!ClearException(env) && ShareClockWithUpstream(env, recording))
    Add(env, recording, state, Kind::kUpstream);
}

void ApiClasses::Add(JNIEnv* env, jclass type, jfieldID gate, Kind kind) {
  jweak weak = env->NewWeakGlobalRef(type);
  if (ClearException(env)) return;
  const std::scoped_lock lock(mutex_);
  copies_.push_back({.type = weak, .gate = gate, .kind = kind});
  Publish(env);
}

void ApiClasses::SetGate(JNIEnv* env, Gate gate) {
  const std::scoped_lock lock(mutex_);
  generation_ = (generation_ | 3) + 1 + static_cast<uint32_t>(gate);
  Publish(env);
}

void ApiClasses::Publish(JNIEnv* env) {
  std::erase_if(copies_, [&](const Copy& copy) {
    auto* type = static_cast<jclass>(env->NewLocalRef(copy.type));
    if (type == nullptr) {
      env->DeleteWeakGlobalRef(copy.type);
      return true;
    }
    env->SetStaticIntField(
        type, copy.gate,
        copy.kind == Kind::kLink ? static_cast<jint>(generation_) : UpstreamState());
    env->DeleteLocalRef(type);
    return false;
  });
}

}  // namespace spanprof
