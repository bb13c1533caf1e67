// Runs DWARF call frame instructions. Signal-safe.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "agent/arch/dwarf_registers.h"
#include "agent/signal/native/dwarf_cursor.h"
#include "agent/signal/native/dwarf_expression.h"
#include "agent/signal/native/unwind_rule.h"

namespace spanprof::agent {

// What a CIE says about all the functions that share it.
struct CfiSettings {
  uint64_t code_alignment = 0;
  uint64_t data_alignment = 0;
  uint8_t return_register = 0;
  uint8_t address_encoding = 0;
  bool has_augmentation_data = false;
  bool is_signal_frame = false;
};

// Finds the caller's registers at one pc of a function.
template <MemoryReader Memory>
class CfiInterpreter {
 public:
  CfiInterpreter(const CfiSettings& settings, uintptr_t function, uintptr_t pc)
      : settings_(settings), location_(function), pc_(pc) {}

  // Takes the CIE's instructions and then the function's. All is unknown if they are malformed.
  CallerRegisters Run(DwarfCursor<Memory>& common, DwarfCursor<Memory>& own) {
    RunToPc(common);
    initial_ = row_;
    RunToPc(own);
    return common.ok() && own.ok() ? row_ : CallerRegisters{};
  }

 private:
  using Base = FrameValue::Base;

  // clang-format off
  enum Op : uint8_t {
    kNop, kSetLocation, kAdvance1, kAdvance2, kAdvance4, kOffsetExtended, kRestoreExtended,
    kUndefined, kSameValue, kRegister, kRememberState, kRestoreState, kCfa, kCfaRegister,
    kCfaOffset, kCfaExpression, kExpression, kOffsetSigned, kCfaSigned, kCfaOffsetSigned,
    kValueOffset, kValueOffsetSigned, kValueExpression, kToggleSigning = 0x2d, kArgumentsSize,
    // These hold an operand in their low six bits.
    kAdvance = 0x40, kOffset = 0x80, kRestore = 0xc0,
  };
  // clang-format on

  void RunToPc(DwarfCursor<Memory>& code) {
    // Padding is short. A long run is unmapped memory, where each read costs a fault.
    constexpr int kMaxNops = 32;
    for (int nops = 0; code.more() && location_ <= pc_;) {
      const uint8_t op = code.Byte();
      if (op != kNop) {
        Execute(op, code);
      } else if (++nops > kMaxNops) {
        code.Fail();
      }
    }
  }

  void Execute(uint8_t op, DwarfCursor<Memory>& code) {
    switch (op >= kAdvance ? op & 0xc0 : op) {
      case kAdvance:
        return Advance(op & 0x3f);
      case kAdvance1:
        return Advance(code.Byte());
      case kAdvance2:
        return Advance(code.template Fixed<uint16_t>());
      case kAdvance4:
        return Advance(code.template Fixed<uint32_t>());
      case kSetLocation:
        location_ = code.Address(settings_.address_encoding);
        return;
      case kOffset:
        return Set(op & 0x3f, FromCfa(code.Unsigned()).Loaded());
      case kRestore:
        return Restore(op & 0x3f);
      case kRememberState:
        if (depth_ == remembered_.size()) return code.Fail();
        remembered_[depth_++] = row_;
        return;
      case kRestoreState:
        if (depth_ == 0) return code.Fail();
        row_ = remembered_[--depth_];
        return;
      case kCfaOffset:
        return SetCfa(row_.cfa, code.Unsigned());
      case kCfaOffsetSigned:
        return SetCfa(row_.cfa, code.Signed() * settings_.data_alignment);
      case kCfaExpression:
        row_.cfa = Expression(code);
        return;
      case kToggleSigning:  // Every return address is stripped of its signature anyway.
        return;
      case kArgumentsSize:
        code.Unsigned();
        return;
      default:
        return ExecuteOnRegister(op, code.Unsigned(), code);
    }
  }

  void ExecuteOnRegister(uint8_t op, uint64_t reg, DwarfCursor<Memory>& code) {
    switch (op) {
      case kCfa:
        return SetCfa(FrameValue::OfRegister(reg, 0), code.Unsigned());
      case kCfaSigned:
        return SetCfa(FrameValue::OfRegister(reg, 0), code.Signed() * settings_.data_alignment);
      case kCfaRegister:
        if (row_.cfa.load) return code.Fail();
        return SetCfa(FrameValue::OfRegister(reg, 0), row_.cfa.offset);
      case kOffsetExtended:
        return Set(reg, FromCfa(code.Unsigned()).Loaded());
      case kOffsetSigned:
        return Set(reg, FromCfa(code.Signed()).Loaded());
      case kValueOffset:
        return Set(reg, FromCfa(code.Unsigned()));
      case kValueOffsetSigned:
        return Set(reg, FromCfa(code.Signed()));
      case kExpression:
        return Set(reg, Expression(code).Loaded());
      case kValueExpression:
        return Set(reg, Expression(code));
      case kRegister:
        return Set(reg, FrameValue::OfRegister(code.Unsigned(), 0));
      case kSameValue:
        return Set(reg, FrameValue::OfRegister(reg, 0));
      case kUndefined:
        return Set(reg, {.base = Base::kUndefined});
      case kRestoreExtended:
        return Restore(reg);
      default:
        return code.Fail();
    }
  }

  void Advance(uint64_t steps) { location_ += steps * settings_.code_alignment; }

  [[nodiscard]] FrameValue FromCfa(uint64_t steps) const {
    return FrameValue::Of(Base::kCfa, steps * settings_.data_alignment);
  }

  FrameValue Expression(DwarfCursor<Memory>& code) const {
    return ReduceExpression(code.Take(code.Unsigned()), pc_);
  }

  void SetCfa(FrameValue from, uint64_t offset) {
    row_.cfa = from.load ? FrameValue{} : FrameValue::Of(from.base, offset);
  }

  void Set(uint64_t reg, FrameValue value) {
    if (reg == arch::kDwarfFp) row_.fp = value;
    if (reg == settings_.return_register) row_.pc = value;
  }

  void Restore(uint64_t reg) { Set(reg, reg == arch::kDwarfFp ? initial_.fp : initial_.pc); }

  const CfiSettings& settings_;
  uintptr_t location_;
  uintptr_t pc_;
  CallerRegisters row_;
  CallerRegisters initial_;
  std::array<CallerRegisters, 4> remembered_;  // compilers nest one deep
  size_t depth_ = 0;
};

}  // namespace spanprof::agent
