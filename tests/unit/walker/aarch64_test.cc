#include <functional>
#include <string>
#include <vector>

#include "tests/unit/catch.h"
#include "tests/unit/walker/walk_fixture.h"

namespace spanprof::agent {
namespace {

// An instruction as an assembler encodes it, and what it does.
struct Step {
  uint32_t bits;
  std::function<void(WalkFixture&)> effect = [](WalkFixture&) {};
};

void SavePair(WalkFixture& jvm, uintptr_t offset) {
  jvm.Put(jvm.cpu.sp + offset, std::array{jvm.cpu.fp, jvm.cpu.link});
}
void LoadPair(WalkFixture& jvm, uintptr_t offset) {
  jvm.cpu.fp = jvm.Word(jvm.cpu.sp + offset);
  jvm.cpu.link = jvm.Word(jvm.cpu.sp + offset + 8);
}
Step MoveSp(uint32_t bits, int change) {
  return {bits, [=](WalkFixture& jvm) { jvm.cpu.sp += change; }};
}
Step Nop() { return {0xD503201F}; }
Step Return() { return {0xD65F03C0}; }
Step Sign() {  // paciaz
  return {0xD503231F, [](WalkFixture& jvm) { jvm.cpu.link |= jvm.signature; }};
}
Step Authenticate() {  // autiaz
  return {0xD503239F, [](WalkFixture& jvm) { jvm.cpu.link &= ~jvm.signature; }};
}
Step PushPair() {  // stp x29, x30, [sp, #-16]!
  return {0xA9BF7BFD, [](WalkFixture& jvm) {
            jvm.cpu.sp -= 16;
            SavePair(jvm, 0);
          }};
}
Step PopPair() {  // ldp x29, x30, [sp], #16
  return {0xA8C17BFD, [](WalkFixture& jvm) {
            LoadPair(jvm, 0);
            jvm.cpu.sp += 16;
          }};
}
Step SetFp() {  // mov x29, sp
  return {0x910003FD, [](WalkFixture& jvm) { jvm.cpu.fp = jvm.cpu.sp; }};
}
Step ResetSp() {  // mov sp, x29
  return {0x910003BF, [](WalkFixture& jvm) { jvm.cpu.sp = jvm.cpu.fp; }};
}
Step CallAndComeBack() {  // blr x8
  return {0xD63F0100, [](WalkFixture& jvm) { jvm.cpu.link = jvm.cpu.pc + 4; }};
}

// Below sp are the true-looking frames of earlier calls, as a signal's frame might be.
void CheckAtEach(WalkFixture& jvm, const std::vector<Step>& code, const std::string& expected,
                 bool may_lack_leaf = false) {
  for (uintptr_t at = jvm.cpu.pc; const Step& step : code)
    jvm.Put(std::exchange(at, at + 4), step.bits);
  for (const Step& step : code) {
    for (uintptr_t word = 1; word < 24; ++word)
      jvm.Put(jvm.cpu.sp - (8 * word), jvm.compiled.start + 60);
    CAPTURE(&step - code.data());
    const std::string stack = jvm.Stack();
    CAPTURE(stack);
    CHECK(stack == (may_lack_leaf && !stack.starts_with("leaf") ? expected.substr(5) : expected));
    step.effect(jvm);
    jvm.cpu.pc += 4;
  }
}

// Gives the stack that it leaves.
std::string ChooseCaller(WalkFixture& jvm) {
  if (GENERATE(false, true)) return "main@1";
  jvm.Run(jvm.compiled, 40);
  return "outer:c2@3 main@1";
}

TEST_CASE("a compiled frame is walked at each instruction of its prologue and epilogue") {
  // Each uses x29 and x30 like any other register.
  const Step body{0x8B0103DE, [](WalkFixture& jvm) { jvm.cpu.link = jvm.cpu.fp = 42; }};
  const std::vector<std::vector<Step>> frames = {
      {MoveSp(0xD100C3FF, -48),
       {0xA9027BFD, [](WalkFixture& jvm) { SavePair(jvm, 32); }},
       body,
       {0xA9427BFD, [](WalkFixture& jvm) { LoadPair(jvm, 32); }},
       MoveSp(0x9100C3FF, 48)},
      {PushPair(), MoveSp(0xD10083FF, -32), body, MoveSp(0x910083FF, 32), PopPair()},
      {PushPair(), SetFp(), MoveSp(0xD10083FF, -32), CallAndComeBack(), ResetSp(), PopPair()}};
  // The check of the receiver, and then the bang of the stack.
  std::vector<Step> code = {Nop(), Nop(), {0xD14053E9}, {0xF900013F}, Sign()};
  for (const Step& step : frames[GENERATE(0, 1, 2)]) code.push_back(step);
  // The poll: ldr x8, [x28, #40]; cmp sp, x8; b.hi
  code.insert(code.end(), {Authenticate(), {0xF9401788}, {0xEB2863FF}, {0x54000048}, Return()});

  WalkFixture jvm;
  const std::string callers = ChooseCaller(jvm);
  jvm.Call(jvm.Compile(jvm.leaf, {}).start);
  CheckAtEach(jvm, code, "leaf:c2 " + callers);
}

TEST_CASE("an interpreted frame is walked at each instruction that builds and removes it") {
  WalkFixture jvm;
  const std::string callers = ChooseCaller(jvm);
  const uintptr_t entry = jvm.layout.interpreter.begin;
  jvm.Call(entry);
  jvm.cpu.method = jvm.leaf;
  // JDK 17 has the caller's sp in x13, and 21 in x19.
  const bool is_older = GENERATE(false, true);
  if (is_older) std::swap(jvm.cpu.entry_sender_sp, jvm.cpu.older_entry_sender_sp);
  const std::vector<Step> prologue = {
      MoveSp(0xA9BA5BF4, -96),  // stp x20, x22, [sp, #-96]!
      {0xA90333FF, [](WalkFixture& at) { at.Put(at.cpu.sp + 56, at.cpu.method); }},
      Sign(),
      {0xA9057BFD, [](WalkFixture& at) { SavePair(at, 80); }},
      {0x910143FD, [](WalkFixture& at) { at.cpu.fp = at.cpu.sp + 80; }},
      {is_older ? 0xA90437FFU : 0xA9044FFFU,
       [](WalkFixture& at) { at.Put(at.cpu.sp + 72, at.cpu.sp + 96); }}};
  for (uintptr_t at = entry; const Step& step : prologue)
    jvm.Put(std::exchange(at, at + 4), step.bits);
  const uintptr_t end = arch::Instructions(jvm.memory).EndOfInterpreterPrologue(entry, entry + 256);
  REQUIRE(end == entry + (4 * prologue.size()));
  jvm.layout.interpreter_prologues[0].end = end;
  CheckAtEach(jvm, prologue, "leaf " + callers);

  jvm.cpu.entry_sender_sp = jvm.cpu.older_entry_sender_sp = jvm.cpu.method = 0;
  CheckAtEach(jvm,
              {CallAndComeBack(),
               {0xF85F83B4, [](WalkFixture& at) { at.cpu.general[20] = at.Word(at.cpu.fp - 8); }},
               ResetSp(),
               PopPair(),
               Authenticate(),
               {0x927CEE9F},  // and sp, x20, #-16
               Return()},
              "leaf " + callers, true);
}

TEST_CASE("an interpreted caller may have had its sp below its callee's frame") {
  WalkFixture jvm;
  jvm.Interpret(jvm.leaf, 2);
  jvm.Put(jvm.cpu.fp + arch::kSenderSpOffset, jvm.cpu.sp - 64);
  CHECK(jvm.Stack() == "leaf@2 main@1");
}

TEST_CASE("a stub is walked at each instruction, whether or not it builds a frame") {
  const std::vector<std::vector<Step>> stubs = {
      {Nop(), Nop(), Return()},
      {Nop(), {0x17FFFFFF}},  // a loop
      {Sign(), PushPair(), SetFp(), MoveSp(0xD10083FF, -32), Nop(), CallAndComeBack(), Nop(),
       CallAndComeBack(), ResetSp(), PopPair(), Authenticate(), Return()},
      {MoveSp(0xA9BF07E0, -16), Nop(), MoveSp(0xA8C107E0, 16), Return()}};
  WalkFixture jvm;
  const std::string callers = ChooseCaller(jvm);
  jvm.Call(jvm.Blob("StubRoutines", 0).start);
  CheckAtEach(jvm, stubs[GENERATE(0, 1, 2, 3)], "StubRoutines:stub " + callers);
}

TEST_CASE("an adapter's register for the caller's sp counts only once it has been set") {
  WalkFixture jvm;
  jvm.Run(jvm.compiled, 40);
  const uintptr_t stale = jvm.cpu.sp;
  jvm.Interpret(jvm.inner, 2);
  jvm.Run(jvm.compiled, 40);
  jvm.Call(jvm.Blob("I2C/C2I adapters", 0).start);
  jvm.cpu.entry_sender_sp = stale;
  CheckAtEach(jvm,
              {Nop(),
               {0x910003F3, [](WalkFixture& at) { at.cpu.entry_sender_sp = at.cpu.sp; }},
               MoveSp(0xD10083FF, -32),
               {0xD61F0100}},  // br x8
              "I2C/C2I adapters:stub outer:c2@3 inner@2 outer:c2@3 main@1");
}

TEST_CASE("unwind tables give the link register until it is saved, and then its signed copy") {
  // The CIE's instruction, and then: advance 4, sign; advance 4, a frame of 32 bytes with x29 and
  // x30 at its bottom.
  const ByteMemory tables{.base = 0x1000,
                          .bytes = {"\x0c\x1f\x00\x41\x2d\x41\x0e\x20\x9d\x04\x9e\x03", 12}};
  const CfiSettings settings{
      .code_alignment = 4, .data_alignment = static_cast<uint64_t>(-8), .return_register = 30};
  WalkFixture jvm;
  const uintptr_t sp = jvm.cpu.sp - 32;
  jvm.Put(sp + 8, 0x7000 | jvm.signature);
  const auto caller_at = [&](uintptr_t pc) {
    DwarfCursor common(tables, 0x1000, 0x1003);
    DwarfCursor own(tables, 0x1003, 0x100c);
    const CallerRegisters rule = CfiInterpreter<ByteMemory>(settings, 0, pc).Run(common, own);
    const FramePosition frame{pc, sp, 0, false, 0x6000};
    const uintptr_t cfa = rule.cfa.Evaluate(jvm.memory, frame, 0);
    return std::pair(cfa - sp, arch::PlainPc(rule.pc.Evaluate(jvm.memory, frame, cfa)));
  };
  CHECK(caller_at(0) == std::pair<uintptr_t, uintptr_t>(0, 0x6000));
  CHECK(caller_at(4) == std::pair<uintptr_t, uintptr_t>(0, 0x6000));
  CHECK(caller_at(8) == std::pair<uintptr_t, uintptr_t>(32, 0x7000));
}

}  // namespace
}  // namespace spanprof::agent
