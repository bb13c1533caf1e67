// The seam between the sampler and the ways of walking a stack. Signal-safe.
#pragma once

#include <ucontext.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>

#include "agent/signal/frame.h"

namespace spanprof::agent {

struct Walk {
  uint32_t depth = 0;
  StackEnd end = StackEnd::kWhole;
  bool failed = false;  // a marker stands in for the whole stack
};

// Converts in place the `count` frames that the JVM has written, each with a method and a location.
// JVMTI gives a native method the location -1.
template <typename JvmFrame>
Walk AdoptJvmFrames(std::span<Frame> frames, uint32_t count, int32_t native_location = -1) {
  const auto depth = std::min<uint32_t>(count, std::max<size_t>(frames.size() - 1, 1));
  for (Frame& frame : frames.first(depth)) {
    const auto found = std::bit_cast<JvmFrame>(frame);
    const auto location = static_cast<int32_t>(found.location);
    frame = {.id = reinterpret_cast<uintptr_t>(found.method),
             .bci = location == native_location ? kNativeBci : location,
             .kind = FrameKind::kMethodId};
  }
  return {.depth = depth, .end = count > depth ? StackEnd::kDepthLimit : StackEnd::kWhole};
}

struct WalkedThread {
  uintptr_t java_thread;  // 0 if unknown
  bool is_virtual;
};

class StackWalker {
 public:
  // Walks the current thread from `context`, leaf first, and gives at least one frame.
  // `frames` has room for one frame beyond the depth limit, to tell a cut stack from a whole one.
  virtual Walk WalkStack(WalkedThread thread, ucontext_t& context,
                         std::span<Frame> frames) const = 0;

  [[nodiscard]] virtual bool can_walk_blocked() const { return false; }
  // The stack of another thread, which is off the CPU, from its innermost Java frame on. If it runs
  // meanwhile, the result means nothing, but no harm is done.
  virtual Walk WalkBlocked(WalkedThread /*thread*/, std::span<Frame> frames) const {
    frames[0] = MarkerFrame(Marker::kUnwalkableOutsideJava);
    return {.depth = 1, .failed = true};
  }

  // Makes method ids from the caller's own stack outlive their classes, if it can.
  virtual void KeepNames(std::span<Frame> /*frames*/) const {}

 protected:
  ~StackWalker() = default;
};

}  // namespace spanprof::agent
