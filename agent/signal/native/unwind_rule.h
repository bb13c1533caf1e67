// What the unwind tables say about one instruction. Signal-safe.
#pragma once

#include <cstdint>

#include "agent/arch/dwarf_registers.h"
#include "agent/base/memory_reader.h"

namespace spanprof::agent {

// A value computed from a frame: `base + offset`, or with `load` the word there plus `addend`.
struct FrameValue {
  // The CFA (canonical frame address) is the caller's stack pointer. kUndefined is the tables' own
  // word; kUnknown is ours, for what needs a register that we do not follow.
  enum class Base : uint8_t { kUnknown, kUndefined, kZero, kSp, kFp, kLink, kCfa };

  static FrameValue Of(Base base, uint64_t offset) {
    const auto narrow = static_cast<int32_t>(offset);
    if (narrow != static_cast<int64_t>(offset)) return {};
    return {.offset = narrow, .base = base};
  }

  static FrameValue OfRegister(uint64_t dwarf_register, uint64_t offset) {
    if (dwarf_register == arch::kDwarfSp) return Of(Base::kSp, offset);
    if (dwarf_register == arch::kDwarfLink) return Of(Base::kLink, offset);
    return Of(dwarf_register == arch::kDwarfFp ? Base::kFp : Base::kUnknown, offset);
  }

  [[nodiscard]] FrameValue Loaded() const {
    return load ? FrameValue{} : FrameValue{.offset = offset, .base = base, .load = true};
  }

  [[nodiscard]] FrameValue Plus(uint64_t amount) const {
    if (!load) return Of(base, offset + amount);
    FrameValue sum = *this;
    sum.addend = static_cast<int16_t>(addend + amount);
    return sum.addend == static_cast<int64_t>(addend + amount) ? sum : FrameValue{};
  }

  // 0 if it cannot be known.
  template <MemoryReader Memory>
  [[nodiscard]] uintptr_t Evaluate(const Memory& memory, const FramePosition& frame,
                                   uintptr_t cfa) const {
    uintptr_t start = 0;
    if (base == Base::kSp) start = frame.sp;
    if (base == Base::kFp) start = frame.fp;
    if (base == Base::kLink) start = frame.link;
    if (base == Base::kCfa) start = cfa;
    if (start == 0) return 0;
    return load ? memory.template Read<uint64_t>(start + offset) + addend : start + offset;
  }

  int32_t offset = 0;
  int16_t addend = 0;
  Base base = Base::kUnknown;
  bool load = false;
};

// The registers of the caller.
struct CallerRegisters {
  FrameValue cfa;
  FrameValue pc = {.base = FrameValue::Base::kLink};
  FrameValue fp = {.base = FrameValue::Base::kFp};
};

struct UnwindRule {
  uintptr_t function = 0;  // 0 if the tables do not cover the instruction
  CallerRegisters caller;
  uint64_t is_signal_frame = 0;  // a whole word, so that the cache copies no padding
};

}  // namespace spanprof::agent
