// Finds and reads the blobs of code that HotSpot generates. Signal-safe.
#pragma once

#include <cstdint>

#include "agent/arch/java_frames.h"
#include "agent/base/code_blob.h"
#include "agent/base/memory_reader.h"
#include "agent/signal/hotspot/compressed_stream.h"
#include "agent/signal/hotspot/vm_layout.h"

namespace spanprof::agent {

// One method among those that are inlined at a pc.
struct Scope {
  uint32_t caller;  // 0 for the outermost
  uintptr_t method;
  int32_t bci;
};

template <MemoryReader Memory>
class CodeCache {
 public:
  CodeCache(const Memory& memory, const VmLayout& layout) : memory_(memory), layout_(layout) {}

  [[nodiscard]] CodeBlob Find(uintptr_t pc) const {
    if (layout_.interpreter.Contains(pc)) return {.kind = CodeKind::kInterpreter};
    const uintptr_t block = BlockAt(pc);
    if (block == 0 || memory_.template Read<uint8_t>(block + layout_.blob.block_used) == 0)
      return {};
    const uintptr_t blob = block + layout_.blob.block_header_size;
    return {blob, Classify(blob)};
  }

  [[nodiscard]] uintptr_t Name(CodeBlob blob) const {
    return Word(blob.address + layout_.blob.name);
  }
  [[nodiscard]] uintptr_t FrameBytes(CodeBlob blob) const {
    const int32_t words = Int(blob.address + layout_.blob.frame_size);
    return words > 0 ? words * arch::kWord : 0;
  }

  // The rest is for compiled methods and native wrappers.

  [[nodiscard]] uintptr_t Method(CodeBlob blob) const {
    return Word(blob.address + layout_.nmethod.method);
  }
  [[nodiscard]] bool IsOptimized(CodeBlob blob) const {
    return memory_.template Read<uint8_t>(blob.address + layout_.nmethod.level) > kLastC1Level;
  }
  // Tells the code from any that had its address before.
  [[nodiscard]] uint32_t CompileId(CodeBlob blob) const {
    return Int(blob.address + layout_.nmethod.compile_id);
  }
  [[nodiscard]] bool IsOsr(CodeBlob blob) const {
    return Int(blob.address + layout_.nmethod.entry_bci) >= 0;
  }

  // Where the code that builds the frame starts.
  [[nodiscard]] uintptr_t Entry(CodeBlob blob) const {
    if (IsOsr(blob)) return Word(blob.address + layout_.nmethod.osr_entry);
    return Resolve(blob, layout_.nmethod.verified_entry);
  }

  [[nodiscard]] bool IsDeoptHandler(CodeBlob blob, uintptr_t pc) const {
    return pc == Resolve(blob, layout_.nmethod.deopt_handler) ||
           pc == Resolve(blob, layout_.nmethod.method_handle_deopt_handler);
  }

  // Deoptimization redirects a frame's return, and keeps the true pc in the frame.
  [[nodiscard]] uintptr_t OriginalPc(CodeBlob blob, const FramePosition& frame) const {
    if (!IsDeoptHandler(blob, frame.pc)) return frame.pc;
    return arch::PlainPc(Word(frame.sp + Int(blob.address + layout_.nmethod.original_pc)));
  }

  struct Site {
    uint32_t scope = 0;  // the innermost, or 0 if the compiler left none
    bool exact = false;  // as it is for every call of a Java method
  };

