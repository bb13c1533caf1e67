// Finds the caller of x86-64 code whose frame is half built, half removed or of unknown size.
// Signal-safe.
//
// Where the instructions do not settle it, each place where the return address can be is tried in
// turn, and one is taken only if a real frame lies behind it.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>

#include "agent/arch/x86_64/instructions.h"
#include "agent/arch/x86_64/java_frames.h"
#include "agent/base/code_blob.h"

namespace spanprof::agent::arch {

// `Vm` reads the process, as VmView does, and `Check` tells real frames, as FrameCheck does.
template <typename Vm, typename Check>
class CallerFinder {
 public:
  using Caller = std::optional<FramePosition>;

  CallerFinder(const Vm& vm, const Registers& registers)
      : vm_(vm), check_(vm), registers_(registers) {}

  // The frame behind a return address at `slot`, with the frame pointer saved below it.
  [[nodiscard]] FramePosition Behind(uintptr_t slot) const {
    return Returning(vm_.Word(slot), slot + kWord, vm_.Word(slot - kWord));
  }

  [[nodiscard]] FrameState StateOfCompiled(CodeBlob blob, const FramePosition& frame) const {
    if (vm_.code.FrameBytes(blob) <= kWord) return FrameState::kEmpty;
    if (frame.is_return_address) return FrameState::kComplete;
    const uintptr_t entry = vm_.code.Entry(blob);
    // The check of the receiver's class comes before the entry.
    if (frame.pc <= entry && (frame.pc == entry || !vm_.code.IsOsr(blob)))
      return FrameState::kEmpty;
    if (frame.pc - entry < kMaxPrologueBytes) {
      const FrameState state = vm_.instructions.StateInPrologue(entry, frame.pc);
      if (state != FrameState::kComplete) return state;
    }
    return vm_.instructions.StateInBody(frame.pc);
  }

  [[nodiscard]] Caller OfCompiled(CodeBlob blob, const FramePosition& frame,
                                  FrameState state) const {
    const uintptr_t slot = frame.sp + vm_.code.FrameBytes(blob) - kWord;
    switch (state) {
      case FrameState::kEmpty:
        return FirstJavaCaller({AtTop(frame)});
      case FrameState::kFpPushed:
        return FirstJavaCaller({Behind(frame.sp + kWord)});
      case FrameState::kEmptyOrPushed:
        return FirstJavaCaller({AtTop(frame), Behind(frame.sp + kWord), Behind(slot)});
      case FrameState::kFpUnsaved:
        return FirstJavaCaller({Returning(vm_.Word(slot), slot + kWord, frame.fp)});
      case FrameState::kComplete:
        break;
    }
    if (check_.CalledJava(Behind(slot))) return Behind(slot);
    // The slow paths of a collector's barriers save registers below the frame.
    for (uintptr_t above = slot + kWord; above < slot + kMaxSavedBytes; above += kWord) {
      const FramePosition caller = Behind(above);
      if (check_.CalledJava(caller) && !CallsOtherMethod(caller.pc, blob)) return caller;
    }
    return std::nullopt;
  }

