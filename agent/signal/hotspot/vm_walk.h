// One walk over a thread's stack, through Java, stub and native frames. Signal-safe.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>

#include "agent/arch/caller_finder.h"
#include "agent/arch/java_frames.h"
#include "agent/signal/frame.h"
#include "agent/signal/hotspot/frame_check.h"
#include "agent/signal/hotspot/method_table.h"
#include "agent/signal/hotspot/stack_builder.h"
#include "agent/signal/stack_walker.h"

namespace spanprof::agent {

struct WalkSettings {
  const VmLayout& layout;
  const NativeUnwinder& native;
  MethodTable& methods;
  bool native_frames;
};

template <MemoryReader Memory>
class VmWalk {
 public:
  // With all registers 0, the walk starts at the frame from which the thread last left Java.
  VmWalk(const Memory& memory, const WalkSettings& settings, WalkedThread thread,
         const arch::Registers& registers, std::span<Frame> frames)
      : vm_{.memory = memory,
            .layout = settings.layout,
            .native = settings.native,
            .stack = {registers.sp, UINTPTR_MAX}},
        registers_(registers),
        stack_(memory, settings.layout, settings.methods, frames),
        whole_frames_(settings.methods.whole_frames()),
        frame_(registers.Top()),
        inner_native_frames_(settings.native_frames),
        native_frames_(settings.native_frames && registers.pc != 0),
        is_virtual_(thread.is_virtual) {
    if (thread.java_thread == 0) return;
    const VmLayout::Thread& fields = vm_.layout.thread;
    const uintptr_t base = vm_.Word(thread.java_thread + fields.stack_base);
    // Native code may run on a stack of its own.
    if (base > registers.sp) vm_.stack.end = base;
    deoptimizing_ = vm_.Word(thread.java_thread + fields.deoptimized_frames) != 0;
    ReadAnchor(thread.java_thread + fields.anchor);
  }

  // The steps that make up most of a stack are inlined here, and the rare ones kept apart.
  [[gnu::flatten]] Walk Run() {
    End end;
    if (frame_.pc == 0 && frame_.sp == 0 && !anchor_) end = StackEnd::kWhole;  // not in Java at all
    // Not every step gives a frame.
    for (size_t steps = stack_.capacity() + kSpareSteps; !end; --steps) {
      end = steps == 0 ? StackEnd::kDepthLimit : Step();
    }
    return stack_.Finish(*end);
  }

  // After Run(): it ended where a Java method returns to frozen frames, and not amid their thawing.
  [[nodiscard]] bool returns_to_frozen() const { return returns_to_frozen_; }

 private:
  using End = WalkEnd;
  static constexpr size_t kSpareSteps = 512;

  End Step() {
    if (!vm_.layout.code_cache.Contains(frame_.pc)) return LeaveNative();
    if (deoptimizing_) return StackEnd::kDeoptimizing;
    if (frame_.pc == vm_.layout.call_stub_return) return LeaveEntryFrame();
    const CodeBlob blob = vm_.code.Find(frame_.pc);
    switch (blob.kind) {
      case CodeKind::kNone:
        return StackEnd::kUnknownCode;
      case CodeKind::kContinuation:
        returns_to_frozen_ = called_java_;
        return StackEnd::kFrozenFrames;
      case CodeKind::kInterpreter:
        return settled_ ? LeaveInterpretedCallers() : LeaveUnsettledInterpreted();
      case CodeKind::kCompiled:
        return LeaveCompiled(blob);
      default:
        return LeaveOtherCode(blob);
    }
  }

  [[gnu::noinline]] End LeaveOtherCode(CodeBlob blob) {
    if (called_java_ && !check_.IsJavaReturnPc(frame_.pc)) return StackEnd::kBadFrame;
    return blob.kind == CodeKind::kNativeWrapper ? LeaveNativeWrapper(blob) : LeaveStub(blob);
  }

  [[gnu::noinline]] End LeaveNative() {
    if (anchor_ && (!native_frames_ || frame_.pc == 0 || frame_.sp >= anchor_->sp)) {
      return MoveToAnchor();
    }
    // A Java method returns into generated code only.
    if (called_java_ || frame_.pc == 0) return StackEnd::kBadFrame;
    const NativeStep step = vm_.native.Step(vm_.memory, frame_);
    if (step.function != 0 && native_frames_) {
      if (const End end = stack_.Add({step.function, -1, FrameKind::kNative})) return end;
    }
    if (step.result == NativeStep::Result::kUnknown) {
      if (const auto caller = callers_.OfFramelessNative(frame_)) {
        frame_ = *caller;
      } else {
        if (!anchor_) return StackEnd::kUnknownCode;
        if (const End end = stack_.Add(MarkerFrame(Marker::kUnknownNativeFrames))) return end;
        return MoveToAnchor();
      }
    }
    const bool at_root = step.result == NativeStep::Result::kRoot;
    if (anchor_ && (at_root || vm_.layout.code_cache.Contains(frame_.pc))) return MoveToAnchor();
    return at_root ? End(StackEnd::kWhole) : std::nullopt;
  }