  // The first described position at or after `pc`.
  [[nodiscard]] Site SiteAt(CodeBlob blob, uintptr_t pc) const {
    const VmLayout::PcDesc& fields = layout_.pc_desc;
    const uintptr_t first = Resolve(blob, layout_.nmethod.pc_descs);
    const auto count =
        static_cast<uint32_t>(Resolve(blob, layout_.nmethod.pc_descs_end) - first) / fields.size;
    const auto offset = static_cast<int32_t>(pc - Resolve(blob, layout_.blob.code));
    uintptr_t low = 0;
    for (uintptr_t high = count; low < high;) {
      const uintptr_t middle = (low + high) / 2;
      if (Int(first + (middle * fields.size) + fields.pc) < offset) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    if (low == count) return {};
    const uintptr_t found = first + (low * fields.size);
    return {.scope = static_cast<uint32_t>(Int(found + fields.scope)),
            .exact = Int(found + fields.pc) == offset};
  }

  [[nodiscard]] Scope ScopeAt(CodeBlob blob, uint32_t offset) const {
    CompressedStream stream(memory_, Resolve(blob, layout_.nmethod.scopes) + offset,
                            layout_.varint_bias);
    const uint32_t caller = stream.Unsigned();
    const uintptr_t index = stream.Unsigned();
    return {.caller = caller,
            .method = Word(Resolve(blob, layout_.nmethod.metadata) + ((index - 1) * arch::kWord)),
            .bci = static_cast<int32_t>(stream.Unsigned() - 1)};
  }

 private:
  static constexpr uint8_t kLastC1Level = 3;
  static constexpr uint8_t kFreeSegment = 0xff;
  static constexpr int kMaxHops = 4096;

  [[nodiscard]] const VmLayout::CodeHeap* HeapAt(uintptr_t pc) const {
    for (const VmLayout::CodeHeap& heap : layout_.code_heaps) {
      if (heap.range.Contains(pc)) return &heap;
    }
    return nullptr;
  }

  // Each segment's byte says how far back to look for the start of its block.
  [[nodiscard]] uintptr_t BlockAt(uintptr_t pc) const {
    const VmLayout::CodeHeap* heap = HeapAt(pc);
    if (heap == nullptr) return 0;
    uintptr_t segment = (pc - heap->range.begin) >> heap->log2_segment_size;
    for (int hops = 0; hops < kMaxHops; ++hops) {
      const auto distance = memory_.template Read<uint8_t>(heap->segment_map + segment);
      if (distance == kFreeSegment || distance > segment) return 0;
      if (distance == 0) return heap->range.begin + (segment << heap->log2_segment_size);
      segment -= distance;
    }
    return 0;
  }

  [[nodiscard]] CodeKind Classify(uintptr_t blob) const {
    const uintptr_t name = Word(blob + layout_.blob.name);
    const uint64_t start = Word(name);
    if (StartsWith(start, "nmethod\0")) return CodeKind::kCompiled;
    if (StartsWith(start, "native n")) return CodeKind::kNativeWrapper;
    if (StartsWith(start, "I2C/C2I") || StartsWith(start, "MethodHa")) return CodeKind::kAdapter;
    if (StartsWith(start, "vtable") || StartsWith(start, "InlineCa")) return CodeKind::kDispatch;
    if (StartsWith(start, "Safepoin")) return CodeKind::kSafepoint;
    if (!StartsWith(start, "StubRout")) return start == 0 ? CodeKind::kNone : CodeKind::kStub;
    const bool thaws = StartsWith(Word(name + sizeof("StubRoutines")), "(continu");
    return thaws ? CodeKind::kContinuation : CodeKind::kRoutines;
  }

  [[nodiscard]] uintptr_t Resolve(CodeBlob blob, BlobAddress place) const {
    uintptr_t address = place.pointer_field == BlobAddress::kAbsent
                            ? blob.address
                            : Word(blob.address + place.pointer_field);
    if (place.offset_field != BlobAddress::kAbsent)
      address += Int(blob.address + place.offset_field);
    if (place.short_offset_field != BlobAddress::kAbsent)
      address += memory_.template Read<uint16_t>(blob.address + place.short_offset_field);
    return address;
  }

  [[nodiscard]] uintptr_t Word(uintptr_t address) const { return ReadWord(memory_, address); }
  [[nodiscard]] int32_t Int(uintptr_t address) const {
    return static_cast<int32_t>(memory_.template Read<uint32_t>(address));
  }

  const Memory& memory_;
  const VmLayout& layout_;
};

}  // namespace spanprof::agent
