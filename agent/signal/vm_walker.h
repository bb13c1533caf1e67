// Walks Java and native stacks by reading HotSpot's own structures. Signal-safe.
#pragma once

#include <atomic>

#include "agent/arch/java_frames.h"
#include "agent/signal/hotspot/frozen_callers.h"
#include "agent/signal/hotspot/method_table.h"
#include "agent/signal/hotspot/vm_layout.h"
#include "agent/signal/native/native_unwinder.h"
#include "agent/signal/stack_walker.h"

namespace spanprof::agent {

class VmWalker final : public StackWalker {
 public:
  VmWalker(const VmLayout& layout, const NativeUnwinder& native, MethodTable& methods,
           bool native_frames)
      : layout_(layout), native_(native), methods_(methods), native_frames_(native_frames) {}

  // Whether faults reach HandleFault(). If not, walks ask the kernel before they read.
  void SetFaultsGuarded(bool guarded) { faults_guarded_ = guarded; }
  [[nodiscard]] bool faults_guarded() const { return faults_guarded_; }

  // Whether a walk has needed the layout of continuations. Set it at most once.
  [[nodiscard]] bool has_met_frozen_frames() const { return has_met_frozen_frames_; }
  void SetContinuationLayout(const ContinuationLayout& layout) {
    continuations_ = layout;
    knows_continuations_ = true;
  }

  Walk WalkStack(WalkedThread thread, ucontext_t& context, std::span<Frame> frames) const override;
  [[nodiscard]] bool can_walk_blocked() const override { return true; }
  Walk WalkBlocked(WalkedThread thread, std::span<Frame> frames) const override;
  void KeepNames(std::span<Frame> frames) const override;

  // As WalkBlocked(), for a thread that waits for a page. The kernel tells only these registers.
  Walk WalkFaulted(WalkedThread thread, uintptr_t pc, uintptr_t sp, std::span<Frame> frames) const;
  // As WalkBlocked(), for an unmounted virtual thread; see FrozenWalk.
  [[nodiscard]] Walk WalkFrozen(std::span<const AddressRange> chunks,
                                std::span<Frame> frames) const;
  // For a frame that it has just given.
  [[nodiscard]] bool Runs(const Frame& frame, std::string_view type, std::string_view method) const;
  [[nodiscard]] const VmLayout& layout() const { return layout_; }

 private:
  template <typename Memory>
  Walk WalkWith(WalkedThread thread, const arch::Registers& registers,
                std::span<Frame> frames) const;
  // These two are kept apart, so that they do not need their stack space at once.
  template <typename Memory>
  [[gnu::noinline]] Walk WalkThawed(WalkedThread thread, const arch::Registers& registers,
                                    std::span<Frame> frames, bool& returns_to_frozen) const;
  template <typename Memory>
  [[gnu::noinline]] Walk AddFrozenCallers(WalkedThread thread, const Walk& cut,
                                          std::span<Frame> frames) const;

  const VmLayout& layout_;
  const NativeUnwinder& native_;
  MethodTable& methods_;
  bool native_frames_;
  std::atomic<bool> faults_guarded_{false};
  ContinuationLayout continuations_{};
  std::atomic<bool> knows_continuations_{false};
  mutable std::atomic<bool> has_met_frozen_frames_{false};
};

}  // namespace spanprof::agent