  [[nodiscard]] Caller OfStub(CodeBlob blob, const FramePosition& frame) const {
    if (blob.kind == CodeKind::kDispatch) {
      return FirstJavaCaller(
          {AtTop(frame), Returning(vm_.Word(frame.sp + kWord), frame.sp + (2 * kWord), frame.fp)});
    }
    if (blob.kind == CodeKind::kAdapter) {
      if (frame.is_return_address) return OfPatchingAdapter(frame);
      // Until it is set, the register may hold the sp of a frame further out.
      const bool is_set = !vm_.instructions.SetsSenderSpLater(frame.pc);
      const Caller caller = OfAdapter(frame, is_set);
      return caller ? caller : OfPatchingAdapter(frame);
    }
    const uintptr_t size = vm_.code.FrameBytes(blob);
    if (const Caller caller = OfPartialStub(size, frame)) return caller;
    const uintptr_t by_size = size == 0 ? 0 : frame.sp + size - kWord;
    const uintptr_t by_fp = frame.fp - frame.sp < kMaxStubFrameBytes ? frame.fp + kWord : 0;
    for (const uintptr_t slot : {by_fp, frame.sp, by_size}) {
      if (slot != 0 && Calls(vm_.Word(slot), blob)) return OutOfStub(slot, frame);
    }
    // It was reached by a jump or through a register.
    const uintptr_t likeliest = blob.kind == CodeKind::kRoutines ? by_fp : by_size;
    for (const uintptr_t slot : {likeliest, frame.sp, frame.sp + kWord, by_fp}) {
      if (slot == 0) continue;
      const FramePosition caller = OutOfStub(slot, frame);
      if (slot == likeliest ? check_.CalledAnything(caller) : check_.CalledJava(caller))
        return caller;
    }
    for (uintptr_t slot = frame.sp; slot < frame.sp + kMaxSavedBytes; slot += kWord) {
      if (Calls(vm_.Word(slot), blob)) return OutOfStub(slot, frame);
    }
    for (const uintptr_t slot : {by_fp, frame.sp}) {
      if (slot != 0 && vm_.native.Knows(vm_.Word(slot)) &&
          check_.CalledAnything(OutOfStub(slot, frame))) {
        return OutOfStub(slot, frame);
      }
    }
    return OfUnwinding(frame);
  }

  // Code that passes an exception on has removed the frame. It has the return address in a
  // register, or pushed after the exception.
  [[nodiscard]] Caller OfUnwinding(const FramePosition& frame) const {
    for (uintptr_t sp = frame.sp; sp <= frame.sp + (3 * kWord); sp += kWord) {
      for (const uintptr_t pc : {vm_.Word(sp - (2 * kWord)), registers_.exception_pc}) {
        const FramePosition caller = Returning(pc, sp, frame.fp);
        if (!vm_.layout.interpreter.Contains(pc) && check_.CalledJava(caller)) return caller;
      }
    }
    return std::nullopt;
  }

  // Also for the interpreter before it has built a frame. Both move the return address, and pass on
  // the caller's sp in a register.
  [[nodiscard]] Caller OfAdapter(const FramePosition& frame, bool has_sender_sp = true) const {
    const uintptr_t sender_sp = has_sender_sp ? Nearby(registers_.entry_sender_sp, frame) : 0;
    return FirstJavaCaller({Returning(vm_.Word(frame.sp), sender_sp, frame.fp),
                            Returning(registers_.entry_return_pc, sender_sp, frame.fp),
                            Returning(vm_.Word(frame.sp + kWord), sender_sp, frame.fp),
                            AtTop(frame),
                            Returning(registers_.entry_return_pc, frame.sp, frame.fp)});
  }

  // Nothing unless the interpreter has removed its frame and is about to leave for other code.
  [[nodiscard]] Caller OfLeavingInterpreter(const FramePosition& frame) const {
    const bool native = vm_.instructions.EndsNativeCall(frame.pc);
    for (const uintptr_t pc : {vm_.Word(frame.sp), native ? registers_.native_exit_return_pc
                                                          : registers_.exit_return_pc}) {
      if (!vm_.layout.code_cache.Contains(pc) || vm_.layout.interpreter.Contains(pc)) continue;
      if (const Caller caller = FirstJavaCaller(
              {Returning(pc, Nearby(registers_.exit_sender_sp, frame), frame.fp),
               Returning(pc, Nearby(registers_.native_exit_sender_sp, frame), frame.fp),
               Returning(pc, frame.sp, frame.fp)})) {
        return caller;
      }
    }
    return std::nullopt;
  }

  // While an exception leaves an interpreted frame, the frame pointer is already the caller's. If
  // that is compiled, it may still point at an interpreted frame further out.
  [[nodiscard]] bool SkipsCompiledFrames(const FramePosition& frame) const {
    const uintptr_t end = frame.fp + vm_.layout.bytecode_pointer;
    for (uintptr_t slot = frame.sp; slot < end && slot < frame.sp + kMaxStubFrameBytes;
         slot += kWord) {
      if (vm_.layout.interpreter.Contains(vm_.Word(slot)) && vm_.Word(slot - kWord) == frame.fp &&
          slot > frame.sp + kWord) {
        return true;
      }
    }
    return false;
  }

