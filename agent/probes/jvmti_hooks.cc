#include "agent/probes/jvmti_hooks.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>

#include "agent/hotspot/extension_events.h"
#include "agent/hotspot/jvmti_util.h"
#include "agent/hotspot/references.h"
#include "agent/hotspot/vm_flags.h"
#include "agent/probes/condition_hook.h"
#include "agent/probes/park_hook.h"
#include "agent/waits/wait_events.h"
#include "common/status_macros.h"

namespace spanprof::agent {
namespace {

// The hooks are given no context, or are too frequent to look it up.
std::atomic<WaitEvents*> listener;
std::atomic<const JvmtiHooks*> connected_hooks;

// The headers of JDKs before 21 lack this event and can_support_virtual_threads.
constexpr int kVirtualThreadEnd = 88;
constexpr size_t kVirtualThreadsCapability = 44;

void TimedPark(JNIEnv* env, jobject unsafe, jboolean absolute, jlong time) {
  WaitEvents& events = *listener;
  const WaitEvents::Park park = events.OnParkStart();
  CallOriginalPark(env, unsafe, absolute, time);
  SwallowExceptions([&] { events.OnParkEnd(env, park, {absolute == JNI_TRUE, time}); });
}

void TracedUnpark(JNIEnv* env, jobject unsafe, jobject thread) {
  const JvmtiHooks& hooks = *connected_hooks;
  WakeupEvents& wakeups = listener.load()->wakeups();
  const std::optional<WakeupEvents::Ending> ending =
      thread == nullptr ? std::nullopt : wakeups.BeforeUnpark(hooks.IdOf(env, thread));
  if (!ending) return CallOriginalUnpark(env, unsafe, thread);
  // The thread forgets it as it wakes.
  jobject blocker = hooks.BlockerOf(env, thread);
  CallOriginalUnpark(env, unsafe, thread);
  SwallowExceptions([&] { wakeups.AfterUnpark(env, *ending, blocker); });
}

}  // namespace

absl::Status JvmtiHooks::Connect(JNIEnv* env, WaitEvents& events, bool locks) {
  listener = &events;
  connected_hooks = this;
  if (jvmti_ == nullptr) RETURN_IF_ERROR(Listen());
  if (locks && locks_ == nullptr) locks_ = new JavaLocks(jvmti_, env);
  return absl::OkStatus();
}

// The end of each pair comes on first, so that nothing is seen to begin and never to end.
bool JvmtiHooks::Set(Hook hook, bool on, JNIEnv* env) {
  const jvmtiEventMode mode = on ? JVMTI_ENABLE : JVMTI_DISABLE;
  const auto set_pair = [&](jvmtiEvent start, jvmtiEvent end) {
    SetEvents(mode, {on ? end : start, on ? start : end});
    return true;
  };
  switch (hook) {
    case Hook::kPauses:
      return set_pair(JVMTI_EVENT_GARBAGE_COLLECTION_START, JVMTI_EVENT_GARBAGE_COLLECTION_FINISH);
    case Hook::kMonitors:
      return set_pair(JVMTI_EVENT_MONITOR_CONTENDED_ENTER, JVMTI_EVENT_MONITOR_CONTENDED_ENTERED);
    case Hook::kMounts:
      return jvm_.jdk_version < 21 || SetMountEvents(mode);
    case Hook::kPark:
      if (HookConditions(jvm_, on ? &listener.load()->wakeups() : nullptr) || !on)
        set_pair(JVMTI_EVENT_MONITOR_WAIT, JVMTI_EVENT_MONITOR_WAITED);
      return HookPark(jvm_, env, on ? ParkHooks{TimedPark, TracedUnpark} : ParkHooks{});
  }
  return false;
}

absl::Status JvmtiHooks::Listen() {
  ASSIGN_OR_RETURN(jvmti_, NewJvmti(jvm_.vm));
  biases_locks_ = IsFlagOn(jvm_.structs, "UseBiasedLocking");
  jvmtiCapabilities capabilities{};
  capabilities.can_generate_garbage_collection_events = 1;
  capabilities.can_generate_monitor_events = 1;
  jvmti_->AddCapabilities(&capabilities);

  jvmtiEventCallbacks callbacks{};
  callbacks.GarbageCollectionStart = [](jvmtiEnv*) { listener.load()->OnPauseStart(); };
  callbacks.GarbageCollectionFinish = [](jvmtiEnv*) { listener.load()->OnPauseEnd(); };
  callbacks.MonitorContendedEnter = [](jvmtiEnv*, JNIEnv* env, jthread thread, jobject) {
    listener.load()->OnContention(env, thread);
  };
  callbacks.MonitorContendedEntered = [](jvmtiEnv*, JNIEnv* env, jthread thread, jobject monitor) {
    SwallowExceptions([&] { listener.load()->OnMonitorEntered(env, thread, monitor); });
  };
  callbacks.MonitorWait = [](jvmtiEnv*, JNIEnv* env, jthread thread, jobject monitor, jlong) {
    if (thread == nullptr) return;
    const JvmtiHooks& hooks = *connected_hooks;
    const bool joins = hooks.java_locks()->IsJoining(env, thread, monitor);
    listener.load()->wakeups().OnMonitorWait(hooks.IdOf(env, thread), monitor,
                                             joins ? hooks.IdOf(env, monitor) : 0);
  };
  callbacks.MonitorWaited = [](jvmtiEnv*, JNIEnv*, jthread, jobject, jboolean timed_out) {
    listener.load()->wakeups().OnMonitorWaited(timed_out == JNI_TRUE);
  };
  void (*const on_virtual_end)(jvmtiEnv*, JNIEnv*, jthread) = [](jvmtiEnv*, JNIEnv* env,
                                                                 jthread thread) {
    listener.load()->OnVirtualThreadEnd(env, thread);
  };
  // The callbacks are an array, in the order of their events' numbers.
  std::array<void*, kVirtualThreadEnd - JVMTI_MIN_EVENT_TYPE_VAL + 1> all{};
  std::memcpy(all.data(), &callbacks, std::min(sizeof(all), sizeof(callbacks)));
  all.back() = reinterpret_cast<void*>(on_virtual_end);
  Subscribe(jvmti_, this, all, {});
  return absl::OkStatus();
}

void JvmtiHooks::SetEvents(jvmtiEventMode mode, std::initializer_list<jvmtiEvent> events) {
  for (const jvmtiEvent event : events) jvmti_->SetEventNotificationMode(mode, event, nullptr);
}

bool JvmtiHooks::SetMountEvents(jvmtiEventMode mode) {
  jvmtiCapabilities capabilities{};
  reinterpret_cast<uint8_t*>(&capabilities)[kVirtualThreadsCapability / 8] =
      1 << (kVirtualThreadsCapability % 8);
  jvmti_->AddCapabilities(&capabilities);
  SetEvents(mode, {static_cast<jvmtiEvent>(kVirtualThreadEnd)});
  using Callback = void (*)(jvmtiEnv*, JNIEnv*, jthread);
  const Callback on_mount = [](jvmtiEnv*, JNIEnv* env, jthread thread) {
    SwallowExceptions([&] { listener.load()->OnMount(env, thread); });
  };
  const Callback on_unmount = [](jvmtiEnv*, JNIEnv* env, jthread thread) {
    SwallowExceptions([&] { listener.load()->OnUnmount(env, thread); });
  };
  return SetExtensionEvent(jvmti_, "com.sun.hotspot.events.VirtualThreadMount", mode,
                           reinterpret_cast<void*>(on_mount)) &&
         SetExtensionEvent(jvmti_, "com.sun.hotspot.events.VirtualThreadUnmount", mode,
                           reinterpret_cast<void*>(on_unmount));
}

jthread JvmtiHooks::CurrentThread(JNIEnv* env) const {
  jthread thread = nullptr;
  if (env->ExceptionCheck() == JNI_TRUE) return nullptr;
  return jvmti_->GetCurrentThread(&thread) == JVMTI_ERROR_NONE ? thread : nullptr;
}

// Hashing an object whose lock is biased towards another thread would stop that thread, or all.
uint32_t JvmtiHooks::IdentityOf(jobject object) const {
  constexpr uintptr_t kLockBits = 0b111;
  constexpr uintptr_t kBiased = 0b101;
  constexpr uintptr_t kThreadBits = ~uintptr_t{0x3FF};
  if (object == nullptr) return 0;
  if (biases_locks_) {
    const auto header = ProbedMemory().Read<uintptr_t>(AddressOf(object));
    const uintptr_t thread = (header & kLockBits) == kBiased ? header & kThreadBits : 0;
    if (thread != 0 && thread != reinterpret_cast<uintptr_t>(pthread_getspecific(jvm_.threads.key)))
      return 0;
  }
  jint hash = 0;
  jvmti_->GetObjectHashCode(object, &hash);
  return static_cast<uint32_t>(hash);
}

// This needs no safepoint for the calling thread. Null would mean that thread too, but
// JDK 21 then holds up every mount and unmount, and can deadlock.
Walk JvmtiHooks::WalkSelf(jthread self, std::span<Frame> frames) const {
  jint count = 0;
  jvm_.jvmti->GetStackTrace(self, 0, static_cast<jint>(frames.size()),
                            reinterpret_cast<jvmtiFrameInfo*>(frames.data()), &count);
  if (count == 0) {
    frames[0] = MarkerFrame(Marker::kNoJavaFrame);
    return {.depth = 1};
  }
  return AdoptJvmFrames<jvmtiFrameInfo>(frames, count);
}

}  // namespace spanprof::agent