  [[gnu::noinline]] End LeaveEntryFrame() {
    if (!check_.IsEntryFrame(frame_)) return StackEnd::kBadFrame;
    const uintptr_t wrapper = vm_.Word(frame_.fp + arch::kCallWrapperOffset);
    ReadAnchor(wrapper + vm_.layout.anchor.in_call_wrapper);
    if (!anchor_) return StackEnd::kWhole;
    if (anchor_->sp <= wrapper || !vm_.stack.Contains(anchor_->sp)) return StackEnd::kBadFrame;
    frame_ = callers_.Behind(frame_.fp + arch::kReturnPcOffset);
    called_java_ = false;
    native_frames_ = inner_native_frames_;
    return std::nullopt;
  }

  [[gnu::noinline]] End LeaveUnsettledInterpreted() {
    const bool interrupted = !frame_.is_return_address;
    if (InInterpreterPrologue()) {
      // The register is another's in some intrinsics.
      const VmMethod method = interrupted ? vm_.methods.Open(registers_.method) : VmMethod{};
      if (const End end = method.valid() ? stack_.AddInterpreted(method, -1) : std::nullopt)
        return end;
      return MoveToJavaCaller(callers_.OfInterpreterPrologue(frame_));
    }
    if (const auto caller = callers_.OfLeavingInterpreter(frame_)) return MoveToJavaCaller(caller);
    return LeaveInterpreted(interrupted);
  }

  [[gnu::noinline, gnu::flatten]] End LeaveInterpretedCallers() {
    do {
      if (const End end = LeaveInterpreted(false)) return end;
    } while (vm_.layout.interpreter.Contains(frame_.pc));
    return std::nullopt;
  }

  End LeaveInterpreted(bool interrupted) {
    if (!check_.HasFramePointer(frame_)) return StackEnd::kBadFrame;

    // A field is in its register until it has been pushed.
    const auto field = [&](intptr_t offset, uintptr_t in_register) {
      return interrupted && frame_.fp + offset < frame_.sp ? in_register
                                                           : vm_.Word(frame_.fp + offset);
    };
    const VmMethod method = stack_.OpenMethod(field(arch::kMethodOffset, registers_.method));
    if (!method.valid()) return StackEnd::kBadFrame;
    int32_t bci = interrupted ? vm_.methods.BciOf(method, registers_.bytecode_pointer) : -1;
    if (bci < 0) bci = vm_.methods.BciOf(method, field(vm_.layout.bytecode_pointer, 0));
    if (const End end = stack_.AddInterpreted(method, bci)) return end;
    FramePosition caller = callers_.Behind(frame_.fp + arch::kReturnPcOffset);
    if (!arch::kInterpretedFramesOverlap || !vm_.layout.interpreter.Contains(caller.pc))
      caller.sp = field(arch::kSenderSpOffset, registers_.entry_sender_sp);
    return MoveToJavaCaller(caller);
  }

  End LeaveCompiled(CodeBlob blob) {
    if (!settled_) return LeaveUnsettledCompiled(blob);
    if (KnownSite site; stack_.Recall(blob, frame_.pc, site)) return LeaveKnown(site);
    if (const End end = stack_.AddCall(blob, frame_, called_java_)) return end;
    return LeaveWholeFrame(vm_.code.FrameBytes(blob));
  }

  // Recursion repeats the site.
  End LeaveKnown(const KnownSite& site) {
    for (const uintptr_t call = frame_.pc; frame_.pc == call;) {
      if (const End end = stack_.AddKnown(site)) return end;
      if (const End end = LeaveWholeFrame(site.frame_bytes())) return end;
    }
    return std::nullopt;
  }

  [[gnu::noinline]] End LeaveUnsettledCompiled(CodeBlob blob) {
    const bool interrupted = frame_.pc == registers_.pc && !frame_.is_return_address;
    const CompiledFrame found =
        interrupted ? FindInterrupted(blob) : callers_.OfCompiled(blob, frame_);
    if (found.is_own_caller) return MoveToJavaCaller(found.caller);
    typename CodeCache<Memory>::Site site;
    // A site lies at the end of its instructions, and the interrupted one has yet to run.
    if (found.is_whole)
      site = vm_.code.SiteAt(blob, vm_.code.OriginalPc(blob, frame_) + (interrupted ? 1 : 0));
    if (const End end = stack_.AddCompiled(blob, site)) return end;
    return MoveToJavaCaller(found.caller);
  }

