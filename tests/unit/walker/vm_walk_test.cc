// What holds for every CPU. The program is built once for each.
#include <string>
#include <vector>

#include "tests/unit/catch.h"
#include "tests/unit/walker/walk_fixture.h"

namespace spanprof::agent {
namespace {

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
  const size_t methods = GENERATE(size_t{1}, KnownSite::kMaxMethods, KnownSite::kMaxMethods + 1);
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

TEST_CASE("recursion at one call site gives each frame, also when interrupted behind that call") {
  WalkFixture jvm;
  for (int i = 0; i < 4; ++i) jvm.Run(jvm.compiled, 40);
  const std::string top = "leaf:inlined@0 inner:inlined@5 outer:c2@700";
  for (int walk = 0; walk < 2; ++walk)
    CHECK(jvm.Stack() == top + " outer:c2@3 outer:c2@3 outer:c2@3 main@1");
  CHECK(jvm.Stack(2) == "leaf:inlined@0 inner:inlined@5");
  CHECK(jvm.Stack(5) == top + " outer:c2@3 outer:c2@3");
  CHECK(jvm.walk.end == StackEnd::kDepthLimit);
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

TEST_CASE("stubs lead to their caller, with or without a frame") {
  WalkFixture jvm;
  jvm.Run(jvm.compiled, 40);
  const std::string name = GENERATE("vtable chunks", "StubRoutines (2)", "RuntimeStub");
  const auto stub = jvm.Blob(name, name == "RuntimeStub" ? MadeUpJvm::kCompiledFrameBytes : 0);
  // push rbp; mov rbp, rsp; and later leave; ret
  if (!arch::kWalksAarch64) {
    jvm.Write(stub.start, "\x55\x48\x8b\xec");
    jvm.Write(stub.start + 30, "\xc9\xc3");
  }
  const arch::Registers caller = jvm.cpu;
  jvm.Call(stub.start);
  CHECK(jvm.Stack() == name + ":stub outer:c2@3 main@1");
  if (arch::kWalksAarch64 && name == "vtable chunks") return;  // There it never pushes anything.
  jvm.cpu = caller;
  jvm.CallWithFramePointer(stub.start + 20);
  if (name != "vtable chunks") jvm.cpu.sp -= 32;
  CHECK(jvm.Stack() == name + ":stub outer:c2@3 main@1");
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
  SECTION("a caller below") {
    jvm.Put(fp + 8, jvm.compiled.start + 40);
    jvm.Put(fp + arch::kSenderSpOffset, sp - 64);
  }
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
