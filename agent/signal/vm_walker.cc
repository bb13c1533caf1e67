// Runs in a signal handler: no allocation, lock, dynamic TLS or JNI call.
#include "agent/signal/vm_walker.h"

#include <algorithm>
#include <csignal>

#include "agent/arch/context.h"
#include "agent/signal/guarded_memory.h"
#include "agent/signal/hotspot/frozen_walk.h"
#include "agent/signal/hotspot/vm_walk.h"

namespace spanprof::agent {

template <typename Memory>
Walk VmWalker::WalkWith(WalkedThread thread, const arch::Registers& registers,
                        std::span<Frame> frames) const {
  bool returns_to_frozen = false;
  const Walk walk = WalkThawed<Memory>(thread, registers, frames, returns_to_frozen);
  if (!returns_to_frozen || !thread.is_virtual) return walk;
  if (knows_continuations_) return AddFrozenCallers<Memory>(thread, walk, frames);
  has_met_frozen_frames_.store(true, std::memory_order_relaxed);
  return walk;
}

template <typename Memory>
Walk VmWalker::WalkThawed(WalkedThread thread, const arch::Registers& registers,
                          std::span<Frame> frames, bool& returns_to_frozen) const {
  const Memory memory{};
  VmWalk walker(memory, {layout_, native_, methods_, native_frames_}, thread, registers, frames);
  const Walk walk = walker.Run();
  returns_to_frozen = walker.returns_to_frozen();
  return walk;
}

template <typename Memory>
Walk VmWalker::AddFrozenCallers(WalkedThread thread, const Walk& cut,
                                std::span<Frame> frames) const {
  const Memory memory{};
  return FrozenCallers(memory, layout_, continuations_)
      .Complete(thread.java_thread, cut, methods_, frames);
}

Walk VmWalker::WalkStack(WalkedThread thread, ucontext_t& context, std::span<Frame> frames) const {
  const arch::Registers registers = arch::RegistersOf(context);
  // A fault whose signal is blocked ends the process.
  const bool guarded = faults_guarded_ && sigismember(&context.uc_sigmask, SIGSEGV) == 0 &&
                       sigismember(&context.uc_sigmask, SIGBUS) == 0;
  return guarded ? WalkWith<GuardedMemory>(thread, registers, frames)
                 : WalkWith<ProbedMemory>(thread, registers, frames);
}

Walk VmWalker::WalkBlocked(WalkedThread thread, std::span<Frame> frames) const {
  const arch::Registers none{};
  return faults_guarded_ ? WalkWith<GuardedMemory>(thread, none, frames)
                         : WalkWith<ProbedMemory>(thread, none, frames);
}

Walk VmWalker::WalkFaulted(WalkedThread thread, uintptr_t pc, uintptr_t sp,
                           std::span<Frame> frames) const {
  const Walk from_anchor = WalkBlocked(thread, frames);
  if (from_anchor.depth > 1) return from_anchor;
  arch::Registers registers{};
  registers.pc = pc;
  registers.sp = sp;
  // Compiled code needs no frame pointer, and a stub that has built a frame has it close by.
  constexpr uintptr_t kMostStubBytes = 16 * arch::kWord;
  Walk walk;
  for (registers.fp = sp; registers.fp <= sp + kMostStubBytes; registers.fp += arch::kWord) {
    walk = faults_guarded_ ? WalkWith<GuardedMemory>(thread, registers, frames)
                           : WalkWith<ProbedMemory>(thread, registers, frames);
    if (walk.end != StackEnd::kBadFrame && walk.end != StackEnd::kUnknownCode) break;
  }
  return walk;
}

Walk VmWalker::WalkFrozen(std::span<const AddressRange> chunks, std::span<Frame> frames) const {
  const auto walk = [&](const auto& memory) {
    return FrozenWalk(memory, layout_, methods_, frames).Run(chunks);
  };
  return faults_guarded_ ? walk(GuardedMemory()) : walk(ProbedMemory());
}

bool VmWalker::Runs(const Frame& frame, std::string_view type, std::string_view method) const {
  MethodRecord* record = frame.kind < FrameKind::kInterpreted ? nullptr : methods_.Get(frame.id);
  if (record == nullptr || record->class_size != type.size() || record->name_size != method.size())
    return false;
  const char* text = record->text();
  return std::ranges::all_of(type, [&](char letter) { return letter == *text++; }) &&
         std::ranges::all_of(method, [&](char letter) { return letter == *text++; });
}

void VmWalker::KeepNames(std::span<Frame> frames) const {
  if (!layout_.method_ids_are_pointers) return;
  const GuardedMemory memory;
  const MethodReader methods(memory, layout_);
  MethodTable::Lease names(methods_);
  for (Frame& frame : frames) {
    const VmMethod method = frame.id == 0 ? VmMethod{} : methods.Open(ReadWord(memory, frame.id));
    if (const uint64_t id = method.valid() ? methods.Intern(method, names) : 0) {
      frame.id = id;
      frame.bci = std::max(frame.bci, -1);
      frame.kind = methods.IsNative(method) ? FrameKind::kJavaNative : FrameKind::kC2;
    }
  }
}

}  // namespace spanprof::agent
