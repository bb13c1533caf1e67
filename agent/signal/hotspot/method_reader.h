// Reads HotSpot's methods, and copies their names into a MethodTable. Signal-safe.
#pragma once

#include <cstdint>

#include "agent/arch/java_frames.h"
#include "agent/base/memory_reader.h"
#include "agent/signal/fingerprint.h"
#include "agent/signal/hotspot/compressed_stream.h"
#include "agent/signal/hotspot/method_table.h"
#include "agent/signal/hotspot/vm_layout.h"

namespace spanprof::agent {

// The parts of one Method, all null if the pointer led to none.
struct VmMethod {
  [[nodiscard]] bool valid() const { return name != 0; }

  uintptr_t address = 0;
  uintptr_t const_method = 0;
  uintptr_t pool = 0;
  uintptr_t class_name = 0;
  uintptr_t name = 0;
};

template <MemoryReader Memory>
class MethodReader {
 public:
  MethodReader(const Memory& memory, const VmLayout& layout) : memory_(memory), layout_(layout) {}

  [[nodiscard]] VmMethod Open(uintptr_t address) const {
    const VmLayout::Method& fields = layout_.method;
    VmMethod method{.address = address};
    if (!Follow(address, fields.const_method, method.const_method) ||
        !Follow(method.const_method, fields.constants, method.pool)) {
      return {};
    }
    uintptr_t holder = 0;
    const bool whole = Follow(method.pool, fields.pool_holder, holder) &&
                       Follow(holder, fields.class_name, method.class_name) &&
                       Follow(method.pool, EntryOffset(method, fields.name_index), method.name);
    return whole ? method : VmMethod{};
  }

  [[nodiscard]] bool IsNative(const VmMethod& method) const {
    return (Short(method.address + layout_.method.access_flags) & kNativeFlag) != 0;
  }

  // Negative unless the pointer is within the method's bytecodes.
  [[nodiscard]] int32_t BciOf(const VmMethod& method, uintptr_t bytecode_pointer) const {
    const uintptr_t bci = bytecode_pointer - method.const_method - layout_.method.bytecodes;
    return bci < CodeSize(method) ? static_cast<int32_t>(bci) : -1;
  }

  [[nodiscard]] bool EntersContinuation(const VmMethod& method) const {
    return StartsWith(Word(method.name + layout_.symbol.body), "enterSpe") &&
           StartsWith(Word(method.class_name + layout_.symbol.body), "jdk/inte");
  }

  // Open() only follows pointers. This reads all the names, so it is for a method's first sight.
  [[nodiscard, gnu::noinline]] bool HasNames(const VmMethod& method) const {
    const uintptr_t descriptor = DescriptorOf(method);
    return Byte(descriptor + layout_.symbol.body) == '(' && IsText(descriptor) &&
           IsText(method.class_name) && IsText(method.name);
  }

  // 0 if the table is full, or unless HasNames(). Addresses are reused once a class is unloaded, so
  // the fingerprint takes in the random hashes that the JVM gives to names.
  uint64_t Intern(const VmMethod& method, MethodTable::Lease& table) const {
    const uint64_t hashes =
        (uint64_t{Short(method.class_name + layout_.symbol.hash)} << 48) |
        (uint64_t{Short(method.name + layout_.symbol.hash)} << 32) |
        (uint64_t{Short(method.const_method + layout_.method.signature_index)} << 16) |
        CodeSize(method);
    // The low bits pick the slot. Neighbouring methods get neighbouring ones, which spares cache
    // misses.
    const uint64_t fingerprint =
        (Fingerprint(method.address, method.class_name, method.name, hashes) << kSlotBits) |
        ((method.address >> 5) % (1 << kSlotBits));
    const uint64_t id = table.Find(fingerprint);
    return id != 0 ? id : Copy(method, fingerprint, table);
  }

  // For the name of a stub, which ends in a NUL.
  uint64_t InternText(uintptr_t text, MethodTable::Lease& table) const {
    uint16_t size = 0;
    while (size < kMaxStubName && Byte(text + size) != 0) ++size;
    return table.AddName(Fingerprint(text, Word(text)), size,
                         [&](char* out) { CopyBytes(text, size, out); });
  }

