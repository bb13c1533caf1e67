// Finds the caller of x86-64 code whose frame is half built, half removed or of unknown size.
// Signal-safe.
//
// The stack is full of stale return addresses with true-looking frames behind them, so none is
// searched for. The code's next instructions show which one it will use.
#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <optional>

#include "agent/arch/x86_64/instructions.h"
#include "agent/arch/x86_64/java_frames.h"
#include "agent/arch/x86_64/run_ahead.h"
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
    const uintptr_t size = vm_.code.FrameBytes(blob);
    if (size <= kWord)  // the intrinsic of a method handle
      return {.caller = FirstJavaCaller({OfStub(blob, frame).value_or(FramePosition{})})};
    if (IsOnWayToInterpreter(frame))
      return {.caller = FirstJavaCaller({AtTop(frame)}), .is_own_caller = true};
    const FramePosition of_whole = Behind(frame.sp + size - kWord);
    if (frame.is_return_address && vm_.code.SiteAt(blob, vm_.code.OriginalPc(blob, frame)).exact)
      return {.caller = FirstJavaCaller({of_whole}), .is_whole = true};
    Run run(vm_.memory, frame, registers_);
    const Caller caller = FirstJavaCaller({OutOfCompiled(blob, frame, size, run)});
    const bool holds_always = caller == of_whole && run.IsSameEveryTime(of_whole.sp - (2 * kWord));
    return {.caller = caller,
            .is_whole = caller && caller->sp - frame.sp >= size,
            .always_whole = holds_always ? run.with_first_sp() : CodeMarks()};
  }

  [[nodiscard, gnu::noinline]] Caller OfStub(CodeBlob blob, const FramePosition& frame) const {
    // Some of these jump straight into a method.
    if (blob.kind == CodeKind::kDispatch && check_.CalledJava(AtTop(frame))) return AtTop(frame);
    Run run(vm_.memory, frame, registers_);
    const Event end = run.Run(kStepsInStub);
    if (end == Event::kNone) {
      // A routine that long has a frame pointer.
      const FramePosition caller = Behind(run, run.fp() + kWord);
      const bool is_near = run.fp() - run.sp() < kMaxStubFrameBytes;
      return is_near && check_.CalledAnything(caller) ? Caller(caller) : std::nullopt;
    }
    if (end == Event::kLost) return std::nullopt;
    if (blob.kind == CodeKind::kAdapter && vm_.code.Find(run.pc() - 1).address == blob.address)
      return AfterAdapter(run, frame);
    const FramePosition caller = AfterExit(run, end);
    // Compiled code also goes on at a poll, or at the handler of an exception.
    const bool is_real =
        vm_.code.Find(caller.pc).kind == CodeKind::kCompiled || check_.CalledAnything(caller);
    return is_real && caller.sp >= frame.sp ? Caller(caller) : std::nullopt;
  }

  // For the interpreter before it has built a frame. It moves the return address, and has the
  // caller's sp in a register.
  [[nodiscard]] Caller OfInterpreterPrologue(const FramePosition& frame) const {
    if (const Caller caller = OfIntrinsic(frame)) return caller;
    const uintptr_t held = registers_.entry_sender_sp;
    const uintptr_t sender_sp = held - frame.sp < kMaxFrameBytes ? held : 0;
    return FirstJavaCaller({Returning(vm_.Word(frame.sp), sender_sp, frame.fp),
                            Returning(registers_.entry_return_pc, sender_sp, frame.fp),
                            Returning(vm_.Word(frame.sp + kWord), sender_sp, frame.fp),
                            AtTop(frame),
                            Returning(registers_.entry_return_pc, frame.sp, frame.fp)});
  }

  // Nothing unless the interpreter has removed its frame and is about to leave for other code, with
  // a result, with an exception or for the method's compiled form.
  [[nodiscard, gnu::noinline]] Caller OfLeavingInterpreter(const FramePosition& frame) const {
    Run run(vm_.memory, frame, registers_);
    const Event end = run.Run(kStepsInInterpreter);
    if (run.fp() != frame.fp) return std::nullopt;
    const auto outside = [&](FramePosition caller) {
      if (vm_.layout.interpreter.Contains(caller.pc)) caller.pc = 0;
      return caller;
    };
    if (end == Event::kJumpsToRegister) {
      return FirstJavaCaller({outside(Returning(run.target(), run.sp(), run.fp())),
                              outside(Returning(run.value(kExceptionPc), run.sp(), run.fp()))});
    }
    if (end != Event::kJumpsThroughMemory || vm_.instructions.EndsDispatch(run.pc()))
      return std::nullopt;
    return FirstJavaCaller({outside(AtTop(run))});
  }

  // For code without unwind tables, such as the JVM's assembly routines.
  [[nodiscard]] Caller OfFramelessNative(const FramePosition& frame) const {
    if (frame.is_return_address || !check_.CalledAnything(AtTop(frame))) return std::nullopt;
    return AtTop(frame);
  }

 private:
  using Run = RunAhead<typename Vm::Reader>;
  using Event = typename Run::Event;

  static constexpr uintptr_t kMaxStubFrameBytes = 4096;
  static constexpr uintptr_t kMaxFrameBytes = 1 << 20;
  static constexpr int kStepsInInterpreter = 32;
  // More than any code of a method runs between saving registers and restoring them.
  static constexpr int kStepsWithSameSp = 96;
  static constexpr int kStepsInStub = 768;

  static FramePosition Returning(uintptr_t pc, uintptr_t sp, uintptr_t fp) {
    return {.pc = pc, .sp = sp, .fp = fp, .is_return_address = true};
  }
  [[nodiscard]] FramePosition AtTop(const FramePosition& frame) const {
    return Returning(vm_.Word(frame.sp), frame.sp + kWord, frame.fp);
  }
  static FramePosition AtTop(const Run& run) {
    return Returning(run.StackWord(run.sp()), run.sp() + kWord, run.fp());
  }
  static FramePosition Behind(const Run& run, uintptr_t slot) {
    return Returning(run.StackWord(slot), slot + kWord, run.StackWord(slot - kWord));
  }

  // The interpreter runs a few methods with no frame, and then jumps to their return address.
  [[nodiscard, gnu::noinline]] Caller OfIntrinsic(const FramePosition& frame) const {
    Run run(vm_.memory, frame, registers_);
    if (run.Run(kStepsInStub) != Event::kJumpsToRegister) return std::nullopt;
    return FirstJavaCaller({Returning(run.target(), run.sp(), run.fp())});
  }

  // A call of an interpreted method goes by way of two instructions at the end of the caller.
  [[nodiscard]] bool IsOnWayToInterpreter(const FramePosition& frame) const {
    const uintptr_t target =
        frame.is_return_address ? 0 : vm_.instructions.JumpWithMethod(frame.pc);
    return target != 0 && vm_.code.Find(target).kind == CodeKind::kAdapter;
  }

  // Runs until the method returns, or makes a call for which its frame must be whole.
  [[nodiscard, gnu::noinline]] FramePosition OutOfCompiled(CodeBlob blob,
                                                           const FramePosition& frame,
                                                           uintptr_t size, Run& run) const {
    const uintptr_t entry = vm_.code.Entry(blob);
    // The check of the receiver's class comes before the entry.
    if (frame.pc <= entry && (frame.pc == entry || !vm_.code.IsOsr(blob))) return AtTop(frame);
    uintptr_t built_at = vm_.instructions.EndOfPrologue(entry, frame.pc);
    uintptr_t whole_sp = frame.sp;
    bool is_inside = true;
    for (int steps = 0, calm = 0; steps < kStepsInStub && calm < kStepsWithSameSp; ++steps) {
      const uintptr_t last_sp = run.sp();
      const Event event = run.Step();
      if (event == Event::kJumped) is_inside = vm_.code.Find(run.pc()).address == blob.address;
      if (Run::IsLast(event)) {
        // A switch jumps within the method, and so, by way of a stub, does an exception.
        const bool leaves = event == Event::kReturns || (event != Event::kLost && !is_inside);
        const FramePosition caller = leaves ? AfterExit(run, event) : frame;
        if (caller.sp > frame.sp) return caller;
        break;
      }
      if (!is_inside) continue;
      calm = run.sp() == last_sp ? calm + 1 : 0;
      const bool is_in_call = event == Event::kCalled && vm_.code.SiteAt(blob, run.pc()).exact;
      whole_sp = is_in_call || built_at != 0 ? run.sp() : std::max(whole_sp, run.sp());
      if (run.pc() >= built_at) built_at = 0;
      if (is_in_call) break;
    }
    return Behind(run, whole_sp + size - kWord);
  }

  // Code that passes an exception on has popped its return address. Other code jumps to a callee.
  [[nodiscard]] FramePosition AfterExit(const Run& run, Event end) const {
    const uintptr_t popped = run.StackWord(run.sp() - kWord);
    const bool passes_on = end == Event::kJumpsToRegister &&
                           vm_.layout.code_cache.Contains(popped) &&
                           (popped == run.target() || popped == run.value(kExceptionPc));
    return passes_on ? Returning(popped, run.sp(), run.fp()) : AtTop(run);
  }

  // An adapter moves the return address. Only a compiled caller needs its sp, which is passed on.
  [[nodiscard]] Caller AfterAdapter(const Run& run, const FramePosition& frame) const {
    FramePosition caller = AtTop(run);
    const bool is_compiled = vm_.code.Find(caller.pc).kind == CodeKind::kCompiled;
    caller.sp = is_compiled ? run.value(kSenderSp) : std::max(caller.sp, frame.sp);
    return FirstJavaCaller({caller});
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
