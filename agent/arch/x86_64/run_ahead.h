// Follows x86-64 code's next instructions, to see what becomes of its stack. It changes nothing in
// the process. Safe in a signal handler.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <utility>

#include "agent/arch/x86_64/java_frames.h"
#include "agent/arch/x86_64/opcode.h"
#include "agent/base/code_blob.h"
#include "agent/base/memory_reader.h"

namespace spanprof::agent::arch {

// It keeps what moves a return address or a frame: pushes, pops, moves of whole words and constant
// changes of sp. It steps over calls. All paths through HotSpot's code agree about the stack, so it
// takes conditional branches only to get out of loops and dead ends.
template <MemoryReader Memory>
class RunAhead {
 public:
  static constexpr uintptr_t kUnknown = UINTPTR_MAX;

  enum class Event : uint8_t {
    kNone,
    kCalled,
    kJumped,
    // After these it cannot go on.
    kReturns,
    kJumpsToRegister,
    kJumpsThroughMemory,
    kLost,
  };
  static constexpr bool IsLast(Event event) { return event >= Event::kReturns; }

  // Only the interrupted frame has more registers than sp and fp.
  RunAhead(const Memory& memory, const FramePosition& frame, const Registers& registers)
      : memory_(memory), pc_(frame.pc), first_pc_(frame.pc), first_sp_(frame.sp) {
    values_.fill(kUnknown);
    if (frame.pc == registers.pc && frame.sp == registers.sp)
      std::ranges::copy(registers.general, values_.begin());
    values_[kRsp] = frame.sp;
    values_[kRbp] = frame.fp;
  }

  [[gnu::flatten]] Event Step() {
    const Opcode opcode = OpcodeReader::At(memory_, pc_);
    if (opcode.size == 0) return Backtrack();
    is_at_start_ &= sp() == first_sp_ && CodeMarks::BlockOf(pc_) == CodeMarks::BlockOf(first_pc_);
    if (is_at_start_) with_first_sp_.Add(pc_);
    pc_ += opcode.size;
    const Event event = Branch(opcode);
    if (event == Event::kNone) Compute(opcode);
    constant_in_ = opcode.code >> 3 == 0xb8 >> 3 ? opcode.base : Opcode::kNoRegister;
    return IsOnStack(sp()) ? event : Backtrack();
  }

  // kNone if the steps run out.
  Event Run(int steps) {
    for (; steps > 0; --steps) {
      if (const Event event = Step(); IsLast(event)) return event;
    }
    return Event::kNone;
  }

  [[nodiscard]] uintptr_t pc() const { return pc_; }
  [[nodiscard]] uintptr_t sp() const { return values_[kRsp]; }
  [[nodiscard]] uintptr_t fp() const { return values_[kRbp]; }
  [[nodiscard]] uintptr_t value(uint8_t number) const { return values_[number]; }
  // After kJumpsToRegister.
  [[nodiscard]] uintptr_t target() const { return target_; }

  // The instructions from the first on that surely have its sp, within its block.
  [[nodiscard]] const CodeMarks& with_first_sp() const { return with_first_sp_; }

  // Whether sp has moved by constants alone, and the stack from `address` up is as it was.
  [[nodiscard]] bool IsSameEveryTime(uintptr_t address) const {
    return has_only_constant_moves_ && highest_store_ < address;
  }

  [[nodiscard]] uintptr_t StackWord(uintptr_t address) const {
    return IsOnStack(address) ? Load(address) : kUnknown;
  }

 private:
  static constexpr uintptr_t kMostStackBytes = 1 << 20;
  static constexpr uintptr_t kMostPushedBytes = 1 << 14;

  using Values = std::array<uintptr_t, Opcode::kNoRegister + 1>;  // the last stays unknown
  struct Fork {
    uintptr_t pc;
    Values values;
  };
  struct Stored {
    uintptr_t address;
    uintptr_t value;
  };

  Event Branch(const Opcode& opcode) {
    const uint16_t code = opcode.code;
    if (code >> 4 == 7 || code >> 4 == (Opcode::kEscaped + 0x80) >> 4) {
      taken_ ^= backward_jumps_ > 2 ? uint64_t{1} << (pc_ % 61) : 0;
      const bool is_taken = (taken_ >> (pc_ % 61) & 1) != 0;
      const uintptr_t target = pc_ + opcode.immediate;
      forks_[fork_count_++ % forks_.size()] = {is_taken ? pc_ : target, values_};
      return is_taken ? JumpTo(target) : Event::kNone;
    }
    if (code == 0xe9 || code == 0xeb) return JumpTo(pc_ + opcode.immediate);
    if (code == 0xc3) return Event::kReturns;
    if (code == 0xe8 || (code == 0xff && opcode.extension == 2)) {
      values_[kRax] = kUnknown;
      is_at_start_ = false;  // It may never return, and then other code follows.
      return Event::kCalled;
    }
    if (code != 0xff || opcode.extension != 4) return Event::kNone;
    if (opcode.is_memory) return Event::kJumpsThroughMemory;
    target_ = values_[opcode.base];
    return opcode.base == constant_in_ ? JumpTo(target_) : Event::kJumpsToRegister;
  }

  // The path ended in a failed assertion, or is one that no thread takes.
  Event Backtrack() {
    is_at_start_ = false;
    Fork& fork = forks_[--fork_count_ % forks_.size()];
    if (fork.pc == 0) return Event::kLost;
    values_ = fork.values;
    return JumpTo(std::exchange(fork.pc, 0));
  }