  // Following the code takes as long as a hundred known frames, so what it shows is kept.
  CompiledFrame FindInterrupted(CodeBlob blob) {
    const uint64_t key = Fingerprint(CodeMarks::BlockOf(frame_.pc), vm_.code.CompileId(blob));
    CodeMarks known;
    if (!whole_frames_.Find(key, known)) known = {};
    if (known.Has(frame_.pc))
      return {.caller = BehindWholeFrame(vm_.code.FrameBytes(blob)), .is_whole = true};
    const CompiledFrame found = callers_.OfCompiled(blob, frame_);
    known.Add(found.always_whole);
    if (known.Has(frame_.pc)) whole_frames_.Add(key, known);
    return found;
  }

  End LeaveNativeWrapper(CodeBlob blob) {
    const bool enters =
        is_virtual_ && vm_.methods.EntersContinuation(vm_.methods.Open(vm_.code.Method(blob)));
    // This frame is never frozen, and all of a thread's stacks should have one root.
    if (enters && called_java_) return StackEnd::kWhole;
    if (const End end = stack_.AddNativeWrapper(blob)) return end;
    // Further out is the carrier, which is another thread.
    if (enters) return StackEnd::kWhole;
    if (settled_) return LeaveWholeFrame(vm_.code.FrameBytes(blob));
    return MoveToJavaCaller(callers_.OfCompiled(blob, frame_).caller);
  }

  End LeaveWholeFrame(uintptr_t bytes) { return MoveToJavaCaller(BehindWholeFrame(bytes)); }

  [[nodiscard]] FramePosition BehindWholeFrame(uintptr_t bytes) const {
    return callers_.Behind(frame_.sp + bytes - arch::kWord);
  }

  End LeaveStub(CodeBlob blob) {
    if (const End end = native_frames_ ? stack_.AddStub(blob) : std::nullopt) return end;
    if (anchor_ && frame_.sp < anchor_->sp) return MoveToAnchor();
    const uintptr_t size = vm_.code.FrameBytes(blob);
    const auto caller = settled_ && !called_java_ && size != 0
                            ? callers_.Behind(frame_.sp + size - arch::kWord)
                            : callers_.OfStub(blob, frame_);
    if (!caller) return StackEnd::kBadFrame;
    frame_ = *caller;
    frame_.is_return_address = blob.kind != CodeKind::kSafepoint;
    anchor_.reset();
    settled_ = called_java_ = false;
    return std::nullopt;
  }

  End MoveToJavaCaller(const std::optional<FramePosition>& caller) {
    // Only a frame that is being built or removed can take no room.
    const uintptr_t lowest_sp = frame_.sp + (settled_ ? arch::kWord : 0);
    if (!caller || caller->sp < lowest_sp || !vm_.stack.Contains(caller->sp))
      return StackEnd::kBadFrame;
    frame_ = *caller;
    anchor_.reset();
    settled_ = called_java_ = true;
    return std::nullopt;
  }

  End MoveToAnchor() {
    frame_ = *anchor_;
    anchor_.reset();
    vm_.stack.begin = std::min(vm_.stack.begin, frame_.sp);
    settled_ = true;
    called_java_ = false;
    const bool valid = vm_.layout.code_cache.Contains(frame_.pc) && vm_.stack.Contains(frame_.sp);
    return valid ? std::nullopt : End(StackEnd::kBadFrame);
  }

  void ReadAnchor(uintptr_t anchor) {
    const VmLayout::Anchor& fields = vm_.layout.anchor;
    anchor_.reset();
    const uintptr_t sp = vm_.Word(anchor + fields.sp);
    if (sp == 0) return;
    const uintptr_t pc = vm_.Word(anchor + fields.pc);
    anchor_ = {.pc = arch::PlainPc(pc != 0 ? pc : vm_.Word(sp - arch::kWord)),
               .sp = sp,
               .fp = vm_.Word(anchor + fields.fp),
               .is_return_address = true};
  }

  [[nodiscard]] bool InInterpreterPrologue() const {
    return std::ranges::any_of(vm_.layout.interpreter_prologues, [&](const AddressRange& range) {
      return range.Contains(frame_.pc);
    });
  }

  VmView<Memory> vm_;
  const arch::Registers& registers_;
  FrameCheck<Memory> check_{vm_};
  arch::CallerFinder<VmView<Memory>, FrameCheck<Memory>> callers_{vm_, registers_};
  StackBuilder<Memory> stack_;
  SharedCache<CodeMarks>& whole_frames_;

  FramePosition frame_;
  // Where Java frames go on, beyond the native ones at hand.
  std::optional<FramePosition> anchor_;
  // The frame is in the state in which the JVM itself would walk it.
  bool settled_ = false;
  bool called_java_ = false;
  // Those between Java frames need no registers, so a method has the same callers in every walk.
  const bool inner_native_frames_;
  bool native_frames_;
  const bool is_virtual_;
  bool deoptimizing_ = false;
  bool returns_to_frozen_ = false;
};

}  // namespace spanprof::agent
