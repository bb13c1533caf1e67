// Runs in a signal handler: no allocation, lock, dynamic TLS or JNI call.
#include "agent/signal/asgct_walker.h"

#include <algorithm>

namespace spanprof::agent {
namespace {

struct AsgctFrame {
  int32_t location;
  void* method;
};

struct AsgctTrace {
  uintptr_t env;
  int32_t result;  // the depth, or a Marker negated
  void* frames;
};

using AsyncGetCallTrace = void (*)(AsgctTrace*, int32_t, ucontext_t*);

Walk Mark(Marker marker, std::span<Frame> frames) {
  frames[0] = MarkerFrame(marker);
  return {.depth = 1, .failed = marker != Marker::kNoJavaFrame};
}

}  // namespace

Walk AsgctWalker::WalkStack(WalkedThread thread, ucontext_t& context,
                            std::span<Frame> frames) const {
  if (thread.java_thread == 0) return Mark(Marker::kNoJavaFrame, frames);
  AsgctTrace trace{.env = thread.java_thread + env_offset_, .result = 0, .frames = frames.data()};
  reinterpret_cast<AsyncGetCallTrace>(function_)(&trace, static_cast<int32_t>(frames.size()),
                                                 &context);
  if (trace.result <= 0) {
    const int marker = std::min(-trace.result, static_cast<int>(Marker::kUnknownFailure));
    return Mark(static_cast<Marker>(marker), frames);
  }
  Walk walk = AdoptJvmFrames<AsgctFrame>(frames, trace.result, kNativeBci);
  // It stops at frozen frames without saying so.
  if (thread.is_virtual && walk.end == StackEnd::kWhole) walk.end = StackEnd::kFrozenFrames;
  return walk;
}

}  // namespace spanprof::agent
