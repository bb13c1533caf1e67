// Walks a made-up JVM whose memory and registers the input has damaged.
#include <array>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <ranges>
#include <vector>

#include "agent/signal/hotspot/frozen_callers.h"
#include "agent/signal/hotspot/frozen_walk.h"
#include "agent/signal/hotspot/vm_walk.h"
#include "tests/fuzz/mutation.h"
#include "tests/unit/walker/made_up_jvm.h"

namespace spanprof::agent {
namespace {

// A stack with every kind of frame, the registers at each of its calls, and the words that matter.
struct Image {
  Image() {
    const uintptr_t outer = jvm.Method("outer", 1, "\x09\xff\x05\x07\x12");
    const uintptr_t inner = jvm.Method("inner");
    const auto compiled = jvm.Compile(outer, {{40, {{outer, 3}, {inner, 5}}}, {60, {{outer, 9}}}});
#if SPANPROF_WALKS_AARCH64
    jvm.Put(compiled.start + 68, std::array{0xA9427BFDU, 0x9100C3FFU, 0xF9401788U, 0xD65F03C0U});
#else
    jvm.Write(compiled.start + 70, "\x48\x83\xc4\x20\x5d\x41\x85\x02\xc3");
#endif
    const auto enter = jvm.Compile(jvm.Method("enterSpecial", 0x100, "", "jdk/internal/vm/C"), {},
                                   0, "native nmethod");
    jvm.EnterJava();
    jvm.Interpret(outer, 1);
    jvm.Run(enter, 40);
    for (const char* name : {"RuntimeStub", "SafepointBlob", "I2C/C2I adapters", "vtable chunks",
                             "StubRoutines (1)", "StubRoutines (continuation stubs)"}) {
      jvm.Interpret(inner, 2);
      stops.push_back(jvm.cpu);
      jvm.Run(compiled, 40);
      stops.push_back(jvm.cpu);
      const arch::Registers before = jvm.cpu;
      jvm.Call(jvm.Blob(name, MadeUpJvm::kCompiledFrameBytes).start);
      stops.push_back(jvm.cpu);
      jvm.cpu = before;
    }
    jvm.Run(jvm.Blob("RuntimeStub", MadeUpJvm::kCompiledFrameBytes), 8);
    jvm.LeaveJava();
    jvm.EnterJava();
    jvm.Run(compiled, 60);
    jvm.Interpret(jvm.Method("read", 0x101), 0);
    jvm.LeaveJava();
    stops.insert(stops.begin(), {arch::Registers{}, jvm.cpu});
    for (AddressRange& chunk : chunks | std::views::reverse) {
      const uintptr_t bottom = jvm.cpu.sp;
      jvm.Interpret(outer, 2);
      jvm.Run(compiled, 40);
      jvm.Interpret(inner, 3);
      chunk = jvm.Freeze(bottom);
    }
    continuations = jvm.Mount(chunks);
    for (size_t offset = 0; offset < jvm.memory.bytes.size(); offset += 8) {
      if (jvm.Word(jvm.memory.base + offset) != 0) used.push_back(offset);
    }
  }

  MadeUpJvm jvm{1, 0x100000};
  std::vector<arch::Registers> stops;
  std::array<AddressRange, 2> chunks;
  ContinuationLayout continuations{};
  std::vector<size_t> used;
};

void Require(bool holds) {
  if (!holds) std::abort();
}

void CheckRecord(MethodRecord& record, FrameKind kind) {
  if (kind == FrameKind::kStub) return;
  Require(record.class_size > 0 && record.name_size > 0 && record.descriptor_size > 0);
  Require(record.text()[record.class_size + record.name_size] == '(');
}

void FuzzWalk(FuzzedDataProvider& input) {
  static const Image kImage;
  static const NativeUnwinder kNative;
  static ByteMemory memory;
  memory = kImage.jvm.memory;
  const auto options = input.ConsumeIntegral<uint8_t>();
  std::vector<Frame> frames(64 - (input.ConsumeIntegral<uint8_t>() % 64));
  auto words = std::bit_cast<std::array<uintptr_t, sizeof(arch::Registers) / 8>>(
      kImage.stops[input.ConsumeIntegral<uint8_t>() % kImage.stops.size()]);
  while (input.remaining_bytes() > 0) {
    const auto kind = input.ConsumeIntegral<uint8_t>();
    const size_t offset = kImage.used[input.ConsumeIntegral<uint16_t>() % kImage.used.size()];
    uintptr_t& word = words[kind / 4 % words.size()];
    if (kind % 4 == 0) {
      word += input.ConsumeIntegral<int16_t>();
    } else if (kind % 4 == 1) {
      word = ReadWord(memory, memory.base + offset);
    } else {
      Mutate(input, memory.bytes, offset + (kind / 4 % 32));
    }
  }

  const auto registers = std::bit_cast<arch::Registers>(words);
  MethodTable table((options & 1) != 0 ? 256 : 8192);
  // A chunk that is read while its thread runs can have any bounds.
  auto chunks = kImage.chunks;
  if ((options & 32) != 0) chunks[0] = {registers.sp, registers.fp};
  Walk walk = (options & 16) != 0
                  ? FrozenWalk(memory, kImage.jvm.layout, table, frames).Run(chunks)
                  : VmWalk(memory, {kImage.jvm.layout, kNative, table, (options & 2) == 0},
                           {(options & 4) == 0 ? kImage.jvm.thread : 0, (options & 8) != 0},
                           registers, frames)
                        .Run();
  if ((options & 64) != 0 && walk.end == StackEnd::kBadFrame) {
    memory.bytes.replace(kImage.jvm.thread - memory.base, 8, 8, '\0');  // back in Java
    walk = FrozenCallers(memory, kImage.jvm.layout, kImage.continuations)
               .Complete(kImage.jvm.thread, walk, table, frames);
  }
  Require(walk.depth >= 1 && walk.depth <= frames.size());
  // Each of these would be a signal.
  Require(memory.faults < 5000);
  const bool marked = frames[walk.depth - 1].kind == FrameKind::kEnd;
  Require(walk.end == StackEnd::kDepthLimit || marked == (walk.end != StackEnd::kWhole));
  for (const Frame& frame : std::span(frames).first(walk.depth)) {
    if (frame.kind >= FrameKind::kStub) CheckRecord(*table.Get(frame.id), frame.kind);
  }
}

}  // namespace
}  // namespace spanprof::agent

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  FuzzedDataProvider input(data, size);
  spanprof::agent::FuzzWalk(input);
  return 0;
}
