#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tests/unit/catch.h"
#include "tests/unit/walker/walk_fixture.h"

namespace spanprof::agent {
namespace {

using namespace std::string_view_literals;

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

struct Instruction {
  std::string_view bytes;
  int sp_change = 0;
  int fp_slot = -1;  // where it stores the frame pointer, from the new sp
  bool pops_fp = false;
};

TEST_CASE("a compiled frame is walked at each instruction of its prologue and epilogue") {
  const std::vector<std::vector<Instruction>> prologues = {
      {{"\x89\x84\x24\x00\xc0\xfe\xff"sv}, {"\x55", -8, 0}, {"\x48\x83\xec\x20", -32}},
      {{"\x48\x81\xec\x28\x00\x00\x00"sv, -40}, {"\x48\x89\x6c\x24\x20", 0, 32}},
      {{"\x48\x83\xec\x28", -40}, {"\x48\x89\x6c\x24\x20", 0, 32}}};
  const std::vector<std::vector<Instruction>> polls = {
      {{"\x85\x05\x00\x10\x00\x00"sv}},
      {{"\x4d\x8b\x97\x08\x01\x00\x00"sv}, {"\x41\x85\x02"}},
      {{"\x49\x3b\xa7\x40\x03\x00\x00"sv}, {"\x0f\x87\x01\x00\x00\x00"sv}},
      {{"\x49\x3b\x67\x28"}, {"\x0f\x87\x01\x00\x00\x00"sv}}};
  std::vector<Instruction> code = prologues[GENERATE(0, 1, 2)];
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
  SECTION("after a long barrier") { jvm.Write(jvm.cpu.pc + 900, "\x4c\x8d\x6c\x24\x08"); }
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

}  // namespace
}  // namespace spanprof::agent
