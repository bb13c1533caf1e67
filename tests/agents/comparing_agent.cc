// Linked into a copy of the agent, for TrueStacksTest. Each CPU sample then has our walker's stack,
// a divider, and the stack that AsyncGetCallTrace gives in the same signal.
#include "agent/hotspot/asgct.h"
#include "agent/recording/connection.h"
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

const JvmFacts* jvm;

const StackWalker& NewAsgctWalker() {
  JNIEnv* env = nullptr;
  jvm->vm->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_1_6);
  return (new Asgct(jvm->vm, env, jvm->structs, jvm->threads.env_offset))->walker();
}

}  // namespace

// With the linker's --wrap, the agent calls the second of each pair in place of the first.
using Opener = absl::StatusOr<Connection*>(JavaVM*, JNIEnv*, const Clock&, CommandTarget&);
Opener OpenReally asm("__real_" OPEN_CONNECTION);
Opener OpenAndRemember asm("__wrap_" OPEN_CONNECTION);
void SetRealTarget(const SampleTarget* target) asm("__real_" SET_SAMPLE_TARGET);
void SetComparingTarget(const SampleTarget* target) asm("__wrap_" SET_SAMPLE_TARGET);

absl::StatusOr<Connection*> OpenAndRemember(JavaVM* vm, JNIEnv* env, const Clock& clock,
                                            CommandTarget& commands) {
  absl::StatusOr<Connection*> connection = OpenReally(vm, env, clock, commands);
  if (connection.ok()) jvm = &(*connection)->jvm;
  return connection;
}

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
