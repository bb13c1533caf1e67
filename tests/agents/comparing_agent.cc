// Linked into a copy of the agent, for TrueStacksTest. Each CPU sample then has our walker's stack,
// a divider, and the stack that AsyncGetCallTrace gives in the same signal.
#include <dlfcn.h>

#include "agent/hotspot/asgct.h"
#include "agent/hotspot/jvmti_util.h"
#include "agent/hotspot/thread_layout.h"
#include "agent/signal/sample_handler.h"

namespace spanprof::agent {
namespace {

// No CPU sample has it otherwise.
constexpr Marker kDivider = Marker::kWaitingForCpu;

class ComparingWalker final : public StackWalker {
 public:
  ComparingWalker(const StackWalker& own, const StackWalker& asgct) : own_(own), asgct_(asgct) {}

  Walk WalkStack(WalkedThread thread, ucontext_t& context, std::span<Frame> frames) const override {
    Walk walk = own_.WalkStack(thread, context, frames);
    if (walk.depth + 3 > frames.size()) return walk;
    frames[walk.depth++] = MarkerFrame(kDivider);
    walk.depth += asgct_.WalkStack(thread, context, frames.subspan(walk.depth)).depth;
    return walk;
  }

 private:
  const StackWalker& own_;
  const StackWalker& asgct_;
};

const StackWalker& NewAsgctWalker() {
  const auto list_vms = reinterpret_cast<decltype(&JNI_GetCreatedJavaVMs)>(
      dlsym(RTLD_DEFAULT, "JNI_GetCreatedJavaVMs"));
  JavaVM* vm = nullptr;
  JNIEnv* env = nullptr;
  list_vms(&vm, 1, nullptr);
  vm->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_1_6);
  const VmStructs structs(vm);
  const ThreadLayout layout = *ThreadLayout::Find(*NewJvmti(vm), env, structs);
  return (new Asgct(vm, env, structs, layout.env_offset))->walker();
}

}  // namespace

// The linker's --wrap puts the second in front of SetSampleTarget, which is the first.
void SetRealTarget(const SampleTarget* target) asm("__real_" SET_SAMPLE_TARGET);
void SetComparingTarget(const SampleTarget* target) asm("__wrap_" SET_SAMPLE_TARGET);

void SetComparingTarget(const SampleTarget* target) {
  if (target == nullptr) return SetRealTarget(nullptr);
  SetRealTarget(new SampleTarget{.clock = target->clock,
                                 .threads = target->threads,
                                 .running = target->running,
                                 .walker = *new ComparingWalker(target->walker, NewAsgctWalker()),
                                 .buffers = target->buffers,
                                 .history = target->history,
                                 .losses = target->losses,
                                 .open_spans = target->open_spans});
}

}  // namespace spanprof::agent
