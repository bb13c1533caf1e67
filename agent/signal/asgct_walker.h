// Walks Java stacks with HotSpot's AsyncGetCallTrace. Signal-safe.
#pragma once

#include "agent/signal/stack_walker.h"

namespace spanprof::agent {

class AsgctWalker final : public StackWalker {
 public:
  AsgctWalker(void* async_get_call_trace, intptr_t env_offset)
      : function_(async_get_call_trace), env_offset_(env_offset) {}

  Walk WalkStack(WalkedThread thread, ucontext_t& context, std::span<Frame> frames) const override;

 private:
  void* function_;
  intptr_t env_offset_;
};

}  // namespace spanprof::agent
