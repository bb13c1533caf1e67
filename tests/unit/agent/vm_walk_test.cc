#include "agent/signal/hotspot/vm_walk.h"

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "agent/signal/hotspot/frozen_walk.h"
#include "tests/unit/agent/made_up_jvm.h"
#include "tests/unit/catch.h"

namespace spanprof::agent {
namespace {

using namespace std::string_view_literals;

// Starts with the thread in `main`, and with `outer` compiled.
struct WalkFixture : MadeUpJvm {
  explicit WalkFixture(uint8_t varint_bias = 0) : MadeUpJvm(varint_bias) {
    EnterJava();
    Interpret(Method("main"), 1);
  }

  // Leaf first, as "name:kind@bci".
  std::string Stack(size_t max_depth = 64) {
    frames.assign(max_depth + 1, {});
    walk = VmWalk(memory, {layout, native, table, true}, {thread, is_virtual}, cpu, frames).Run();
    return Text();
  }

  std::string Frozen(const std::vector<AddressRange>& chunks, size_t max_depth = 64) {
    frames.assign(max_depth + 1, {});
    walk = FrozenWalk(memory, layout, table, frames).Run(chunks);
    return Text();
  }

  [[nodiscard]] std::string Text() const {
    std::string text;
    for (const Frame& frame : std::span(frames).first(walk.depth)) {
      text += (text.empty() ? "" : " ") + TextOf(frame);
    }
    return text;
  }

  [[nodiscard]] std::string TextOf(const Frame& frame) const {
    if (frame.kind == FrameKind::kMarker) return std::string(kMarkerNames.at(frame.id));
    if (frame.kind == FrameKind::kEnd) return "[" + std::string(kStackEndNames.at(frame.id)) + "]";
    constexpr std::array kKinds = {":stub", "", ":c1", ":c2", ":inlined", ":native"};
    MethodRecord& record = *table.Get(frame.id);
    return std::string(record.text() + record.class_size, record.name_size) +
           kKinds.at(static_cast<size_t>(frame.kind) - static_cast<size_t>(FrameKind::kStub)) +
           (frame.bci < 0 ? "" : "@" + std::to_string(frame.bci));
  }