 private:
  static constexpr int kSlotBits = MethodTable::kSlotBits;
  static constexpr uint16_t kNativeFlag = 0x100;
  static constexpr uint16_t kModifiers = 0x1dff;
  static constexpr uint8_t kHasLinesFlag = 1;
  static constexpr uint16_t kMaxStubName = 100;
  static constexpr uint32_t kMaxLines = UINT16_MAX;

  [[gnu::noinline]] uint64_t Copy(const VmMethod& method, uint64_t fingerprint,
                                  MethodTable::Lease& table) const {
    if (!HasNames(method)) return 0;
    const VmLayout::Symbol& symbol = layout_.symbol;
    const uintptr_t descriptor = DescriptorOf(method);
    MethodRecord header{.line_count = 0,
                        .class_size = Short(method.class_name + symbol.length),
                        .name_size = Short(method.name + symbol.length),
                        .descriptor_size = Short(descriptor + symbol.length),
                        .modifiers = static_cast<uint16_t>(
                            Short(method.address + layout_.method.access_flags) & kModifiers)};
    ForEachLine(method, kMaxLines, [&](MethodRecord::Line) { ++header.line_count; });
    return table.Add(fingerprint, header, [&](MethodRecord& record) {
      MethodRecord::Line* next = record.lines().data();
      ForEachLine(method, header.line_count, [&](MethodRecord::Line line) { *next++ = line; });
      char* out = CopyBytes(method.class_name + symbol.body, header.class_size, record.text());
      out = CopyBytes(method.name + symbol.body, header.name_size, out);
      CopyBytes(descriptor + symbol.body, header.descriptor_size, out);
    });
  }

  // The table follows the bytecodes: one byte for two small steps, or an escape and two varints.
  template <typename Visit>
  void ForEachLine(const VmMethod& method, uint32_t limit, const Visit& visit) const {
    if ((Byte(method.const_method + layout_.method.flags) & kHasLinesFlag) == 0) return;
    CompressedStream stream(memory_,
                            method.const_method + layout_.method.bytecodes + CodeSize(method),
                            layout_.varint_bias);
    MethodRecord::Line line{};
    for (uint8_t steps = stream.Byte(); steps != 0 && limit-- > 0; steps = stream.Byte()) {
      line.first_bci += steps == 0xff ? stream.Signed() : steps >> 3;
      line.line += steps == 0xff ? stream.Signed() : steps & 7;
      visit(line);
    }
  }

  // Modified UTF-8 has no 0. Unmapped memory has nothing else, at the cost of a fault for each.
  [[nodiscard]] bool IsText(uintptr_t symbol) const {
    const uint16_t size = Short(symbol + layout_.symbol.length);
    for (uint16_t i = 0; i < size; ++i) {
      if (Byte(symbol + layout_.symbol.body + i) == 0) return false;
    }
    return size > 0;
  }

  char* CopyBytes(uintptr_t from, size_t size, char* out) const {
    for (size_t i = 0; i < size; ++i) *out++ = static_cast<char>(Byte(from + i));
    return out;
  }

  // Checking first spares a fault for most values that are no pointers.
  bool Follow(uintptr_t object, uintptr_t field, uintptr_t& target) const {
    target = LooksLikePointer(object) ? Word(object + field) : 0;
    return LooksLikePointer(target);
  }
  static bool LooksLikePointer(uintptr_t value) { return value > 0xffff && value % 4 == 0; }

  [[nodiscard]] uintptr_t EntryOffset(const VmMethod& method, uint32_t index_field) const {
    return layout_.method.pool_entries + (Short(method.const_method + index_field) * arch::kWord);
  }
  [[nodiscard]] uintptr_t DescriptorOf(const VmMethod& method) const {
    return Word(method.pool + EntryOffset(method, layout_.method.signature_index));
  }
  [[nodiscard]] uint16_t CodeSize(const VmMethod& method) const {
    return Short(method.const_method + layout_.method.code_size);
  }
  [[nodiscard]] uintptr_t Word(uintptr_t address) const { return ReadWord(memory_, address); }
  [[nodiscard]] uint16_t Short(uintptr_t address) const {
    return memory_.template Read<uint16_t>(address);
  }
  [[nodiscard]] uint8_t Byte(uintptr_t address) const {
    return memory_.template Read<uint8_t>(address);
  }

  const Memory& memory_;
  const VmLayout& layout_;
};

}  // namespace spanprof::agent
