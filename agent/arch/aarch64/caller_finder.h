// Finds the caller of AArch64 code whose frame is half built, half removed or of unknown size.
// Signal-safe.
//
// A return address is in the link register, or at the top of a frame beside the caller's frame
// pointer. Where the instructions do not settle which, one is taken only if a real frame lies
// behind it.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>

#include "agent/arch/aarch64/instructions.h"
#include "agent/arch/aarch64/java_frames.h"
#include "agent/arch/aarch64/run_ahead.h"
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

  [[nodiscard]] CompiledFrame OfCompiled(CodeBlob blob, const FramePosition& frame) const {
    const FrameState state = StateOfCompiled(blob, frame);
    return {.caller = OutOfCompiled(blob, frame, state),
            .is_whole = state == FrameState::kComplete};
  }

  [[nodiscard]] Caller OfStub(CodeBlob blob, const FramePosition& frame) const {
    if (blob.kind == CodeKind::kDispatch) return FirstJavaCaller({AtLink(frame)});
    const uintptr_t by_fp = frame.fp - frame.sp < kMaxStubFrameBytes ? frame.fp + kWord : 0;
    if (blob.kind == CodeKind::kAdapter) return OfCallAdapter(frame, by_fp);
    if (IsTop(frame)) {
      const auto exit = RunAhead(vm_.memory, registers_).Run(kStepsInStub);
      if (exit && IsCallerOf(blob, exit->caller)) return exit->caller;
      // Its frame pointer is yet to be set.
      if (vm_.instructions.FollowsSave(frame.pc) && IsCallerOf(blob, Behind(frame.sp + kWord)))
        return Behind(frame.sp + kWord);
    }
    const uintptr_t size = vm_.code.FrameBytes(blob);
    const uintptr_t by_size = size == 0 ? 0 : frame.sp + size - kWord;
    // Until it makes a call, a stub has its return address in the register, and maybe saved too.
    const bool has_link = IsCallerOf(blob, AtLink(frame));
    for (const uintptr_t slot : {by_fp, by_size}) {
      const FramePosition caller = slot == 0 ? FramePosition{} : Behind(slot);
      if (has_link ? caller.pc == frame.link
                   : slot != 0 && slot == by_size && check_.CalledJava(caller))
        return caller;
    }
    if (has_link) return AtLink(frame);
    for (const uintptr_t slot : {by_fp, by_size}) {
      if (slot != 0 && check_.CalledAnything(Behind(slot))) return Behind(slot);
    }
    return OfUnwinding(frame);
  }

  // For the interpreter before it has built a frame, and adapters that have moved sp. Both have the
  // caller's sp in a register.
  [[nodiscard]] Caller OfInterpreterPrologue(const FramePosition& frame) const {
    // The frame pointer may be the new frame's already.
    const bool is_set = frame.fp + vm_.layout.bytecode_pointer - frame.sp <= kWord &&
                        vm_.Word(frame.fp + kMethodOffset) == registers_.method;
    const uintptr_t fp = is_set ? vm_.Word(frame.fp) : frame.fp;
    if (vm_.layout.interpreter.Contains(frame.link))
      return FirstJavaCaller({Returning(frame.link, frame.sp, fp)});
    for (const uintptr_t sp : {registers_.older_entry_sender_sp, registers_.entry_sender_sp}) {
      if (sp - frame.sp >= kMaxFrameBytes) continue;
      if (const Caller caller = FirstJavaCaller({Returning(frame.link, sp, fp)})) return caller;
    }
    return FirstJavaCaller({AtLink(frame)});
  }

  // Nothing unless the interpreter has removed its frame. A caller that is not found has no sp.
  [[nodiscard]] Caller OfLeavingInterpreter(const FramePosition& frame) const {
    if (const Caller caller = OfReturningInterpreter(frame)) return caller;
    if (check_.HasFramePointer(frame) && !SkipsCompiledFrames(frame)) return std::nullopt;
    return OfUnwinding(frame).value_or(FramePosition{});
  }

  // For code without unwind tables, such as the JVM's assembly routines and a PLT.
  [[nodiscard]] Caller OfFramelessNative(const FramePosition& frame) const {
    return check_.CalledAnything(AtLink(frame)) ? Caller(AtLink(frame)) : std::nullopt;
  }

 private:
  static constexpr uintptr_t kPair = 2 * kWord;  // sp is always a multiple of it
  static constexpr uintptr_t kMaxSavedBytes = 1024;
  static constexpr uintptr_t kMaxStubFrameBytes = 4096;
  static constexpr uintptr_t kMaxFrameBytes = 1 << 20;
  static constexpr int kStepsInEpilogue = 16;
  static constexpr int kStepsInStub = 96;

  static FramePosition Returning(uintptr_t pc, uintptr_t sp, uintptr_t fp) {
    return {.pc = PlainPc(pc), .sp = sp, .fp = fp, .is_return_address = true};
  }
  static FramePosition AtLink(const FramePosition& frame) {
    return Returning(frame.link, frame.sp, frame.fp);
  }
  // Whether the registers are this frame's.
  [[nodiscard]] bool IsTop(const FramePosition& frame) const {
    return !frame.is_return_address && frame.pc == registers_.pc && frame.sp == registers_.sp;
  }

  [[nodiscard]] Caller AfterEpilogue(const FramePosition& frame) const {
    if (!IsTop(frame)) return std::nullopt;
    const auto exit = RunAhead(vm_.memory, registers_).Run(kStepsInEpilogue);
    return exit && exit->has_returned ? Caller(exit->caller) : std::nullopt;
  }

  [[nodiscard]] FrameState StateOfCompiled(CodeBlob blob, const FramePosition& frame) const {
    const uintptr_t size = vm_.code.FrameBytes(blob);
    if (size <= kWord) return FrameState::kEmpty;
    if (!IsTop(frame)) return FrameState::kComplete;
    const uintptr_t entry = vm_.code.Entry(blob);
    // The check of the receiver's class comes before the entry.
    if (frame.pc <= entry && (frame.pc == entry || !vm_.code.IsOsr(blob)))
      return FrameState::kEmpty;
    if (vm_.instructions.PrologueAt(entry, frame.pc, size)) return FrameState::kBeingBuilt;
    const Caller next = AfterEpilogue(frame);
    return next && next->sp - frame.sp < size ? FrameState::kBeingRemoved : FrameState::kComplete;
  }

  [[nodiscard]] Caller OutOfCompiled(CodeBlob blob, const FramePosition& frame,
                                     FrameState state) const {
    const uintptr_t size = vm_.code.FrameBytes(blob);
    switch (state) {
      case FrameState::kEmpty:
        return FirstJavaCaller({AtLink(frame)});
      case FrameState::kBeingBuilt: {
        const auto done = vm_.instructions.PrologueAt(vm_.code.Entry(blob), frame.pc, size);
        if (!done) return std::nullopt;
        const uintptr_t sp = frame.sp + done->bytes;
        return FirstJavaCaller(
            {done->has_saved_link ? Behind(sp - kWord) : Returning(frame.link, sp, frame.fp)});
      }
      case FrameState::kBeingRemoved:
        return FirstJavaCaller({AfterEpilogue(frame).value_or(FramePosition{})});
      case FrameState::kComplete:
        break;
    }
    const uintptr_t slot = frame.sp + size - kWord;
    // The slow path of the poll at a return, and that of an exception, run without a frame.
    if (const Caller caller = FirstJavaCaller({Behind(slot), AtLink(frame)})) return caller;
    // Calls of the runtime, and a collector's barriers, save registers below the frame.
    for (uintptr_t above = slot + kPair; above < slot + kMaxSavedBytes; above += kPair) {
      if (check_.CalledJava(Behind(above))) return Behind(above);
    }
    return std::nullopt;
  }

  // Code that passes an exception on has removed the frame.
  [[nodiscard]] Caller OfUnwinding(const FramePosition& frame) const {
    for (const uintptr_t pc : {frame.link, registers_.exception_pc}) {
      const FramePosition caller = Returning(pc, frame.sp, frame.fp);
      if (!vm_.layout.interpreter.Contains(caller.pc) && check_.CalledJava(caller)) return caller;
    }
    return std::nullopt;
  }

  // While an exception leaves an interpreted frame, the frame pointer is already the caller's. If
  // that is compiled, it may still point at an interpreted frame further out.
  [[nodiscard]] bool SkipsCompiledFrames(const FramePosition& frame) const {
    return IsTop(frame) && PlainPc(vm_.Word(frame.fp + kReturnPcOffset)) != frame.link &&
           vm_.code.Find(frame.link).kind == CodeKind::kCompiled &&
           check_.CalledJava(AtLink(frame));
  }

  // Once the interpreter has given up its frame, a signal may have overwritten it.
  [[nodiscard]] Caller OfReturningInterpreter(const FramePosition& frame) const {
    Caller caller = AfterEpilogue(frame);
    // Until it has, its frame pointer is above sp, and is yet to be popped.
    if (!caller || (frame.fp > frame.sp && frame.fp != caller->fp)) return std::nullopt;
    if (vm_.layout.interpreter.Contains(caller->pc)) caller->sp = frame.sp;
    return FirstJavaCaller({*caller});
  }

  // To have its call site patched, an adapter builds a frame and calls the JVM.
  [[nodiscard]] Caller OfCallAdapter(const FramePosition& frame, uintptr_t by_fp) const {
    const Caller caller = vm_.instructions.HasSenderSp(frame.pc) ? OfInterpreterPrologue(frame)
                                                                 : FirstJavaCaller({AtLink(frame)});
    if (caller) return caller;
    if (by_fp != 0 && check_.CalledJava(Behind(by_fp))) return Behind(by_fp);
    // Its check of the method's class saves a few registers, with no frame.
    for (uintptr_t sp = frame.sp + kPair; sp <= frame.sp + (4 * kPair); sp += kPair) {
      if (const Caller above = FirstJavaCaller({Returning(frame.link, sp, frame.fp)})) return above;
    }
    return std::nullopt;
  }

  // A routine may call another in its blob, whose frame is the one that counts.
  [[nodiscard]] bool IsCallerOf(CodeBlob blob, const FramePosition& caller) const {
    return check_.CalledAnything(caller) && vm_.code.Find(caller.pc).address != blob.address;
  }

  [[nodiscard]] Caller FirstJavaCaller(std::initializer_list<FramePosition> candidates) const {
    for (const FramePosition& candidate : candidates) {
      if (check_.CalledJava(candidate)) return candidate;
    }
    return std::nullopt;
  }

  const Vm& vm_;
  Check check_;
  const Registers& registers_;
};

}  // namespace spanprof::agent::arch
