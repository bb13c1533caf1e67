// A JVM in 64 KB of bytes, with one thread whose calls push frames as HotSpot's do on the
// walked CPU.
#pragma once

#include <array>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "agent/arch/java_frames.h"
#include "agent/signal/hotspot/frozen_callers.h"
#include "agent/signal/hotspot/vm_layout.h"
#include "tests/unit/agent/byte_memory.h"

namespace spanprof::agent {

class MadeUpJvm {
 public:
  static constexpr uint32_t kCompiledFrameBytes = 48;
  static constexpr uint32_t kEntry = 8;  // after the check of the receiver
  static constexpr uint32_t kDeoptHandler = 120;
  static constexpr uint32_t kOriginalPcSlot = 8;
  static constexpr uint32_t kMountedId = 56;      // in the thread
  static constexpr uintptr_t kNativePc = 0x5000;  // in no library

  struct Inlined {
    uintptr_t method;
    uint32_t bci;
  };
  struct Site {
    uint32_t offset;
    std::vector<Inlined> scopes;  // outermost first
  };
  struct Code {
    uintptr_t blob;
    uintptr_t start;
    uintptr_t scopes;
  };

  // With no `base`, the addresses are real ones, which any MemoryReader can read.
  explicit MadeUpJvm(uint8_t varint_bias = 0, uintptr_t base = 0) {
    memory.bytes.resize(0x10000);
    memory.base = base = base != 0 ? base : reinterpret_cast<uintptr_t>(memory.bytes.data());
    next_data_ = base;
    next_block_ = base + 0x4800;
    thread = Allocate(64);
    cpu.sp = base + memory.bytes.size() - 64;
    Put(thread + 24, base + memory.bytes.size());
    layout.thread = {.anchor = 0, .stack_base = 24, .deoptimized_frames = 32};
    layout.anchor = {.sp = 0, .pc = 8, .fp = 16, .in_call_wrapper = 8};
    layout.code_cache = {base + 0x4000, base + 0x8000};
    layout.code_heaps[0] = {{next_block_, layout.code_cache.end}, Allocate(256), 6};
    Write(layout.code_heaps[0].segment_map, std::string(256, '\xff'));
    layout.blob = {16, 8, 0, 8, {.offset_field = 12}};
    const auto offset = [](uint32_t field) { return BlobAddress{.offset_field = field}; };
    // clang-format off
    layout.nmethod = {16, 24, 28, 32, 40, {.pointer_field = 48},
                      offset(56), offset(60), offset(64), offset(68), offset(68), offset(72), 76};
    // clang-format on
    layout.pc_desc = {8, 0, 4};
    layout.method = {0, 8, 0, 8, 10, 12, 14, 16, 0, 8, 0, 0};
    layout.symbol = {0, 2, 4};
    layout.interpreter = {base + 0x4000, base + 0x4400};
    layout.interpreter_prologues[0] = {base + 0x4000, base + 0x4040};
    layout.bytecode_pointer = arch::kBytecodePointerOffset;
    layout.call_stub_return = base + 0x4400;
    layout.varint_bias = varint_bias;
  }

  template <typename T>
  void Put(uintptr_t address, T value) {
    Write(address, {reinterpret_cast<const char*>(&value), sizeof(value)});
  }
  void Write(uintptr_t address, std::string_view text) {
    memory.bytes.replace(address - memory.base, text.size(), text);
  }
  [[nodiscard]] uintptr_t Word(uintptr_t address) const { return memory.Read<uint64_t>(address); }

  [[nodiscard]] std::string Varint(uint32_t value) const {
    const uint32_t low_values = 192 - layout.varint_bias;
    std::string bytes;
    for (; value >= low_values; value = (value - low_values) / 64) {
      bytes += static_cast<char>(192 + ((value - low_values) % 64));
    }
    return bytes + static_cast<char>(value + layout.varint_bias);
  }

