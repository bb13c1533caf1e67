// Finds a pc in a library's .eh_frame_hdr and .eh_frame. Signal-safe.
#pragma once

#include <cstdint>

#include "agent/arch/dwarf_registers.h"
#include "agent/signal/native/cfi_interpreter.h"
#include "agent/signal/native/dwarf_cursor.h"
#include "agent/signal/native/unwind_rule.h"

namespace spanprof::agent {
namespace eh_frame {

// The address of the last function entry (FDE) that starts at or before `pc`, or 0.
template <MemoryReader Memory>
uintptr_t FindEntry(const Memory& memory, uintptr_t header, uintptr_t pc) {
  constexpr uint8_t kPairsOfInt32FromHeader = 0x3b;  // the only table that linkers write
  DwarfCursor in(memory, header, UINTPTR_MAX);
  if (in.Byte() != 1) return 0;
  const uint8_t pointer_encoding = in.Byte();
  const uint8_t count_encoding = in.Byte();
  if (in.Byte() != kPairsOfInt32FromHeader) return 0;
  in.Number(pointer_encoding);
  uint64_t high = in.Number(count_encoding);
  if (!in.ok() || high > UINT32_MAX) return 0;
  uintptr_t entry = 0;
  for (uint64_t low = 0; low < high;) {
    const uint64_t middle = (low + high) / 2;
    const uint64_t pair = memory.template Read<uint64_t>(in.position() + (middle * 8));
    if (header + static_cast<int32_t>(pair) <= pc) {
      entry = header + static_cast<int32_t>(pair >> 32);
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return entry;
}

// The body of the FDE or CIE at `address`.
template <MemoryReader Memory>
DwarfCursor<Memory> OpenEntry(const Memory& memory, uintptr_t address) {
  constexpr uint64_t kMaxSize = 1 << 18;  // bounds the time that a corrupt table can take
  DwarfCursor in(memory, address, address + kMaxSize);
  return in.Take(in.template Fixed<uint32_t>());
}

// Leaves `cie` at its instructions, or failed.
template <MemoryReader Memory>
CfiSettings ReadSettings(DwarfCursor<Memory>& cie) {
  CfiSettings settings;
  if (cie.template Fixed<uint32_t>() != 0) cie.Fail();
  if (const uint8_t version = cie.Byte(); version != 1 && version != 3) cie.Fail();
  DwarfCursor letters = cie;
  while (cie.Byte() != 0) {
  }
  settings.code_alignment = cie.Unsigned();
  settings.data_alignment = cie.Signed();
  settings.return_register = cie.Byte();
  uint8_t letter = letters.Byte();
  if (letter == 0) return settings;
  if (letter != 'z') cie.Fail();
  settings.has_augmentation_data = true;
  DwarfCursor data = cie.Take(cie.Unsigned());
  for (letter = letters.Byte(); letter != 0 && data.ok(); letter = letters.Byte()) {
    if (letter == 'R') {
      settings.address_encoding = data.Byte();
    } else if (letter == 'S') {
      settings.is_signal_frame = true;
    } else if (letter == 'P') {
      data.Number(data.Byte());
    } else if (letter == 'L') {
      data.Byte();
    } else if (letter != 'B' && letter != 'G') {  // AArch64's second key, and its tagged stacks
      data.Fail();
    }
  }
  if (!data.ok()) cie.Fail();
  return settings;
}

}  // namespace eh_frame

// The rule at `pc`, from the tables whose .eh_frame_hdr is at `header`.
template <MemoryReader Memory>
[[gnu::noinline]] UnwindRule FindUnwindRule(const Memory& memory, uintptr_t header, uintptr_t pc) {
  const uintptr_t entry = header == 0 ? 0 : eh_frame::FindEntry(memory, header, pc);
  if (entry == 0) return {};
  DwarfCursor fde = eh_frame::OpenEntry(memory, entry);
  const uintptr_t link = fde.position();
  const uint64_t distance = fde.template Fixed<uint32_t>();
  if (distance == 0) return {};
  DwarfCursor cie = eh_frame::OpenEntry(memory, link - distance);
  const CfiSettings settings = eh_frame::ReadSettings(cie);
  const uintptr_t start = fde.Address(settings.address_encoding);
  const uint64_t size = fde.Number(settings.address_encoding);
  if (settings.has_augmentation_data) fde.Take(fde.Unsigned());
  if (!cie.ok() || !fde.ok() || pc < start || pc - start >= size) return {};

  CallerRegisters caller = CfiInterpreter<Memory>(settings, start, pc).Run(cie, fde);
  // At the `ret` of a frame that realigned the stack, GCC still says that fp is saved where fp
  // points, although it has been popped.
  if (caller.cfa.base == FrameValue::Base::kSp && caller.cfa.offset == arch::kEmptyFrameSize &&
      !caller.cfa.load && caller.fp.base == FrameValue::Base::kFp) {
    caller.fp = CallerRegisters{}.fp;
  }
  return {.function = start + (settings.is_signal_frame ? arch::kSignalTrampolinePadding : 0),
          .caller = caller,
          .is_signal_frame = settings.is_signal_frame};
}

}  // namespace spanprof::agent
