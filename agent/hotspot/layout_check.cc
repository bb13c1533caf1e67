#include "agent/hotspot/layout_check.h"

#include <array>
#include <string_view>
#include <utility>

#include "agent/hotspot/jvmti_util.h"
#include "agent/signal/guarded_memory.h"
#include "agent/signal/hotspot/code_cache.h"
#include "agent/signal/hotspot/method_reader.h"
#include "agent/signal/vm_walker.h"
#include "common/status_macros.h"

namespace spanprof::agent {
namespace {

// Walks the calling thread while it is in Object.wait, whose event calls back from two or three
// Java frames.
class KnownStack {
 public:
  KnownStack(VmLayout& layout, uintptr_t java_thread)
      : layout_(layout), java_thread_(java_thread) {}

  bool IsWalkedWrongly(jvmtiEnv* jvmti, JNIEnv* env) {
    const LocalFrame frame(env);
    jvmtiCapabilities capabilities{};
    capabilities.can_generate_monitor_events = 1;
    jvmti->AddCapabilities(&capabilities);
    jvmtiEventCallbacks callbacks{};
    callbacks.MonitorWait = [](jvmtiEnv* jvmti, JNIEnv*, jthread thread, jobject, jlong) {
      WithOwner<KnownStack>(jvmti, [&](KnownStack& self) { self.Compare(jvmti, thread); });
    };
    Subscribe(jvmti, this, callbacks, {});
    jthread self = nullptr;
    jobject monitor = OrNull(env, env->NewByteArray(0));
    if (monitor == nullptr || jvmti->GetCurrentThread(&self) != JVMTI_ERROR_NONE) return false;
    jmethodID wait = OrNull(env, env->GetMethodID(env->GetObjectClass(monitor), "wait", "(JI)V"));
    if (wait == nullptr || env->MonitorEnter(monitor) != JNI_OK) return false;
    jvmti->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_MONITOR_WAIT, self);
    env->CallVoidMethod(monitor, wait, jlong{0}, jint{1});
    ClearException(env);
    jvmti->SetEventNotificationMode(JVMTI_DISABLE, JVMTI_EVENT_MONITOR_WAIT, self);
    env->MonitorExit(monitor);
    return differs_;
  }

 private:
  static constexpr jint kComparedFrames = 2;

  void Compare(jvmtiEnv* jvmti, jthread thread) {
    std::array<jvmtiFrameInfo, kComparedFrames> expected{};
    jint count = 0;
    jvmti->GetStackTrace(thread, 0, kComparedFrames, expected.data(), &count);
    if (count != kComparedFrames) return;
    const NativeUnwinder native;
    MethodTable names(1 << 20);
    std::array<Frame, 64> frames{};
    const Walk walk =
        VmWalker(layout_, native, names, false).WalkBlocked({java_thread_, false}, frames);
    differs_ = walk.end > StackEnd::kDepthLimit || std::cmp_less(walk.depth, count);
    for (jint depth = 0; depth < count && !differs_; ++depth) {
      differs_ = frames[depth].kind < FrameKind::kInterpreted ||
                 frames[depth].bci != expected[depth].location ||
                 !IsNamedAs(jvmti, expected[depth].method, *names.Get(frames[depth].id));
    }
    const ProbedMemory memory;
    const uintptr_t method = ReadWord(memory, reinterpret_cast<uintptr_t>(expected[0].method));
    layout_.method_ids_are_pointers = MethodReader(memory, layout_).Open(method).valid();
  }

  static bool IsNamedAs(jvmtiEnv* jvmti, jmethodID method, MethodRecord& record) {
    JvmtiBuffer<char> name(jvmti);
    JvmtiBuffer<char> descriptor(jvmti);
    jvmti->GetMethodName(method, name.out(), descriptor.out(), nullptr);
    const size_t size = record.class_size + record.name_size + record.descriptor_size;
    return std::string_view(record.text(), size) ==
           "java/lang/Object" + name.text() + descriptor.text();
  }

  VmLayout& layout_;
  const uintptr_t java_thread_;
  bool differs_ = false;
};

// The outermost scope of any position in a compiled method is that method. A few may fail because
// they are just being made or freed, and some small ones describe no position.
class CompiledCodeTally {
 public:
  explicit CompiledCodeTally(const VmLayout& layout) : layout_(layout) {}

  bool IsReadWrongly() {
    constexpr uintptr_t kBytesOfEachHeap = 256 << 10;
    constexpr uintptr_t kStep = 1024;
    for (const VmLayout::CodeHeap& heap : layout_.code_heaps) {
      uintptr_t last = 0;
      const int most = seen_ + kOfEachHeap;
      for (uintptr_t offset = 0; offset < kBytesOfEachHeap && seen_ < most; offset += kStep) {
        const uintptr_t pc = heap.range.begin + offset;
        const CodeBlob blob = heap.range.Contains(pc) ? code_.Find(pc) : CodeBlob();
        if (blob.kind == CodeKind::kCompiled && std::exchange(last, blob.address) != blob.address)
          Judge(blob);
      }
    }
    // Only one heap can begin with nothing but such small ones.
    return (wrong_ >= kLeastWrong && wrong_ > right_) || (seen_ >= 2 * kOfEachHeap && right_ == 0);
  }

 private:
  static constexpr int kOfEachHeap = 32;
  static constexpr int kLeastWrong = 4;

  void Judge(CodeBlob blob) {
    ++seen_;
    const uintptr_t entry = code_.Entry(blob);
    Scope scope{.caller = code_.SiteAt(blob, entry).scope, .method = 0, .bci = 0};
    const bool describes_any = scope.caller != 0;
    for (uint32_t offset = UINT32_MAX; scope.caller != 0 && scope.caller < offset;) {
      offset = scope.caller;
      scope = code_.ScopeAt(blob, offset);
    }
    if (code_.Find(entry).address != blob.address ||
        !MethodReader(memory_, layout_).Open(code_.Method(blob)).valid() ||
        (describes_any && scope.method != code_.Method(blob))) {
      ++wrong_;
    } else if (describes_any) {
      ++right_;
    }
  }

  const VmLayout& layout_;
  const ProbedMemory memory_{};
  const CodeCache<ProbedMemory> code_{memory_, layout_};
  int seen_ = 0;
  int right_ = 0;
  int wrong_ = 0;
};

}  // namespace

absl::StatusOr<VmLayout> CheckLayout(VmLayout layout, JavaVM* vm, JNIEnv* env,
                                     uintptr_t java_thread) {
  ASSIGN_OR_RETURN(jvmtiEnv * jvmti, NewJvmti(vm));
  const bool is_wrong = KnownStack(layout, java_thread).IsWalkedWrongly(jvmti, env);
  jvmti->DisposeEnvironment();
  if (is_wrong) return absl::UnimplementedError("this JVM's frames are not laid out as expected");
  if (CompiledCodeTally(layout).IsReadWrongly())
    return absl::UnimplementedError("this JVM's compiled code is not laid out as expected");
  return layout;
}

}  // namespace spanprof::agent
