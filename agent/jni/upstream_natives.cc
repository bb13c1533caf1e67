#include "agent/jni/upstream_natives.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <string_view>

#include "absl/hash/hash.h"
#include "agent/base/exceptions.h"
#include "agent/jfr/byte_buffer.h"
#include "agent/jni/api_classes.h"
#include "agent/jni/binding.h"

namespace spanprof::agent::upstream {
namespace {

// Set before any native can be called.
jvmtiEnv* jvmti;
Channels* channels;
ApiClasses* api_classes;
jfieldID thread_id;

// Method ids, each with the answer in its lowest bit.
std::array<std::atomic<uintptr_t>, 64> known_methods;

bool IsIfProfiled(jmethodID method) {
  const auto id = reinterpret_cast<uintptr_t>(method);
  std::atomic<uintptr_t>& known = known_methods[absl::HashOf(id) % known_methods.size()];
  uintptr_t entry = known;
  if (entry >> 1 != id) {
    JvmtiBuffer<char> name(jvmti);
    jvmti->GetMethodName(method, name.out(), nullptr, nullptr);
    known = entry =
        (id << 1) | (name.get() != nullptr && std::string_view(name.get()).ends_with("IfProfiled"));
  }
  return (entry & 1) != 0;
}

// One native serves all four span calls, yet reports must know which tags were kept selectively.
// With null for the thread, JDK 21 would hold up all virtual threads.
bool CalledByIfProfiled(jthread self) {
  jmethodID caller = nullptr;
  jlocation location = 0;
  return jvmti->GetFrameLocation(self, 1, &caller, &location) == JVMTI_ERROR_NONE &&
         IsIfProfiled(caller);
}

jint Register(JNIEnv* env, jclass recording) {
  SwallowExceptions([&] { api_classes->ConnectUpstream(env, recording); });
  return api_classes->UpstreamState();
}

// Its first word is the time of the thread's newest sample.
jobject ThreadBuffer(JNIEnv* env, jclass /*recording*/) {
  ThreadRecord* record = channels->threads.Current();
  const int64_t java_id = record == nullptr ? 0 : record->java_id.load();
  if (record != nullptr) record->watch.always = record->watch.uses_upstream = true;
  const auto times = channels->history.newest_times();
  return env->NewDirectByteBuffer(&times[static_cast<uint64_t>(java_id) % times.size()],
                                  sizeof(times[0]));
}

void EmitSpan(JNIEnv* env, jclass /*recording*/, jlong start, jlong end, jstring tag) {
  jthread self = nullptr;
  if (start == 0 || !api_classes->IsRecording() ||
      jvmti->GetCurrentThread(&self) != JVMTI_ERROR_NONE || self == nullptr)
    return;
  ThreadRecord* record = channels->threads.Current();
  const SpanCall call{start, end, env->GetLongField(self, thread_id), CalledByIfProfiled(self)};
  if (record != nullptr) channels->open_spans.WatchAlways(*record, call.thread_id);
  if (tag == nullptr) return channels->span_recorder.Record(record, call, 0);
  channels->span_recorder.RecordText(record, call, env->GetStringLength(tag), CopierOf(env, tag));
}

jlong Now(JNIEnv* /*env*/, jclass /*clock*/) { return static_cast<jlong>(channels->clock.Now()); }

constexpr const char* kClockClass = "one/profiler/agent/Clock";

// public final class Clock { public static native long now(); }
ByteBuffer ClockClassFile() {
  constexpr uint8_t kText = 1;
  constexpr uint8_t kClass = 7;
  ByteBuffer file;
  const auto shorts = [&](std::initializer_list<uint16_t> values) {
    for (const uint16_t value : values) file.BigEndian(value, 2);
  };
  shorts({0xcafe, 0xbabe, 0, 52, 7});
  for (const std::string_view text : {kClockClass, "java/lang/Object", "now", "()J"}) {
    file.Byte(kText).BigEndian(text.size(), 2).Bytes(text);
  }
  file.Byte(kClass).BigEndian(1, 2).Byte(kClass).BigEndian(2, 2);
  shorts({0x31, 5, 6, 0, 0});      // flags, this class, its superclass; no interfaces or fields
  shorts({1, 0x109, 3, 4, 0, 0});  // one method: flags, name, type; no attributes
  return file;
}

// A MethodHandle for Now(), as a global reference.
jobject NewClockHandle(JNIEnv* env) {
  const ByteBuffer file = ClockClassFile();
  jclass clock =
      env->DefineClass(kClockClass, nullptr, reinterpret_cast<const jbyte*>(file.view().data()),
                       static_cast<jsize>(file.size()));
  if (ClearException(env) || !Bind(env, clock, std::array{NativeMethodOf("now", "()J", Now)}))
    return nullptr;
  jobject method =
      env->ToReflectedMethod(clock, env->GetStaticMethodID(clock, "now", "()J"), JNI_TRUE);
  if (ClearException(env)) return nullptr;
  jclass handles = env->FindClass("java/lang/invoke/MethodHandles");
  jobject lookup = env->CallStaticObjectMethod(
      handles,
      env->GetStaticMethodID(handles, "publicLookup", "()Ljava/lang/invoke/MethodHandles$Lookup;"));
  if (ClearException(env)) return nullptr;
  jobject handle = env->CallObjectMethod(
      lookup,
      env->GetMethodID(env->GetObjectClass(lookup), "unreflect",
                       "(Ljava/lang/reflect/Method;)Ljava/lang/invoke/MethodHandle;"),
      method);
  return ClearException(env) ? nullptr : env->NewGlobalRef(handle);
}

}  // namespace
}  // namespace spanprof::agent::upstream

namespace spanprof::agent {

std::span<const JNINativeMethod> BindUpstreamNatives(jvmtiEnv* jvmti, Channels& channels,
                                                     ApiClasses& classes) {
  upstream::jvmti = jvmti;
  upstream::channels = &channels;
  upstream::api_classes = &classes;
  upstream::thread_id = classes.thread_id();
  static const std::array kMethods = {
      NativeMethodOf("getThreadLocalBuffer", "()Ljava/nio/ByteBuffer;", upstream::ThreadBuffer),
      NativeMethodOf("emitSpan", "(JJLjava/lang/String;)V", upstream::EmitSpan),
      NativeMethodOf("registerNatives", "()I", upstream::Register),
  };
  return kMethods;
}

bool ShareClockWithUpstream(JNIEnv* env, jclass recording) {
  jfieldID site_field =
      env->GetStaticFieldID(recording, "TIMESTAMP_CS", "Ljava/lang/invoke/MutableCallSite;");
  if (ClearException(env)) return false;
  jfieldID frequency = env->GetStaticFieldID(recording, "clockFrequency", "J");
  if (ClearException(env)) return false;
  static jobject const kClock = upstream::NewClockHandle(env);
  jobject site = env->GetStaticObjectField(recording, site_field);
  if (site == nullptr || kClock == nullptr) return false;
  env->CallVoidMethod(site,
                      env->GetMethodID(env->GetObjectClass(site), "setTarget",
                                       "(Ljava/lang/invoke/MethodHandle;)V"),
                      kClock);
  if (ClearException(env)) return false;
  env->SetStaticLongField(recording, frequency,
                          static_cast<jlong>(upstream::channels->clock.frequency()));
  return true;
}

}  // namespace spanprof::agent