  uintptr_t outer = Method("outer");
  uintptr_t inner = Method("inner");
  uintptr_t leaf = Method("leaf");
  Code compiled = Compile(outer, {{40, {{outer, 3}}}, {60, {{outer, 700}, {inner, 5}, {leaf, 0}}}});
  bool is_virtual = false;
  NativeUnwinder native;
  MethodTable table{1 << 20};
  std::vector<Frame> frames;
  Walk walk;
};

TEST_CASE("interpreted frames are walked up to the entry frame") {
  WalkFixture jvm;
  jvm.Interpret(jvm.outer, 4);
  jvm.Interpret(jvm.leaf, 7);
  CHECK(jvm.Stack() == "leaf@7 outer@4 main@1");
  CHECK(jvm.walk.end == StackEnd::kWhole);
  // In the running frame, the register is ahead of the saved pointer.
  jvm.cpu.bytecode_pointer = jvm.Word(jvm.cpu.fp + jvm.layout.bytecode_pointer) + 2;
  CHECK(jvm.Stack() == "leaf@9 outer@4 main@1");
}

TEST_CASE("an interpreted frame is walked while it is built and removed") {
  WalkFixture jvm;
  jvm.Run(jvm.compiled, 40);
  const arch::Registers caller = jvm.cpu;
  jvm.Call(jvm.layout.interpreter_prologues[0].begin);
  jvm.cpu.method = jvm.leaf;
  CHECK(jvm.Stack() == "leaf outer:c2@3 main@1");
  jvm.Push(jvm.cpu.fp);
  CHECK(jvm.Stack() == "leaf outer:c2@3 main@1");
  jvm.cpu.fp = jvm.cpu.sp;
  jvm.cpu.pc = jvm.layout.interpreter_prologues[0].end;
  for (const uintptr_t word : {caller.sp, uintptr_t{0}, jvm.leaf, uintptr_t{0}}) {
    CHECK(jvm.Stack() == "leaf outer:c2@3 main@1");
    jvm.Push(word);
  }
  jvm.cpu = caller;
  jvm.cpu.pc = jvm.layout.interpreter.end - 8;
  jvm.cpu.exit_return_pc = caller.pc;
  jvm.cpu.exit_sender_sp = caller.sp;
  CHECK(jvm.Stack() == "outer:c2@3 main@1");
}

TEST_CASE("compiled frames give their inlined methods") {
  WalkFixture jvm(GENERATE(0, 1));
  jvm.Run(jvm.compiled, 60);
  jvm.Run(jvm.Compile(jvm.inner, {{50, {{jvm.inner, 2}}}}, 3), 50);
  jvm.Run(jvm.compiled, 39);
  const std::string callers = " inner:c1@2 leaf:inlined@0 inner:inlined@5 outer:c2@700 main@1";
  CHECK(jvm.Stack() == "outer:c2@3" + callers);
  jvm.cpu.pc = jvm.compiled.start + 40;
  CHECK(jvm.Stack() == "leaf:inlined@0 inner:inlined@5 outer:c2@700" + callers);
  jvm.cpu.pc = jvm.compiled.start + 100;
  CHECK(jvm.Stack() == "outer:c2" + callers);
}

TEST_CASE("a call site that is met again gives the same frames") {
  WalkFixture jvm;
  const size_t methods = GENERATE(size_t{1}, CallSite::kMaxMethods, CallSite::kMaxMethods + 1);
  std::vector<MadeUpJvm::Inlined> scopes(methods, {jvm.inner, UINT16_MAX});
  scopes[0] = {jvm.outer, UINT32_MAX};
  jvm.Run(jvm.Compile(jvm.outer, {{40, scopes}}, 3), 40);
  jvm.Interpret(jvm.leaf, 2);
  std::string expected = "leaf@2 ";
  for (size_t i = 1; i < methods; ++i) expected += "inner:inlined@65535 ";
  expected += "outer:c1 main@1";
  CHECK(jvm.Stack() == expected);
  CHECK(jvm.Stack() == expected);
  CHECK(jvm.Stack(1) == "leaf@2");
}

TEST_CASE("a call site is read anew when other code takes its address, or the names are renewed") {
  WalkFixture jvm;
  jvm.Run(jvm.compiled, 40);
  jvm.Interpret(jvm.leaf, 2);
  REQUIRE(jvm.Stack() == "leaf@2 outer:c2@3 main@1");
  jvm.Write(jvm.compiled.scopes + 3, jvm.Varint(9));
  REQUIRE(jvm.Stack() == "leaf@2 outer:c2@3 main@1");
  if (GENERATE(false, true)) {
    jvm.Put(jvm.compiled.blob + jvm.layout.nmethod.compile_id, 77);
  } else {
    for (uint64_t key = 1;
         MethodTable::Lease(jvm.table).AddName(key << 32, 999, [](char*) {}) != 0;)
      ++key;
    jvm.table.RenewIfFull();
  }
  CHECK(jvm.Stack() == "leaf@2 outer:c2@8 main@1");
}

TEST_CASE("a method's names, modifiers and lines are copied") {
  WalkFixture jvm(GENERATE(0, 1));
  // Steps of (0, +300), (3, +2) and (500, -100); signed varints keep their sign in the lowest bit.
  const std::string lines =
      "\xff" + jvm.Varint(0) + jvm.Varint(600) + "\x1a\xff" + jvm.Varint(1000) + jvm.Varint(199);
  jvm.Interpret(jvm.Method("run", 0x4009, lines, "app/Job"), 600);
  REQUIRE(jvm.Stack() == "run@600 main@1");
  MethodRecord& record = *jvm.table.Get(jvm.frames[0].id);
  CHECK(std::string_view(record.text(), 13) == "app/Jobrun()V");
  CHECK(record.modifiers == 9);
  std::vector<int> numbers;
  for (const auto line : record.lines()) numbers.insert(numbers.end(), {line.first_bci, line.line});
  CHECK(numbers == std::vector{0, 300, 3, 302, 503, 202});
}

struct Instruction {
  std::string_view bytes;
  int sp_change = 0;
  int fp_slot = -1;  // where it stores the frame pointer, from the new sp
  bool pops_fp = false;
};

TEST_CASE("a compiled frame is walked at each instruction of its prologue and epilogue") {
  const std::vector<std::vector<Instruction>> prologues = {
      {{"\x89\x84\x24\x00\xc0\xfe\xff"sv}, {"\x55", -8, 0}, {"\x48\x83\xec\x20", -32}},
      {{"\x48\x81\xec\x28\x00\x00\x00"sv, -40}, {"\x48\x89\x6c\x24\x20", 0, 32}}};
  const std::vector<std::vector<Instruction>> polls = {
      {{"\x85\x05\x00\x10\x00\x00"sv}},
      {{"\x4d\x8b\x97\x08\x01\x00\x00"sv}, {"\x41\x85\x02"}},
      {{"\x49\x3b\xa7\x40\x03\x00\x00"sv}, {"\x0f\x87\x01\x00\x00\x00"sv}},
      {{"\x49\x3b\x67\x28"}, {"\x0f\x87\x01\x00\x00\x00"sv}}};
  std::vector<Instruction> code = prologues[GENERATE(0, 1)];
  code.insert(code.begin(), {"\x0f\x1f\x84\x00\x00\x00\x00\x00"sv});
  code.insert(code.end(), {{"\x90"}, {"\x48\x83\xc4\x20", 32}, {"\x5d", 8, -1, true}});
  for (const Instruction& poll : polls[GENERATE(0, 1, 2, 3)]) code.push_back(poll);
  code.push_back({"\xc3"});

  WalkFixture jvm;
  const bool from_compiled = GENERATE(false, true);
  if (from_compiled) jvm.Run(jvm.compiled, 40);
  // Earlier calls have left true-looking frames below.
  const arch::Registers caller = jvm.cpu;
  for (int i = 0; i < 3; ++i) jvm.Run(jvm.compiled, 60);
  jvm.cpu = caller;
  jvm.Call(jvm.Compile(jvm.leaf, {}).start);
  std::string bytes;
  for (const Instruction& instruction : code) bytes += instruction.bytes;
  jvm.Write(jvm.cpu.pc, bytes);
  for (const Instruction& instruction : code) {
    CAPTURE(&instruction - code.data());
    CHECK(jvm.Stack() == (from_compiled ? "leaf:c2 outer:c2@3 main@1" : "leaf:c2 main@1"));
    if (instruction.pops_fp) jvm.cpu.fp = jvm.Word(jvm.cpu.sp);
    jvm.cpu.pc += instruction.bytes.size();
    jvm.cpu.sp += instruction.sp_change;
    if (instruction.fp_slot >= 0) jvm.Put(jvm.cpu.sp + instruction.fp_slot, jvm.cpu.fp);
    if (instruction.bytes == "\x90") jvm.cpu.fp = 42;
  }
}

TEST_CASE("stubs lead to their caller, with or without a frame") {
  WalkFixture jvm;
  jvm.Run(jvm.compiled, 40);
  const std::string name = GENERATE("vtable chunks", "StubRoutines (2)", "RuntimeStub");
  const auto stub = jvm.Blob(name, name == "RuntimeStub" ? MadeUpJvm::kCompiledFrameBytes : 0);
  const arch::Registers caller = jvm.cpu;
  jvm.Call(stub.start);
  CHECK(jvm.Stack() == name + ":stub outer:c2@3 main@1");
  jvm.cpu = caller;
  jvm.CallWithFramePointer(stub.start + 20);
  if (name != "vtable chunks") jvm.cpu.sp -= 32;
  CHECK(jvm.Stack() == name + ":stub outer:c2@3 main@1");
}

TEST_CASE("an adapter is walked while it moves the return address") {
  WalkFixture jvm;
  jvm.Run(jvm.compiled, 40);
  jvm.Call(jvm.Blob("I2C/C2I adapters", 0).start);
  const std::string expected = "I2C/C2I adapters:stub outer:c2@3 main@1";
  CHECK(jvm.Stack() == expected);
  jvm.cpu.entry_return_pc = jvm.Word(jvm.cpu.sp);
  jvm.Put(jvm.cpu.sp, uintptr_t{7});  // an argument
  jvm.cpu.sp -= 24;
  CHECK(jvm.Stack() == expected);
}

TEST_CASE("an adapter's register for the caller's sp counts only once it has been set") {
  WalkFixture jvm;
  jvm.Run(jvm.compiled, 60);
  const uintptr_t stale = jvm.cpu.sp;
  jvm.Interpret(jvm.inner, 2);
  jvm.Run(jvm.compiled, 40);
  jvm.Call(jvm.Blob("I2C/C2I adapters", 0).start);
  jvm.cpu.entry_sender_sp = stale;
  SECTION("in newer JDKs") { jvm.Write(jvm.cpu.pc + 20, "\x4c\x8d\x6c\x24\x08"); }
  SECTION("in older ones") { jvm.Write(jvm.cpu.pc + 20, "\x58\x4c\x8b\xec"); }
  SECTION("with the return address popped") {
    jvm.Write(jvm.cpu.pc++, "\x58\x49\x89\xe5");
    jvm.cpu.entry_return_pc = jvm.Word(jvm.cpu.sp);
    jvm.cpu.sp += 8;
  }
  CHECK(jvm.Stack() ==
        "I2C/C2I adapters:stub outer:c2@3 inner@2 leaf:inlined@0 inner:inlined@5 outer:c2@700 "
        "main@1");
}

TEST_CASE("a stub that passes an exception on is walked at each instruction, past stale words") {
  const std::vector<Instruction> rethrow = {{"\x48\x81\xec\x18\x00\x00\x00"sv, -24},
                                            {"\x48\x89\x6c\x24\x10"},
                                            {"\x48\xff\x74\x24\x18", -8},
                                            {"\x48\x8f\x04\x24", 8},
                                            {"\x48\x83\xc4\x10", 16},
                                            {"\x5d", 8},
                                            {"\x5a", 8},
                                            {"\x41\xff\xe2"}};
  WalkFixture jvm;
  jvm.Run(jvm.compiled, 60);
  const uintptr_t stale = jvm.cpu.pc;
  jvm.Run(jvm.compiled, 40);
  for (uintptr_t word = 0; word < 3; ++word) jvm.Put(jvm.cpu.sp + (word * 8), stale);
  for (uintptr_t word = 2; word < 8; ++word) jvm.Put(jvm.cpu.sp - (word * 8), stale);
  jvm.cpu.exception_pc = jvm.cpu.pc;
  jvm.Call(jvm.Blob("rethrow", 32).start);
  uintptr_t at = jvm.cpu.pc;
  for (const Instruction& instruction : rethrow)
    jvm.Write(std::exchange(at, at + instruction.bytes.size()), instruction.bytes);
  for (const Instruction& instruction : rethrow) {
    CHECK(jvm.Stack() ==
          "rethrow:stub outer:c2@3 leaf:inlined@0 inner:inlined@5 outer:c2@700 main@1");
    jvm.cpu.pc += instruction.bytes.size();
    jvm.cpu.sp += instruction.sp_change;
  }
}

TEST_CASE("a deoptimized frame is read at its original pc") {
  WalkFixture jvm;
  jvm.Run(jvm.compiled, MadeUpJvm::kDeoptHandler);
  jvm.Put(jvm.cpu.sp + MadeUpJvm::kOriginalPcSlot, jvm.compiled.start + 40);
  jvm.Interpret(jvm.leaf, 2);
  CHECK(jvm.Stack() == "leaf@2 outer:c2@3 main@1");
  jvm.Put(jvm.Word(jvm.cpu.fp + arch::kSenderSpOffset) + MadeUpJvm::kOriginalPcSlot,
          jvm.compiled.start + 60);
  CHECK(jvm.Stack() == "leaf@2 leaf:inlined@0 inner:inlined@5 outer:c2@700 main@1");
  jvm.Put(jvm.thread + jvm.layout.thread.deoptimized_frames, uintptr_t{1});
  CHECK(jvm.Stack() == "[deoptimizing]");
  CHECK(jvm.walk.failed);
}

TEST_CASE("anchors lead across calls out of Java and back in") {
  WalkFixture jvm;
  jvm.Run(jvm.compiled, 40);
  jvm.Run(jvm.Blob("RuntimeStub", MadeUpJvm::kCompiledFrameBytes), 8);
  jvm.LeaveJava();
  jvm.EnterJava();
  jvm.Interpret(jvm.inner, 6);
  const uintptr_t read = jvm.Method("read", 0x101);
  if (GENERATE(false, true)) {
    jvm.Interpret(read, 0);
  } else {
    jvm.Run(jvm.Compile(read, {}, 0, "native nmethod"), 30);
  }
  jvm.LeaveJava();
  if (GENERATE(false, true)) jvm.Put(jvm.thread + jvm.layout.anchor.pc, uintptr_t{0});
  const std::string java =
      "read:native inner@6 [unknown_native_frames] RuntimeStub:stub outer:c2@3 main@1";
  CHECK(jvm.Stack() == "[unknown_native_frames] " + java);
  jvm.cpu = {};
  CHECK(jvm.Stack() == java);
  CHECK(jvm.walk.end == StackEnd::kWhole);
}

TEST_CASE("a virtual thread's stack ends at its continuation, or is marked where it is frozen") {
  WalkFixture jvm;
  const uintptr_t enter = jvm.Method("enterSpecial", 0x100, "", "jdk/internal/vm/Continuation");
  jvm.Run(jvm.Compile(enter, {}, 0, "native nmethod"), 30);
  jvm.Interpret(jvm.leaf, 2);
  CHECK(jvm.Stack() == "leaf@2 enterSpecial:native main@1");
  jvm.is_virtual = true;
  CHECK(jvm.Stack() == "leaf@2");
  CHECK(jvm.walk.end == StackEnd::kWhole);
  jvm.Put(jvm.cpu.fp + 8, jvm.Blob("StubRoutines (continuation stubs)", 0).start);
  CHECK(jvm.Stack() == "leaf@2 [frozen_frames]");
}

TEST_CASE("frozen frames are walked from chunk to chunk") {
  WalkFixture jvm;
  uintptr_t outer = jvm.cpu.sp;
  jvm.Interpret(jvm.inner, 6);
  jvm.Run(jvm.compiled, 40);
  const AddressRange older = jvm.Freeze(outer);
  outer = jvm.cpu.sp;
  jvm.Run(jvm.compiled, 60);
  jvm.Interpret(jvm.inner, 1);
  jvm.Interpret(jvm.leaf, 2);
  if (GENERATE(false, true)) jvm.Run(jvm.Blob("monitorenter", MadeUpJvm::kCompiledFrameBytes), 8);
  const AddressRange newer = jvm.Freeze(outer);
  const std::string inner = "leaf@2 inner@1 leaf:inlined@0 inner:inlined@5 outer:c2@700";
  CHECK(jvm.Frozen({newer, older}) == inner + " outer:c2@3 inner@6");
  CHECK(jvm.walk.end == StackEnd::kWhole);
  CHECK(jvm.Frozen({newer, older}, 2) == "leaf@2 inner@1");
  CHECK(jvm.walk.end == StackEnd::kDepthLimit);
  jvm.Put(older.begin - 8, GENERATE_REF(uintptr_t{0}, jvm.compiled.start + 41));
  CHECK(jvm.Frozen({newer, older}) == inner + " [bad_frame]");
}

TEST_CASE("a running virtual thread's stack goes on into its chunks, unless they may be changing") {
  WalkFixture jvm;
  std::array<AddressRange, 2> chunks;
  for (const uint32_t bci : {1, 0}) {
    const uintptr_t outer = jvm.cpu.sp;
    jvm.Interpret(jvm.inner, bci + 5);
    jvm.Run(jvm.compiled, 40);
    jvm.Interpret(jvm.leaf, bci + 7);
    chunks.at(bci) = jvm.Freeze(outer);
  }
  const ContinuationLayout fields = jvm.Mount(chunks);
  jvm.cpu.pc = jvm.Blob("StubRoutines (continuation stubs)", 0).start;
  jvm.Interpret(jvm.leaf, 2);
  const auto complete = [&](size_t max_depth) {
    jvm.Stack(max_depth);
    jvm.walk = FrozenCallers(jvm.memory, jvm.layout, fields)
                   .Complete(jvm.thread, jvm.walk, jvm.table, jvm.frames);
    return jvm.Text();
  };
  CHECK(complete(64) == "leaf@2 leaf@7 outer:c2@3 inner@5 leaf@8 outer:c2@3 inner@6");
  CHECK(jvm.walk.end == StackEnd::kWhole);
  CHECK(complete(2) == "leaf@2 leaf@7");
  CHECK(jvm.walk.end == StackEnd::kDepthLimit);

  std::string leaf = "leaf@2";
  SECTION("during a collection") { jvm.Put(fields.is_collecting, true); }
  SECTION("in the JVM") { jvm.Put(jvm.thread + fields.thread_state, 6); }
  SECTION("with a damaged chunk") { jvm.Put(chunks[1].begin - 8, uintptr_t{0}); }
  SECTION("with no carrier") { jvm.Put(jvm.thread + fields.thread_object, uintptr_t{0}); }
  SECTION("just after it was frozen") {
    jvm.Put(jvm.cpu.fp + jvm.layout.bytecode_pointer,
            jvm.Word(jvm.leaf) + jvm.layout.method.bytecodes + 7);
    leaf = "leaf@7";
    if (GENERATE(false, true)) {
      jvm.Run(jvm.Compile(jvm.Method("doYield", 0x100), {}, 0, "native nmethod"), 30);
      leaf = "doYield:native " + leaf;
    }
  }
  CHECK(complete(64) == leaf + " [frozen_frames]");
  CHECK(jvm.walk.end == StackEnd::kFrozenFrames);
}

TEST_CASE("a stack is cut only beyond the depth limit") {
  WalkFixture jvm;
  jvm.Run(jvm.compiled, 59);
  CHECK(jvm.Stack(4) == "leaf:inlined@0 inner:inlined@5 outer:c2@700 main@1");
  CHECK(jvm.walk.end == StackEnd::kWhole);
  CHECK(jvm.Stack(2) == "leaf:inlined@0 inner:inlined@5");
  CHECK(jvm.walk.end == StackEnd::kDepthLimit);
}

TEST_CASE("a corrupt frame ends the stack with a mark, and gives no false frame") {
  WalkFixture jvm;
  jvm.Interpret(jvm.inner, 6);
  const uintptr_t fp = jvm.cpu.fp;
  const uintptr_t sp = jvm.cpu.sp;
  jvm.Interpret(jvm.leaf, 2);
  SECTION("a return into no code") { jvm.Put(fp + 8, uintptr_t{0xdead0000}); }
  SECTION("a return to where no call is") { jvm.Put(fp + 8, jvm.compiled.start + 41); }
  SECTION("a return into a native method") {
    jvm.Put(fp + 8, jvm.Compile(jvm.Method("read", 0x101), {}, 0, "native nmethod").start + 30);
  }
  SECTION("a return into a stub") { jvm.Put(fp + 8, jvm.Blob("vtable chunks", 0).start); }
  SECTION("a wild frame pointer") { jvm.Put(fp, ~uintptr_t{7}); }
  SECTION("a caller below") { jvm.Put(fp + arch::kSenderSpOffset, sp - 64); }
  SECTION("a frame that is its own caller") {
    jvm.Put(fp, fp);
    jvm.Put(fp + arch::kSenderSpOffset, sp);
  }
  const uintptr_t main_slot = jvm.Word(fp) + arch::kMethodOffset;
  SECTION("no method") { jvm.Put(main_slot, uintptr_t{0xdead0000}); }
  SECTION("pointers that lead to no name") {
    jvm.Put(jvm.PoolOf(jvm.Word(main_slot)) + 16, uintptr_t{0xdead0000});
  }
  SECTION("pointers that lead to no descriptor") {
    jvm.Put(jvm.PoolOf(jvm.Word(main_slot)) + 24, jvm.NameOf(jvm.leaf));
  }
  SECTION("a name that runs into unmapped memory") {
    jvm.Put(jvm.NameOf(jvm.Word(main_slot)), uint16_t{UINT16_MAX});
  }
  CHECK(jvm.Stack() == "leaf@2 inner@6 [bad_frame]");
  CHECK(jvm.walk.end == StackEnd::kBadFrame);
  CHECK_FALSE(jvm.walk.failed);
  CHECK(jvm.memory.faults < 10);
}

TEST_CASE("a scope that is inlined into itself ends the stack") {
  WalkFixture jvm;
  jvm.Put(jvm.compiled.scopes + 1, uint8_t{1});
  jvm.Run(jvm.compiled, 40);
  jvm.Interpret(jvm.leaf, 2);
  CHECK(jvm.Stack() == "leaf@2 [bad_frame]");
}

TEST_CASE("a corrupt entry frame or anchor is neither followed nor taken for the root") {
  WalkFixture jvm;
  jvm.LeaveJava();
  const uintptr_t saved_anchor = jvm.EnterJava();
  const uintptr_t entry_fp = jvm.cpu.fp;
  jvm.Interpret(jvm.leaf, 2);
  SECTION("an anchor that leads back down") {
    jvm.Put(saved_anchor, std::array{jvm.cpu.sp, jvm.cpu.pc, jvm.cpu.fp});
  }
  SECTION("an anchor beyond the stack") {
    jvm.Put(saved_anchor, std::array{entry_fp + 0x10000, jvm.compiled.start + 40});
  }
  SECTION("a call wrapper beyond the stack") {
    jvm.Put(entry_fp + arch::kCallWrapperOffset, entry_fp + 0x10000);
  }
  CHECK(jvm.Stack() == "leaf@2 [bad_frame]");
}

TEST_CASE("a thread's anchor that is not on its stack gives no frame") {
  WalkFixture jvm;
  jvm.Put(jvm.thread, std::array{jvm.cpu.sp + 0x10000, jvm.compiled.start + 40});
  jvm.cpu = {};
  CHECK(jvm.Stack() == "[bad_frame]");
}

TEST_CASE("a method at the address of an unloaded one gets its own name") {
  WalkFixture jvm;
  jvm.Interpret(jvm.leaf, 2);
  REQUIRE(jvm.Stack() == "leaf@2 main@1");
  const Frame before = jvm.frames[0];
  jvm.Stack();
  CHECK(jvm.frames[0].id == before.id);
  jvm.Write(jvm.NameOf(jvm.leaf) + jvm.layout.symbol.hash, "##twig");
  CHECK(jvm.Stack() == "twig@2 main@1");
  CHECK(jvm.TextOf(before) == "leaf@2");
}

TEST_CASE("a full method table ends the stack with a mark") {
  WalkFixture jvm;
  MethodTable::Lease lease(jvm.table);
  for (uint64_t i = 0; lease.Add(i, {1000, 0, 0, 0, 0}, [](MethodRecord&) {}) != 0;) ++i;
  CHECK(jvm.Stack() == "[no_room_for_names]");
}

}  // namespace
}  // namespace spanprof::agent
