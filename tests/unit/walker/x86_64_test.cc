#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tests/unit/catch.h"
#include "tests/unit/walker/walk_fixture.h"

namespace spanprof::agent {
namespace {

using namespace std::string_view_literals;

const std::string kThreeInlined = "leaf:inlined@0 inner:inlined@5 outer:c2@700 main@1";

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
  jvm.Write(jvm.cpu.pc, "\x48\x8b\xe3\x41\xff\xe5");  // mov rsp, rbx; jmp r13
  jvm.cpu.general[13] = caller.pc;
  jvm.cpu.general[3] = caller.sp;
  jvm.cpu.sp -= 16;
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

// Puts true-looking frames below sp, as earlier calls do.
void LeaveStaleFrames(WalkFixture& jvm) {
  const arch::Registers now = jvm.cpu;
  for (int i = 0; i < 6; ++i) jvm.Run(jvm.compiled, 60);
  jvm.cpu = now;
}

TEST_CASE("an adapter is walked while it moves the return address") {
  WalkFixture jvm;
  jvm.Run(jvm.compiled, 60);
  jvm.cpu.general[arch::kSenderSp] = jvm.cpu.sp;  // of a frame further out
  jvm.Interpret(jvm.inner, 2);
  jvm.Run(jvm.compiled, 40);
  LeaveStaleFrames(jvm);
  jvm.Call(jvm.Blob("I2C/C2I adapters", 0).start);
  // pop rax; mov r13, rsp; sub rsp, 32; mov [rsp], rax; jmp rcx
  jvm.Write(jvm.cpu.pc, "\x58\x4c\x8b\xec\x48\x83\xec\x20\x48\x89\x04\x24\xff\xe1");
  const std::string expected = "I2C/C2I adapters:stub outer:c2@3 inner@2 " + kThreeInlined;
  CHECK(jvm.Stack() == expected);
  jvm.cpu.general[arch::kRax] = jvm.Word(jvm.cpu.sp);
  jvm.cpu.sp += 8;
  jvm.cpu.pc += 1;
  CHECK(jvm.Stack() == expected);
  jvm.cpu.general[arch::kSenderSp] = jvm.cpu.sp;
  jvm.cpu.sp -= 32;
  jvm.cpu.pc += 7;
  CHECK(jvm.Stack() == expected);
}

TEST_CASE("a compiled method is walked in the slow path of the poll at its return") {
  WalkFixture jvm;
  jvm.Run(jvm.compiled, 40);
  jvm.Run(jvm.compiled, 40);
  const auto handler = jvm.Blob("SafepointBlob", MadeUpJvm::kCompiledFrameBytes);
  jvm.Write(handler.start, "\x55\xe8\x01\x01\x01\x01\x5d\xc3");  // push rbp; call; pop rbp; ret
  jvm.Call(jvm.Compile(jvm.leaf, {}).start + 60);
  jvm.Write(jvm.cpu.pc, "\x4d\x89\x57\x08\xe9");  // mov [r15 + 8], r10; jmp handler
  jvm.Put(jvm.cpu.pc + 5, static_cast<int32_t>(handler.start - jvm.cpu.pc - 9));
  CHECK(jvm.Stack() == "leaf:c2 outer:c2@3 outer:c2@3 main@1");
}

TEST_CASE("a compiled method is walked while it has pushed registers") {
  WalkFixture jvm;
  jvm.Run(jvm.compiled, 40);
  LeaveStaleFrames(jvm);
  jvm.Run(jvm.Compile(jvm.leaf, {}), 20);
  jvm.cpu.sp -= MadeUpJvm::kCompiledFrameBytes;
  jvm.Put(jvm.cpu.sp + MadeUpJvm::kCompiledFrameBytes - 8, jvm.compiled.start + 60);
  // A loop with its exit in the middle, a failed assertion, and then add rsp, 48
  jvm.Write(jvm.cpu.pc, "\x90\x74\x02\xeb\xfb\x75\x01\xf4\x48\x83\xc4\x30");
  CHECK(jvm.Stack() == "leaf:c2 outer:c2@3 main@1");
}

TEST_CASE("an instruction is remembered, unless the frame was whole there by chance") {
  WalkFixture jvm;
  const uintptr_t callers_fp = jvm.cpu.fp;
  jvm.Run(jvm.compiled, 30);
  const std::string expected = "outer:c2@3 main@1";
  SECTION("always whole, as are the next ones") {
    jvm.Write(jvm.cpu.pc,
              "\x90\x90\x48\x83\xc4\x20\x5d\xc3");  // nop; nop; add rsp, 32; pop rbp; ret
    REQUIRE(jvm.Stack() == expected);
    jvm.Write(jvm.cpu.pc, "\xc3\xc3");  // which would mislead a walk that read the code again
    jvm.cpu.pc += GENERATE(0, 1);
  }
  SECTION("other code has taken the address") {
    REQUIRE(jvm.Stack() == expected);
    jvm.Put(jvm.compiled.blob + jvm.layout.nmethod.compile_id, 77);
    jvm.Write(jvm.cpu.pc, "\x48\x83\xc4\x30");  // add rsp, 48
    jvm.cpu.sp -= 48;
  }
  SECTION("later instructions have another sp, or follow a call that need not return") {
    // sub rsp, 48 or call; add rsp, 48
    const std::string_view first = GENERATE("\x90\x48\x83\xec\x30"sv, "\xe8\x01\x01\x01\x01"sv);
    jvm.cpu.pc -= 10;
    jvm.Write(jvm.cpu.pc, std::string(first) + (first[0] == '\x90' ? "\x48\x83\xc4\x30" : ""));
    REQUIRE(jvm.Stack() == expected);
    jvm.Write(jvm.cpu.pc += first.size(), "\x48\x83\xc4\x30");
    jvm.cpu.sp -= 48;
  }
  SECTION("sp comes back from a register") {
    jvm.Write(jvm.cpu.pc, GENERATE("\x48\x8b\xe5"sv, "\x48\x89\xec"sv, "\x48\x8d\x65\x00"sv));
    jvm.cpu.fp = jvm.cpu.sp;
    REQUIRE(jvm.Stack() == expected);
    LeaveStaleFrames(jvm);
    jvm.cpu.sp -= MadeUpJvm::kCompiledFrameBytes;
    jvm.Put(jvm.cpu.fp - 8, jvm.compiled.start + 60);
  }
  SECTION("the frame pointer is yet to be saved") {
    jvm.Write(jvm.cpu.pc, "\x48\x89\x6c\x24\x20");  // mov [rsp + 32], rbp
    jvm.cpu.fp = callers_fp;
    REQUIRE(jvm.Stack() == expected);
    jvm.Put(jvm.cpu.sp + 32, uintptr_t{42});
  }
  CHECK(jvm.Stack() == expected);
}

TEST_CASE("the stub by which a method calls the interpreter is part of that call") {
  WalkFixture jvm;
  jvm.Run(jvm.compiled, 40);
  const uintptr_t adapter = jvm.Blob("I2C/C2I adapters", 0).start;
  jvm.Call(jvm.compiled.start + 90);
  jvm.Write(jvm.cpu.pc, "\x48\xbb________\xe9");  // mov rbx, method; jmp adapter
  jvm.Put(jvm.cpu.pc + 11, static_cast<int32_t>(adapter - jvm.cpu.pc - 15));
  jvm.cpu.pc += GENERATE(0, 10);
  CHECK(jvm.Stack() == "outer:c2@3 main@1");
}

TEST_CASE("a stub that pushes a word before its frame pointer is walked past stale words") {
  WalkFixture jvm;
  jvm.Run(jvm.compiled, 40);
  LeaveStaleFrames(jvm);
  jvm.Call(jvm.Blob("StubRoutines (final stubs)", 0).start);
  const std::vector<Instruction> barrier = {{"\x6a\xff", -8},
                                            {"\x55", -8, 0},
                                            {"\x48\x83\xec\x50", -80},
                                            {"\x48\x83\xc4\x50", 80},
                                            {"\x5d", 8},
                                            {"\x48\x83\xc4\x08", 8},
                                            {"\xc3"}};
  uintptr_t at = jvm.cpu.pc;
  for (const Instruction& instruction : barrier)
    jvm.Write(std::exchange(at, at + instruction.bytes.size()), instruction.bytes);
  for (const Instruction& instruction : barrier) {
    CHECK(jvm.Stack() == "StubRoutines (final stubs):stub outer:c2@3 main@1");
    jvm.cpu.pc += instruction.bytes.size();
    jvm.cpu.sp += instruction.sp_change;
  }
}

TEST_CASE("instructions of each shape have their size") {
  for (const std::string_view bytes :
       {"\x41\x5f"sv,                                         // pop r15
        "\x66\xc7\x44\x24\x08\x01\x00"sv,                     // mov word [rsp + 8], 1
        "\x49\xba\x01\x02\x03\x04\x05\x06\x07\x08"sv,         // mov r10, imm64
        "\x85\x05\x00\x10\x00\x00"sv,                         // test [rip + n], eax
        "\x41\xf6\x47\x28\x01"sv,                             // test byte [r15 + 40], 1
        "\x48\xf7\xd8"sv,                                     // neg rax
        "\xf0\x83\x44\x24\xc0\x00"sv,                         // lock add [rsp - 64], 0
        "\x66\x0f\x1f\x84\x00\x00\x00\x00\x00"sv,             // nop
        "\x66\x0f\x3a\x61\x07\x0d"sv,                         // pcmpestri xmm0, [rdi], 13
        "\xc5\xf8\x77"sv,                                     // vzeroupper
        "\xc4\xe3\x7d\x19\x44\x24\x10\x01"sv,                 // vextractf128 [rsp + 16], ymm0, 1
        "\x62\xe1\xfe\x48\x7f\x84\x24\x80\x06\x00\x00"sv}) {  // vmovdqu64 [rsp + n], zmm16
    WalkFixture jvm;
    jvm.Write(jvm.compiled.start, bytes);
    CHECK(arch::OpcodeReader::At(jvm.memory, jvm.compiled.start).size == bytes.size());
  }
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
  jvm.cpu.general[arch::kExceptionPc] = jvm.cpu.pc;
  jvm.Call(jvm.Blob("rethrow", 32).start);
  uintptr_t at = jvm.cpu.pc;
  for (const Instruction& instruction : rethrow)
    jvm.Write(std::exchange(at, at + instruction.bytes.size()), instruction.bytes);
  for (const Instruction& instruction : rethrow) {
    CHECK(jvm.Stack() == "rethrow:stub outer:c2@3 " + kThreeInlined);
    jvm.cpu.pc += instruction.bytes.size();
    jvm.cpu.sp += instruction.sp_change;
  }
}

}  // namespace
}  // namespace spanprof::agent
