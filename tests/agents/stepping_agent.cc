// Linked into a copy of the agent, for SteppedStacksTest. From a thread's first CPU sample in
// Chains on, the CPU traps after each of its instructions, and every stack not seen before becomes
// a sample. Timers hit the few instructions of a rare path too seldom to test them. For x86-64
// only.
//
// Runs in a signal handler: no allocation, lock, dynamic TLS or JNI call.
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>

#include "agent/signal/fingerprint.h"
#include "agent/signal/published.h"
#include "agent/signal/sample_handler.h"
#include "agent/signal/vm_walker.h"

namespace spanprof::agent {
namespace {

constexpr greg_t kTrapFlag = 0x100;

class SteppingWalker final : public StackWalker {
 public:
  explicit SteppingWalker(const StackWalker& own) : own_(static_cast<const VmWalker&>(own)) {}

  Walk WalkStack(WalkedThread thread, ucontext_t& context, std::span<Frame> frames) const override {
    const Walk walk = own_.WalkStack(thread, context, frames);
    const bool is_chosen = std::ranges::any_of(frames.first(walk.depth), [&](const Frame& frame) {
      return own_.Runs(frame, "spanprof/workloads/Chains", "batch");
    });
    if (is_chosen && !MayBlockTraps(context)) context.uc_mcontext.gregs[REG_EFL] |= kTrapFlag;
    return walk;
  }

  // A trap whose signal is blocked ends the process.
  static bool MayBlockTraps(const ucontext_t& context) {
    const greg_t* registers = context.uc_mcontext.gregs;
    const auto* code = reinterpret_cast<const uint8_t*>(registers[REG_RIP]);
    const bool enters_kernel = code[0] == 0x0f && code[1] == 0x05;
    return sigismember(&context.uc_sigmask, SIGTRAP) != 0 ||
           (enters_kernel && registers[REG_RAX] == SYS_rt_sigprocmask);
  }

 private:
  const VmWalker& own_;
};

constinit Published<SampleTarget> plain_target;
std::array<std::atomic<uint64_t>, 1 << 20> seen_stacks;

bool IsNew(std::span<const Frame> frames) {
  uint64_t hash = 0;
  for (const Frame& frame : frames)
    hash = Fingerprint(hash, frame.id, frame.bci, static_cast<uint64_t>(frame.kind));
  return seen_stacks[hash % seen_stacks.size()].exchange(hash) != hash;
}

void Step(const SampleTarget& target, ucontext_t& context) {
  ThreadRecord* thread = target.threads.Find(static_cast<pid_t>(syscall(SYS_gettid)));
  if (thread == nullptr || SteppingWalker::MayBlockTraps(context)) return;
  context.uc_mcontext.gregs[REG_EFL] |= kTrapFlag;
  std::array<Frame, 256> frames;
  const RunningThread running = target.running.Find(*thread);
  const Walk walk =
      target.walker.WalkStack({running.java_thread, IsVirtualThread(running.key)}, context, frames);
  if (!IsNew(std::span(frames).first(walk.depth))) return;
  siginfo_t timer{};
  timer.si_code = SI_TIMER;
  timer.si_value.sival_ptr = thread;
  HandleSampleSignal(SIGVTALRM, &timer, &context);
}

void HandleStep(int /*signal*/, siginfo_t* /*info*/, void* raw_context) {
  const int saved_errno = errno;
  auto& context = *static_cast<ucontext_t*>(raw_context);
  context.uc_mcontext.gregs[REG_EFL] &= ~kTrapFlag;
  plain_target.With([&](const SampleTarget& target) { Step(target, context); });
  errno = saved_errno;
}

}  // namespace

// With the linker's --wrap, the agent calls the second in place of the first.
void SetRealTarget(const SampleTarget* target) asm("__real_" SET_SAMPLE_TARGET);
void SetSteppingTarget(const SampleTarget* target) asm("__wrap_" SET_SAMPLE_TARGET);

void SetSteppingTarget(const SampleTarget* target) {
  plain_target.Set(target);
  if (target == nullptr) {
    while (plain_target.InUse()) sched_yield();
    return SetRealTarget(nullptr);
  }
  struct sigaction action{};
  action.sa_sigaction = HandleStep;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigaddset(&action.sa_mask, SIGVTALRM);
  sigaction(SIGTRAP, &action, nullptr);
  SetRealTarget(new SampleTarget{.clock = target->clock,
                                 .threads = target->threads,
                                 .running = target->running,
                                 .walker = *new SteppingWalker(target->walker),
                                 .buffers = target->buffers,
                                 .history = target->history,
                                 .losses = target->losses,
                                 .open_spans = target->open_spans});
}

}  // namespace spanprof::agent
