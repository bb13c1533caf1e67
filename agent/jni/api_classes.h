#pragma once

#include <jvmti.h>

#include <atomic>
#include <mutex>
#include <span>
#include <string_view>
#include <vector>

#include "agent/channels/channels.h"
#include "agent/jni/profiler_natives.h"

namespace spanprof::agent {

// The low bits of AgentLink.generation.
enum class Gate : uint8_t {
  kClosed = 0,
  kRecording = 1,
  kWatching = 3,  // and the agent is told of each span's start and end
};

// Every copy of the API in the JVM, ours or async-profiler's, in whichever loader and package:
// binds their natives and keeps their gates current. It does not keep a copy from being unloaded.
class ApiClasses {
 public:
  ApiClasses(jvmtiEnv* jvmti, jfieldID thread_id, Channels& channels, CommandTarget& commands);

  // Binds the natives, so that the class connects itself as it is initialized.
  void OnClassPrepare(JNIEnv* env, jclass type) { BindNativesOf(env, type); }
  // For copies that were in use before the agent came.
  void ConnectExisting(JNIEnv* env);
  void Connect(JNIEnv* env, jclass link);
  void ConnectUpstream(JNIEnv* env, jclass recording);

  void SetGate(JNIEnv* env, Gate gate);
  [[nodiscard]] bool IsRecording() const { return generation_ % 2 == 1; }
  // The gate as a value of Recording.state().
  [[nodiscard]] jint UpstreamState() const { return IsRecording() ? 2 : 1; }
  [[nodiscard]] jfieldID thread_id() const { return thread_id_; }

 private:
  enum class Kind : uint8_t { kOther, kLink, kUpstream };

  struct Copy {
    jweak type;
    jfieldID gate;
    Kind kind;
  };

  Kind BindNativesOf(JNIEnv* env, jclass type);
  bool BindLink(JNIEnv* env, jclass type, std::string_view name);
  bool BindUpstream(JNIEnv* env, jclass type, std::string_view name);
  void WarnOfUnbound(std::string_view signature, std::string_view reason);
  void Add(JNIEnv* env, jclass type, jfieldID gate, Kind kind);
  void Publish(JNIEnv* env);

  jvmtiEnv* jvmti_;
  jfieldID thread_id_;
  const SampleHistory& history_;
  const PolledThreads& polled_threads_;
  CommandTarget& commands_;
  std::span<const JNINativeMethod> natives_;
  std::span<const JNINativeMethod> upstream_natives_;

  // Held across JNI calls, but only ones that run no Java code, and only by Java threads.
  std::mutex mutex_;
  std::vector<Copy> copies_;
  std::atomic<uint32_t> generation_{4};  // 0 means no agent, and odd means recording
};

}  // namespace spanprof::agent
