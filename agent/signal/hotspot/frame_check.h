// Tells real frames from stale words on the stack. Signal-safe.
#pragma once

#include <cstdint>

#include "agent/arch/instructions.h"
#include "agent/arch/java_frames.h"
#include "agent/signal/hotspot/code_cache.h"
#include "agent/signal/hotspot/method_reader.h"
#include "agent/signal/native/native_unwinder.h"

namespace spanprof::agent {

// The ways in which one walk looks at the process.
template <MemoryReader Memory>
struct VmView {
  using Reader = Memory;

  [[nodiscard]] uintptr_t Word(uintptr_t address) const { return ReadWord(memory, address); }

  const Memory& memory;
  const VmLayout& layout;
  const NativeUnwinder& native;
  AddressRange stack;
  CodeCache<Memory> code{memory, layout};
  MethodReader<Memory> methods{memory, layout};
  arch::Instructions<Memory> instructions{memory};
};

template <MemoryReader Memory>
class FrameCheck {
 public:
  explicit FrameCheck(const VmView<Memory>& vm) : vm_(vm) {}

  // Whether `frame` can have called a Java method.
  [[nodiscard]] bool CalledJava(const FramePosition& frame) const {
    if (!vm_.stack.Contains(frame.sp)) return false;
    if (frame.pc == vm_.layout.call_stub_return) return IsEntryFrame(frame);
    const CodeBlob blob = vm_.code.Find(frame.pc);
    if (blob.kind == CodeKind::kInterpreter) return IsInterpretedFrame(frame);
    if (blob.kind != CodeKind::kCompiled) return IsJavaReturnPc(frame.pc);
    return vm_.code.SiteAt(blob, vm_.code.OriginalPc(blob, frame)).exact &&
           IsJavaReturnPc(
               arch::PlainPc(vm_.Word(frame.sp + vm_.code.FrameBytes(blob) - arch::kWord)));
  }

  // Whether it can have called anything. Such calls have no site, and may come with saved
  // registers.
  [[nodiscard]] bool CalledAnything(const FramePosition& frame) const {
    if (CalledJava(frame)) return true;
    const bool is_code = vm_.layout.code_cache.Contains(frame.pc) || vm_.native.Knows(frame.pc);
    return is_code && vm_.stack.Contains(frame.sp) && vm_.instructions.FollowsCall(frame.pc);
  }

  [[nodiscard]] bool IsJavaReturnPc(uintptr_t pc) const {
    const CodeBlob blob = vm_.code.Find(pc);
    switch (blob.kind) {
      case CodeKind::kInterpreter:
      case CodeKind::kContinuation:
        return true;
      case CodeKind::kCompiled:
        return vm_.code.SiteAt(blob, pc).exact || vm_.code.IsDeoptHandler(blob, pc);
      case CodeKind::kNativeWrapper:
        return vm_.methods.EntersContinuation(vm_.methods.Open(vm_.code.Method(blob)));
      case CodeKind::kStub:
        return StartsWith(vm_.Word(vm_.code.Name(blob)) | 0x20, "upcall");
      default:
        return pc == vm_.layout.call_stub_return;
    }
  }

  [[nodiscard]] bool IsInterpretedFrame(const FramePosition& frame) const {
    if (!HasFramePointer(frame)) return false;
    const VmMethod method = vm_.methods.Open(vm_.Word(frame.fp + arch::kMethodOffset));
    const uintptr_t bytecode = vm_.Word(frame.fp + vm_.layout.bytecode_pointer);
    return method.valid() &&
           (vm_.methods.BciOf(method, bytecode) >= 0 || vm_.methods.IsNative(method));
  }

  // The frame of the stub through which the JVM calls Java.
  [[nodiscard]] bool IsEntryFrame(const FramePosition& frame) const {
    if (!HasFramePointer(frame)) return false;
    const uintptr_t wrapper = vm_.Word(frame.fp + arch::kCallWrapperOffset);
    return wrapper > frame.fp && wrapper - frame.fp < kMaxFrameBytes && vm_.stack.Contains(wrapper);
  }

  [[nodiscard]] bool HasFramePointer(const FramePosition& frame) const {
    return frame.fp % arch::kWord == 0 && frame.fp - frame.sp < kMaxFrameBytes &&
           vm_.stack.Contains(frame.fp);
  }

 private:
  // An interpreted frame can have 65,535 words of operands.
  static constexpr uintptr_t kMaxFrameBytes = 1 << 20;

  const VmView<Memory>& vm_;
};

}  // namespace spanprof::agent