  // Has 1000 bytes of bytecode if it has `lines`, 16 if not, and none if it is native.
  uintptr_t Method(std::string_view name, uint16_t flags = 1, std::string_view lines = "",
                   std::string_view holder = "app/Main") {
    const uintptr_t klass = Allocate(8);
    Put(klass, Symbol(holder));
    const uintptr_t pool = Allocate(32);
    Put(pool, klass);
    Put(pool + 16, Symbol(name));
    Put(pool + 24, Symbol("()V"));
    const uint16_t size = (flags & 0x100) != 0 ? 0 : lines.empty() ? 16 : 1000;
    const uintptr_t fixed = Allocate(16 + size + lines.size() + 1);
    Put(fixed, pool);
    Put(fixed + 8, std::array<uint16_t, 4>{!lines.empty(), size, 1, 2});
    Write(fixed + 16 + size, lines);
    const uintptr_t method = Allocate(16);
    Put(method, fixed);
    Put(method + 8, flags);
    return method;
  }
  [[nodiscard]] uintptr_t PoolOf(uintptr_t method) const { return Word(Word(method)); }
  [[nodiscard]] uintptr_t NameOf(uintptr_t method) const { return Word(PoolOf(method) + 16); }

  // Has room for 128 bytes of instructions.
  Code Blob(std::string_view name, uint32_t frame_bytes) {
    constexpr uint8_t kSegments = 8;
    const VmLayout::CodeHeap& heap = layout.code_heaps[0];
    for (uint8_t i = 0; i < kSegments; ++i) {
      Put(heap.segment_map + ((next_block_ - heap.range.begin) / 64) + i, i);
    }
    Put(next_block_ + 8, true);
    const uintptr_t blob = next_block_ + 16;
    next_block_ += uintptr_t{kSegments} * 64;
    const uintptr_t text = Allocate(name.size() + 1);
    Write(text, name);
    Put(blob, text);
    Put(blob + 8, std::array<uint32_t, 2>{frame_bytes / 8, 80});
    Write(blob + 80, std::string(128, '\x90'));
    return {.blob = blob, .start = blob + 80, .scopes = 0};
  }

  Code Compile(uintptr_t method, const std::vector<Site>& sites, uint32_t level = 4,
               std::string_view kind = "nmethod") {
    Code code = Blob(kind, kCompiledFrameBytes);
    constexpr uint32_t kMetadata = 208;
    constexpr uint32_t kSites = 304;
    const auto sites_end = static_cast<uint32_t>(kSites + (sites.size() * 8));
    Put(code.blob + 16, method);
    Put(code.blob + 24, std::array<uint32_t, 3>{level, UINT32_MAX, kOriginalPcSlot});
    Put(code.blob + 48, code.start + kEntry);
#if SPANPROF_WALKS_AARCH64
    // sub sp, sp, #48; stp x29, x30, [sp, #32]
    Put(code.start + kEntry, std::array{0xD100C3FFU, 0xA9027BFDU});
#else
    Write(code.start + kEntry, "\x55\x48\x83\xec\x20");  // push rbp; sub rsp, 32
    // HotSpot's code ends in hlt too. Without it, the addresses behind it would be run as code.
    Write(code.start + 127, "\xf4");
#endif
    Put(code.blob + 56,
        std::array<uint32_t, 5>{80 + kDeoptHandler, 0, kSites, sites_end, kMetadata});
    Put(code.blob + 76, ++compilations_);
    std::string scopes = "-";  // offset 0 means none
    uintptr_t next_site = code.blob + kSites;
    uint32_t methods = 0;
    for (const Site& site : sites) {
      uint32_t scope = 0;
      for (const Inlined& inlined : site.scopes) {
        Put(code.blob + kMetadata + (methods++ * arch::kWord), inlined.method);
        const std::string entry = Varint(scope) + Varint(methods) + Varint(inlined.bci + 1);
        scope = scopes.size();
        scopes += entry;
      }
      Put(next_site, std::array<uint32_t, 2>{site.offset, scope});
      next_site += 8;
    }
    Write(code.scopes = next_site, scopes);
    return code;
  }

  // The rest runs the thread: each call is made from where the last one left it.

  void Push(uintptr_t word) { Put(cpu.sp -= arch::kWord, word); }

  // Does what the instruction does, and nothing else.
  void Call(uintptr_t target) {
    cpu.entry_sender_sp = cpu.sp;
#if SPANPROF_WALKS_AARCH64
    cpu.link = cpu.pc;
#else
    Push(cpu.pc);
#endif
    cpu.pc = target;
  }

  // The call stub, which takes over the thread's anchor. Gives where it keeps it.
  uintptr_t EnterJava() {
    for (const uintptr_t field : {16, 8, 0}) {
      Push(Word(thread + field));
      Put(thread + field, uintptr_t{0});
    }
    Push(thread);
    const uintptr_t wrapper = cpu.sp;
    cpu.pc = kNativePc;
    CallWithFramePointer(layout.call_stub_return);
    cpu.sp -= 96;
    Put(cpu.fp + arch::kCallWrapperOffset, wrapper);
    return wrapper + layout.anchor.in_call_wrapper;
  }

