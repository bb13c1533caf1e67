// Sanitizers have their own allocator, and unoptimized code says nothing of the agent's stack use.
#if defined(NDEBUG) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)

#include "agent/signal/sample_handler.h"
#include "agent/arch/context.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <string>

#include "agent/native/native_libraries.h"
#include "agent/os/tasks.h"
#include "agent/signal/vm_walker.h"
#include "tests/unit/agent/signal_action.h"
#include "tests/unit/catch.h"
#include "tests/unit/walker/made_up_jvm.h"

namespace {
std::atomic<uint64_t> allocations;
}

// These take the place of glibc's in the whole test program.
#pragma GCC visibility push(default)
extern "C" {
void* __libc_malloc(size_t size);
void* __libc_calloc(size_t count, size_t size);
void* __libc_realloc(void* memory, size_t size);
void* __libc_memalign(size_t alignment, size_t size);

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
void* malloc(size_t size) noexcept { return ++allocations, __libc_malloc(size); }
void* calloc(size_t count, size_t size) noexcept {
  return ++allocations, __libc_calloc(count, size);
}
void* realloc(void* memory, size_t size) noexcept {
  return ++allocations, __libc_realloc(memory, size);
}
void* aligned_alloc(size_t alignment, size_t size) noexcept {
  return ++allocations, __libc_memalign(alignment, size);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
}
#pragma GCC visibility pop

namespace spanprof::agent {
namespace {

// Beyond the kernel's own signal frame.
constexpr size_t kHandlerStackBudget = 4096;

struct HandlerCost {
  size_t stack_bytes;
  uint64_t allocations;
};

// Sends this thread what a timer would, `depth` calls further down.
[[gnu::noinline]] HandlerCost CostOfSignal(ScopedSignalAction::Handler handler,
                                           ThreadRecord* record, int depth = 0) {
  if (depth > 0) return CostOfSignal(handler, record, depth - 1);
  constexpr char kUntouched = '\xa5';
  std::string bytes(128 << 10, kUntouched);
  // The kernel aligns its frame, so each measure starts from the same alignment.
  const size_t size = bytes.size() - (reinterpret_cast<uintptr_t>(bytes.data()) % 64);
  const stack_t stack{.ss_sp = bytes.data(), .ss_flags = 0, .ss_size = size};
  stack_t previous{};
  REQUIRE(sigaltstack(&stack, &previous) == 0);
  const ScopedSignalAction action(SIGPROF, handler, SA_ONSTACK);
  siginfo_t info{};
  info.si_code = SI_TIMER;
  info.si_value.sival_ptr = record;
  const uint64_t before = allocations;
  syscall(SYS_rt_tgsigqueueinfo, getpid(), CurrentTid(), SIGPROF, &info);
  const uint64_t after = allocations;
  sigaltstack(&previous, nullptr);
  return {size - bytes.find_first_not_of(kUntouched), after - before};
}

ucontext_t made_up_context;

void SampleMadeUpThread(int signal, siginfo_t* info, void* /*context*/) {
  HandleSampleSignal(signal, info, &made_up_context);
}

TEST_CASE("the measure of a handler sees its stack and its allocations") {
  const HandlerCost empty = CostOfSignal([](int, siginfo_t*, void*) {}, nullptr);
  const HandlerCost greedy = CostOfSignal(
      [](int, siginfo_t*, void*) {
        [[maybe_unused]] volatile char room[kHandlerStackBudget + 256] = {};
        std::string().reserve(100);
      },
      nullptr);
  CHECK(empty.allocations == 0);
  CHECK(greedy.allocations == 1);
  CHECK(greedy.stack_bytes - empty.stack_bytes > kHandlerStackBudget);
}

TEST_CASE("the sample handler never allocates, and keeps to its stack budget") {
  const bool in_java = GENERATE(false, true);
  const bool guarded = GENERATE(false, true);
  const bool frozen = GENERATE(false, true);
  CAPTURE(in_java, guarded, frozen);
  constexpr int kDepth = 200;
  MadeUpJvm jvm;
  const uintptr_t method = jvm.Method("run", 1, "\x09\x09");
  const auto compiled = jvm.Compile(method, {{40, {{method, 3}, {jvm.Method("inlined"), 1}}}});
  jvm.EnterJava();
  const uintptr_t outer = jvm.cpu.sp;
  for (int i = 0; i < kDepth / 2; ++i) {
    jvm.Interpret(method, 1);
    jvm.Run(compiled, 40);
  }
  ContinuationLayout continuations{};
  if (frozen) {
    continuations = jvm.Mount(std::array{jvm.Freeze(outer)});
    jvm.cpu.pc = jvm.Blob("StubRoutines (continuation stubs)", 0).start;
    jvm.Interpret(jvm.Method("thawed"), 1);
  }
  jvm.Call(jvm.Blob("I2C/C2I adapters", 0).start);
  // lea r13, [rsp + 8]; jmp rcx
  if (!arch::kWalksAarch64) jvm.Write(jvm.cpu.pc, "\x4c\x8d\x6c\x24\x08\xff\xe1");
  made_up_context = arch::ContextAt(jvm.cpu.pc, jvm.cpu.sp, jvm.cpu.fp);

  pthread_key_t key{};
  REQUIRE(pthread_key_create(&key, nullptr) == 0);
  pthread_setspecific(key, reinterpret_cast<void*>(jvm.thread));
  const RunningThreadFinder running(key, MountLayout{MadeUpJvm::kMountedId, std::nullopt});
  ThreadTable threads;
  ThreadRecord* record = threads.Grow();
  record->java_id = 1;
  record->java_thread = in_java ? jvm.thread : 0;
  const Clock clock(ClockSource::kMonotonic);
  Wakeup wakeup;
  EventBuffers buffers(1, 1 << 20, 1024, wakeup);
  SampleHistory history;
  Losses losses;
  const OpenSpans open_spans{clock, threads, losses};

  // Each time the tables are empty, which takes the longest paths. Unlike the agent, this program
  // binds its imports at their first call, so the first time does not count for the stack.
  HandlerCost cost{};
  for (int pass = 0; pass < 2; ++pass) {
    NativeLibraries libraries;
    libraries.Refresh();
    MethodTable methods(1 << 20);
    VmWalker walker(jvm.layout, libraries.unwinder(), methods, true);
    walker.SetFaultsGuarded(guarded);
    walker.SetContinuationLayout(continuations);
    const SampleTarget target{clock,   threads, running, walker,
                              buffers, history, losses,  open_spans};
    SetSampleTarget(&target);
    cost = CostOfSignal(in_java ? SampleMadeUpThread : HandleSampleSignal, record, kDepth);
    SetSampleTarget(nullptr);
    CHECK(cost.allocations == 0);
    Walk walk;
    buffers.Drain([&](const BufferedEvent& event) { walk = event.walk.value_or(Walk()); });
    CHECK(walk.depth > kDepth);
    CHECK(walk.end == StackEnd::kWhole);
  }
  pthread_key_delete(key);
  const HandlerCost empty = CostOfSignal([](int, siginfo_t*, void*) {}, nullptr);
  CHECK(cost.stack_bytes - empty.stack_bytes <= kHandlerStackBudget);
}

}  // namespace
}  // namespace spanprof::agent

#endif
