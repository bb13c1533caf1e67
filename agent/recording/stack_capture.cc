#include "agent/recording/stack_capture.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "absl/strings/str_cat.h"
#include "agent/hotspot/continuations.h"
#include "agent/hotspot/java_methods.h"
#include "agent/hotspot/vm_flags.h"
#include "agent/sampling/fault_guard.h"
#include "common/unicode.h"

namespace spanprof::agent {
namespace {

// Room for the methods of a few very deep stacks, however low the memory limit.
constexpr uint64_t kMinMethodTableBytes = 2 << 20;

MethodInfo DescribeRecord(MethodRecord* record) {
  if (record == nullptr) return MethodInfo::Unknown();
  const char* text = record->text();
  const auto take = [&](size_t size) {
    return ToValidUtf8({std::exchange(text, text + size), size});
  };
  std::string class_name = take(record->class_size);
  MethodInfo info = MethodInfo::Named(take(record->name_size));
  if (class_name.empty()) return info;
  info.class_name = std::move(class_name);
  info.descriptor = take(record->descriptor_size);
  // Readers fail on anything else, and only a pointer that was no method's leads here.
  if (!info.descriptor.starts_with('(')) return MethodInfo::Unknown();
  info.modifiers = record->modifiers;
  for (const MethodRecord::Line line : record->lines())
    info.lines.push_back({line.first_bci, line.line});
  return info;
}

}  // namespace

StackCapture::StackCapture(const Options& options, const JvmFacts& jvm, NativeLibraries& libraries,
                           ThreadDirectory& threads, JavaThreads& java_threads, JNIEnv* env,
                           const Log& log)
    : jvm_(jvm),
      libraries_(libraries),
      threads_(threads),
      java_threads_(java_threads),
      env_(env),
      methods_(std::max(options.memory_limit / 8, kMinMethodTableBytes)),
      survey_(jvm.jvmti, env, jvm.structs) {
  if (!jvm.mounts.ok()) log.Warning(jvm.mounts.message());
  if (options.walker != WalkerChoice::kAsgct) {
    if (jvm.frames.ok()) {
      own_.emplace(*jvm.frames, libraries_.unwinder(), methods_, options.native_frames);
      // With -Xcheck:jni, the JVM complains of any change to its handlers.
      if (!IsFlagOn(jvm.structs, "CheckJNICalls")) InstallFaultGuard();
    } else {
      log.Warning(absl::StrCat(jvm.frames.status().message(),
                               ", so stacks come from AsyncGetCallTrace: more of them fail, and "
                               "none has native frames"));
    }
  }
  if (!own_) asgct_.emplace(jvm.vm, env, jvm.structs, jvm.threads.env_offset);
  Maintain();
}

void StackCapture::Maintain() {
  survey_.UpdateIfAffordable();
  if (!own_) return;
  own_->SetFaultsGuarded(IsFaultGuardInFront());
  libraries_.Refresh();
  methods_.RenewIfFull();
  // No sooner, as it would initialize the classes of virtual threads, and fix their settings.
  if (own_->has_met_frozen_frames() && !std::exchange(has_sought_continuations_, true))
    FindContinuations(*own_);
}

void StackCapture::FindContinuations(VmWalker& walker) {
  const auto continuations = Continuations::Find(env_, jvm_.structs, walker.layout());
  if (const auto layout = continuations ? continuations->RawLayout(jvm_.structs) : std::nullopt)
    walker.SetContinuationLayout(*layout);
}

MethodInfo StackCapture::DescribeMethod(const Frame& frame) {
  MethodInfo info = NameFrame(frame);
  if (frame.kind != FrameKind::kNative) survey_.Notice(info.class_name);
  return info;
}

MethodInfo StackCapture::NameFrame(const Frame& frame) {
  switch (frame.kind) {
    case FrameKind::kMarker:
      return MethodInfo::Named(std::string(kMarkerNames[frame.id]));
    case FrameKind::kEnd:
      return MethodInfo::Named(absl::StrCat("[", kStackEndNames[frame.id], "]"));
    case FrameKind::kNative:
      return libraries_.Describe(frame.id);
    case FrameKind::kMethodId:
      return DescribeJavaMethod(jvm_.jvmti, env_, reinterpret_cast<jmethodID>(frame.id));
    default:
      return DescribeRecord(methods_.Get(frame.id));
  }
}

ThreadInfo StackCapture::DescribeThread(ThreadKey key) {
  return threads_.Describe(key,
                           [this](int64_t java_id) { return java_threads_.NameOf(env_, java_id); });
}

}  // namespace spanprof::agent
