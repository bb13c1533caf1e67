// The DWARF expressions that unwind tables use. Signal-safe.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "agent/arch/dwarf_registers.h"
#include "agent/signal/native/dwarf_cursor.h"
#include "agent/signal/native/unwind_rule.h"

namespace spanprof::agent {
namespace dwarf_op {

inline constexpr uint8_t kDeref = 0x06, kAnd = 0x1a, kPlus = 0x22, kPlusConstant = 0x23,
                         kShiftLeft = 0x24, kAtLeast = 0x2a, kLiteral0 = 0x30, kRegister0 = 0x70;

inline FrameValue Combine(uint8_t op, FrameValue left, FrameValue right) {
  constexpr auto kZero = FrameValue::Base::kZero;
  if (right.base != kZero || right.load) return {};
  if (op == kPlus) return left.Plus(right.offset);
  if (left.base != kZero || left.load) return {};
  if (op == kAnd) return FrameValue::Of(kZero, left.offset & right.offset);
  if (op == kAtLeast) return FrameValue::Of(kZero, left.offset >= right.offset ? 1 : 0);
  if (op != kShiftLeft || right.offset < 0 || right.offset >= 32) return {};
  return FrameValue::Of(kZero, static_cast<uint64_t>(left.offset) << right.offset);
}

}  // namespace dwarf_op

// Reduces an expression at `pc` to a FrameValue, which can be cached. That covers signal frames,
// frames that realign the stack, and PLT entries; anything else is unknown.
template <MemoryReader Memory>
FrameValue ReduceExpression(DwarfCursor<Memory> code, uintptr_t pc) {
  using namespace dwarf_op;
  constexpr auto kZero = FrameValue::Base::kZero;
  std::array<FrameValue, 4> stack;
  size_t depth = 0;
  while (code.more()) {
    const uint8_t op = code.Byte();
    FrameValue value;
    if (op >= kLiteral0 && op < kLiteral0 + 32) {
      value = FrameValue::Of(kZero, op - kLiteral0);
    } else if (op == kRegister0 + arch::kDwarfPc) {
      // A PLT asks where in an entry the pc is, by masking it. No other use fits a FrameValue.
      const uint64_t address = pc + code.Signed();
      const uint8_t mask = code.Byte() - kLiteral0;
      if (mask >= 32 || code.Byte() != kAnd) return {};
      value = FrameValue::Of(kZero, address & mask);
    } else if (op >= kRegister0 && op < kRegister0 + 32) {
      value = FrameValue::OfRegister(op - kRegister0, code.Signed());
    } else if (op == kDeref && depth >= 1) {
      value = stack[--depth].Loaded();
    } else if (op == kPlusConstant && depth >= 1) {
      value = stack[--depth].Plus(code.Unsigned());
    } else if (depth >= 2) {
      depth -= 2;
      value = Combine(op, stack[depth], stack[depth + 1]);
    }
    if (value.base == FrameValue::Base::kUnknown || depth == stack.size()) return {};
    stack[depth++] = value;
  }
  return code.ok() && depth > 0 ? stack[depth - 1] : FrameValue{};
}

}  // namespace spanprof::agent