  void CallWithFramePointer(uintptr_t target) {
    Call(target);
#if SPANPROF_WALKS_AARCH64
    Push(cpu.link | signature);
#endif
    Push(cpu.fp);
    cpu.fp = cpu.sp;
  }

  void Interpret(uintptr_t method, uint32_t bci) {
    CallWithFramePointer(layout.interpreter.begin + 0x200);
    const uintptr_t bytecode = Word(method) + layout.method.bytecodes + bci;
    while (cpu.sp >= cpu.fp + layout.bytecode_pointer) Push(0);
    Put(cpu.fp + arch::kSenderSpOffset, cpu.entry_sender_sp);
    Put(cpu.fp + arch::kMethodOffset, method);
    Put(cpu.fp + layout.bytecode_pointer, bytecode);
  }

  void Run(const Code& code, uint32_t offset) {
    CallWithFramePointer(code.start + offset);
    cpu.sp -= kCompiledFrameBytes - 16;
    cpu.fp = 42;  // compiled code uses it like any other register
  }

  void LeaveJava() {
    Put(thread, std::array<uintptr_t, 3>{cpu.sp, cpu.pc, cpu.fp});
    CallWithFramePointer(kNativePc);
#if SPANPROF_WALKS_AARCH64
    cpu.link = kNativePc;  // It has made a call of its own.
#endif
  }

  // Makes the frames from the innermost up to `outer`, the sp before them, a chunk of frozen ones.
  AddressRange Freeze(uintptr_t outer) {
    Put(cpu.sp - 16, std::array<uintptr_t, 2>{cpu.fp, cpu.pc});
    const auto words = [](uintptr_t from, uintptr_t to) {
      return static_cast<intptr_t>(to - from) / 8;
    };
    for (uintptr_t sp = cpu.sp; sp < outer;) {
      if (!layout.interpreter.Contains(arch::PlainPc(Word(sp - 8)))) {
        sp += kCompiledFrameBytes;
        continue;
      }
      const uintptr_t fp = Word(sp - 16);
      Put(sp - 16, words(sp - 16, fp));
      Put(fp + arch::kSenderSpOffset, words(fp, Word(fp + arch::kSenderSpOffset)));
      Put(fp + arch::kLocalsOffset, words(fp, fp + 8));
      sp = fp + 16;
    }
    const AddressRange chunk{cpu.sp, outer};
    cpu.sp -= 32;
    return chunk;
  }

  // Makes the chunks, innermost first, those of a continuation that the thread runs in Java.
  ContinuationLayout Mount(std::span<const AddressRange> chunks) {
    const auto refer = [&](uintptr_t target, size_t size) {
      const uintptr_t object = Allocate(size);
      Put(object, target);
      return object;
    };
    uintptr_t tail = 0;
    for (const AddressRange& chunk : chunks | std::views::reverse) {
      tail = refer(tail, 16);
      const auto index = [&](uintptr_t at) { return static_cast<uint32_t>((at - tail - 16) / 8); };
      Put(tail + 8, std::array{index(chunk.begin), index(chunk.end)});
    }
    Put(thread + 40, FrozenCallers<ByteMemory>::kInJava);
    Put(thread + 48, refer(refer(refer(tail, 8), 8), 8));
    Put(thread + kMountedId, int64_t{77});
    const uintptr_t heap = Allocate(8);
    return {40, 48, 0, 0, 0, 8, 12, std::nullopt, 16, std::nullopt, heap, heap + 4};
  }

  ByteMemory memory;
  VmLayout layout{};
  arch::Registers cpu{};
  uintptr_t thread;
  // What pointer authentication adds to saved return addresses, on AArch64.
  uintptr_t signature = uintptr_t{0x5A} << arch::kCodeAddressBits;

 private:
  uintptr_t Allocate(size_t size) {
    const uintptr_t address = next_data_;
    next_data_ += (size + 7) / 8 * 8;
    return address;
  }

  uintptr_t Symbol(std::string_view text) {
    const uintptr_t symbol = Allocate(4 + text.size());
    Put(symbol, std::array<uint16_t, 2>{static_cast<uint16_t>(text.size()), ++last_hash_});
    Write(symbol + 4, text);
    return symbol;
  }

  uintptr_t next_data_;
  uintptr_t next_block_;
  uint32_t compilations_ = 0;
  uint16_t last_hash_ = 0;
};

}  // namespace spanprof::agent