  // For code without unwind tables, such as the JVM's assembly routines.
  [[nodiscard]] Caller OfFramelessNative(const FramePosition& frame) const {
    if (frame.is_return_address || !check_.CalledAnything(AtTop(frame))) return std::nullopt;
    return AtTop(frame);
  }

 private:
  static constexpr uintptr_t kMaxPrologueBytes = 96;
  static constexpr uintptr_t kSavedRegisterBytes = 320;
  static constexpr uintptr_t kMaxSavedBytes = 1024;
  static constexpr uintptr_t kMaxStubFrameBytes = 4096;

  static FramePosition Returning(uintptr_t pc, uintptr_t sp, uintptr_t fp) {
    return {.pc = pc, .sp = sp, .fp = fp, .is_return_address = true};
  }
  [[nodiscard]] FramePosition AtTop(const FramePosition& frame) const {
    return Returning(vm_.Word(frame.sp), frame.sp + kWord, frame.fp);
  }

  // Stubs are full of stale return addresses, so the instruction decides where it can.
  [[nodiscard]] Caller OfPartialStub(uintptr_t size, const FramePosition& frame) const {
    if (frame.is_return_address || size == 0) return std::nullopt;
    if (const auto above = vm_.instructions.ReturnSlotInStub(frame.pc, size)) {
      const FramePosition caller = OutOfStub(frame.sp + *above, frame);
      return check_.CalledAnything(caller) ? Caller(caller) : std::nullopt;
    }
    if (!vm_.instructions.HoldsReturnPc(frame.pc)) return std::nullopt;
    return FirstJavaCaller({Returning(registers_.exception_pc, frame.sp, frame.fp)});
  }

  // To have its call site patched, an adapter keeps its sp in a register and then saves them all.
  [[nodiscard]] Caller OfPatchingAdapter(const FramePosition& frame) const {
    const auto behind = [&](uintptr_t slot) {
      return Returning(vm_.Word(slot), slot + kWord, frame.fp);
    };
    for (uintptr_t slot = frame.sp; slot < frame.sp + kMaxStubFrameBytes; slot += kWord) {
      const uintptr_t saved = vm_.Word(slot);
      if (saved - slot < kSavedRegisterBytes && check_.CalledJava(behind(saved)))
        return behind(saved);
    }
    const uintptr_t held = Nearby(registers_.entry_sender_sp, frame);
    return held == 0 ? std::nullopt : FirstJavaCaller({behind(held)});
  }

  // A register holds the caller's sp only part of the time.
  static uintptr_t Nearby(uintptr_t sp, const FramePosition& frame) {
    return sp - frame.sp < kMaxStubFrameBytes ? sp : 0;
  }

  // A stub either saves the frame pointer first or leaves it alone.
  [[nodiscard]] FramePosition OutOfStub(uintptr_t slot, const FramePosition& frame) const {
    FramePosition caller = Behind(slot);
    if (slot == frame.sp || (frame.fp > slot && !check_.HasFramePointer(caller)))
      caller.fp = frame.fp;
    return caller;
  }

  [[nodiscard]] Caller FirstJavaCaller(std::initializer_list<FramePosition> candidates) const {
    for (const FramePosition& candidate : candidates) {
      if (check_.CalledJava(candidate)) return candidate;
    }
    return std::nullopt;
  }

  [[nodiscard]] CodeBlob TargetOf(uintptr_t return_pc) const {
    if (!vm_.layout.code_cache.Contains(return_pc)) return {};
    return vm_.code.Find(vm_.instructions.CallTarget(return_pc));
  }
  [[nodiscard]] bool Calls(uintptr_t return_pc, CodeBlob blob) const {
    return TargetOf(return_pc).address == blob.address;
  }
  [[nodiscard]] bool CallsOtherMethod(uintptr_t return_pc, CodeBlob blob) const {
    const CodeBlob target = TargetOf(return_pc);
    return target.kind == CodeKind::kCompiled && target.address != blob.address;
  }

  const Vm& vm_;
  Check check_;
  const Registers& registers_;
};

}  // namespace spanprof::agent::arch