  Event JumpTo(uintptr_t target) {
    backward_jumps_ += target < pc_ ? 1 : 0;
    pc_ = target;
    return Event::kJumped;
  }

  void Compute(const Opcode& opcode) {
    switch (opcode.code < 0x100 && opcode.code >> 4 == 5 ? opcode.code & 0xf8 : opcode.code) {
      case 0x50:
        return Push(Get(opcode));
      case 0x68:
      case 0x6a:
      case 0x9c:  // pushf
        return Push(opcode.immediate);
      case 0xff:
        return opcode.extension == 6 ? Push(Get(opcode)) : void();
      case 0x58:
      case 0x8f:
      case 0x9d:  // popf
        return Set(opcode, Pop());
      case 0xc9:  // leave
        Assign(kRsp, fp());
        values_[kRbp] = Pop();
        return;
      case 0x89:
        return Set(opcode, opcode.is_wide ? values_[opcode.reg] : kUnknown);
      case 0x8b:
        // A continuation that yields takes its carrier's sp from the thread.
        return Assign(opcode.reg, opcode.is_wide && (opcode.reg != kRsp || opcode.base != kThread)
                                      ? Get(opcode)
                                      : kUnknown);
      case 0x8d:
        return Assign(opcode.reg, AddressOf(opcode));
      default:
        if (opcode.code >> 3 == 0xb8 >> 3) return Set(opcode, opcode.immediate);
        if (opcode.is_wide) Calculate(opcode);
    }
  }

  void Calculate(const Opcode& opcode) {
    constexpr uint8_t kAdd = 0;
    constexpr uint8_t kAnd = 4;
    constexpr uint8_t kSubtract = 5;
    constexpr uint8_t kCompare = 7;
    const bool names_sp = !opcode.is_memory && opcode.base == kRsp;
    if (opcode.code < kCompare * 8) {
      if ((opcode.code & 2) != 0 ? opcode.reg == kRsp : names_sp) Assign(kRsp, kUnknown);
    } else if ((opcode.code == 0x81 || opcode.code == 0x83) && names_sp) {
      if (opcode.extension == kAdd) values_[kRsp] += opcode.immediate;
      if (opcode.extension == kAnd) Assign(kRsp, sp() & opcode.immediate);
      if (opcode.extension == kSubtract) values_[kRsp] -= opcode.immediate;
    }
  }

  void Assign(uint8_t number, uintptr_t value) {
    values_[number] = value;
    has_only_constant_moves_ &= number != kRsp;
  }

  void Push(uintptr_t value) { Store(values_[kRsp] -= kWord, value); }
  uintptr_t Pop() { return StackWord((values_[kRsp] += kWord) - kWord); }

  [[nodiscard]] uintptr_t AddressOf(const Opcode& opcode) const {
    const uintptr_t base = values_[opcode.base];
    return base == kUnknown ? kUnknown : base + opcode.displacement;
  }

  // Any other address may be wrong, and reading it may have effects.
  [[nodiscard]] bool IsFollowed(const Opcode& opcode) const {
    const uintptr_t address = AddressOf(opcode);
    return address != kUnknown && (opcode.base == kThread || IsOnStack(address));
  }

  [[nodiscard]] bool IsOnStack(uintptr_t address) const {
    return address + kMostPushedBytes - first_sp_ < kMostStackBytes;
  }

  [[nodiscard]] uintptr_t Get(const Opcode& opcode) const {
    if (!opcode.is_memory) return values_[opcode.base];
    return IsFollowed(opcode) ? Load(AddressOf(opcode)) : kUnknown;
  }

  void Set(const Opcode& opcode, uintptr_t value) {
    if (opcode.is_memory) {
      // A stub that replaces its return address with a call's result keeps the old one.
      if (IsFollowed(opcode) && value != kUnknown) Store(AddressOf(opcode), value);
    } else if (opcode.base != Opcode::kNoRegister) {
      Assign(opcode.base, value);
    }
  }

  [[nodiscard]] uintptr_t Load(uintptr_t address) const {
    const auto stored = std::span(stored_).first(stored_count_);
    const auto found = std::ranges::find(stored, address, &Stored::address);
    return found != stored.end() ? found->value : ReadWord(memory_, address);
  }

  void Store(uintptr_t address, uintptr_t value) {
    if (IsOnStack(address)) highest_store_ = std::max(highest_store_, address);
    const auto stored = std::span(stored_).first(stored_count_);
    auto place = std::ranges::find(stored, address, &Stored::address);
    if (place == stored.end() && stored_count_ < stored_.size()) {
      stored_[stored_count_++] = {address, value};
      return;
    }
    if (place == stored.end()) {
      place = std::ranges::find_if(stored, [&](const Stored& popped) {
        return IsOnStack(popped.address) && popped.address < sp();
      });
    }
    if (place != stored.end()) *place = {address, value};
  }

  const Memory& memory_;
  uintptr_t pc_;
  const uintptr_t first_pc_;
  const uintptr_t first_sp_;
  CodeMarks with_first_sp_;
  bool is_at_start_ = true;
  Values values_;
  std::array<Stored, 32> stored_;
  size_t stored_count_ = 0;
  uintptr_t highest_store_ = 0;
  bool has_only_constant_moves_ = true;
  uintptr_t target_ = 0;
  uint8_t constant_in_ = Opcode::kNoRegister;  // the register that the last instruction set to one
  std::array<Fork, 4> forks_{};                // the ways that the last branches did not go
  size_t fork_count_ = 0;
  int backward_jumps_ = 0;
  uint64_t taken_ = 0;  // which way each branch went last, by a hash of its address
};

}  // namespace spanprof::agent::arch
