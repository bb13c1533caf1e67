// One walk over the frames that a virtual thread keeps in the heap. Signal-safe.
#pragma once

#include <cstdint>
#include <span>

#include "agent/arch/java_frames.h"
#include "agent/signal/hotspot/stack_builder.h"

namespace spanprof::agent {

// A chunk's sp and bottom count words from the end of its fields.
constexpr AddressRange FramesOfChunk(uintptr_t words, uint32_t sp, uint32_t bottom) {
  return {words + (sp * arch::kWord), words + (bottom * arch::kWord)};
}

// Frozen frames lie as they did on the stack, in one or more chunks. Only the pointers within
// interpreted frames differ: each counts words from a place in the frame.
template <MemoryReader Memory>
class FrozenWalk {
 public:
  FrozenWalk(const Memory& memory, const VmLayout& layout, MethodTable& methods,
             std::span<Frame> frames)
      : memory_(memory), layout_(layout), stack_(memory, layout, methods, frames) {}

  // Takes the FramesOfChunk() of each, innermost first.
  Walk Run(std::span<const AddressRange> chunks) {
    for (const AddressRange& chunk : chunks) {
      bottom_ = chunk.end;
      for (sp_ = own_sp_ = chunk.begin; sp_ + (2 * arch::kWord) < bottom_;) {
        const uintptr_t before = sp_;
        if (const WalkEnd end = Step()) return stack_.Finish(*end);
        if (sp_ <= before || sp_ > bottom_ + kMaxOverhang)
          return stack_.Finish(StackEnd::kBadFrame);
        at_top_ = false;
      }
    }
    return stack_.Finish(StackEnd::kWhole);
  }

  // The same where the innermost frames have been thawed, so that the first is in a Java call.
  Walk RunFromCaller(std::span<const AddressRange> chunks) {
    at_top_ = false;
    return Run(chunks);
  }

 private:
  // A frame's size counts its return address and saved frame pointer.
  static constexpr uintptr_t kMaxOverhang = 2 * arch::kWord;

  WalkEnd Step() {
    const uintptr_t pc = arch::PlainPc(Word(sp_ - arch::kWord));
    const CodeBlob blob = code_.Find(pc);
    if (blob.kind == CodeKind::kInterpreter) return LeaveInterpreted();
    WalkEnd end;
    if (blob.kind == CodeKind::kCompiled) {
      const FramePosition frame{.pc = pc, .sp = own_sp_, .fp = 0, .is_return_address = true};
      KnownSite site;
      end =
          stack_.Recall(blob, pc, site) ? stack_.AddKnown(site) : stack_.AddCall(blob, frame, true);
    } else if (blob.kind == CodeKind::kNativeWrapper && at_top_) {
      end = stack_.AddNativeWrapper(blob);
    } else if (blob.kind != CodeKind::kStub || !at_top_) {
      // Only a thread that blocks on a monitor is frozen in a stub.
      return StackEnd::kBadFrame;
    }
    sp_ = own_sp_ += code_.FrameBytes(blob);
    return end;
  }

  WalkEnd LeaveInterpreted() {
    const uintptr_t saved_fp = sp_ - (2 * arch::kWord);
    const uintptr_t fp = saved_fp + (Word(saved_fp) * arch::kWord);
    if (fp <= sp_ || fp >= bottom_) return StackEnd::kBadFrame;
    const auto pointer = [&](intptr_t field) { return fp + (Word(fp + field) * arch::kWord); };
    const bool outermost = pointer(arch::kLocalsOffset) + arch::kWord >= bottom_;
    sp_ = outermost ? bottom_ : fp + arch::kReturnPcOffset + arch::kWord;
    own_sp_ = pointer(arch::kSenderSpOffset);
    const VmMethod method = methods_.Open(Word(fp + arch::kMethodOffset));
    if (!method.valid()) return StackEnd::kBadFrame;
    return stack_.AddInterpreted(method,
                                 methods_.BciOf(method, Word(fp + layout_.bytecode_pointer)));
  }

  [[nodiscard]] uintptr_t Word(uintptr_t address) const { return ReadWord(memory_, address); }

  const Memory& memory_;
  const VmLayout& layout_;
  CodeCache<Memory> code_{memory_, layout_};
  MethodReader<Memory> methods_{memory_, layout_};
  StackBuilder<Memory> stack_;

  uintptr_t bottom_ = 0;
  uintptr_t sp_ = 0;      // just above the return address
  uintptr_t own_sp_ = 0;  // before an interpreted callee made room for its locals
  bool at_top_ = true;
};

}  // namespace spanprof::agent
