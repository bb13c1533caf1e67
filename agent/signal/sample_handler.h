// The handler of the CPU timers' signal.
#pragma once

#include <csignal>

#include "agent/base/losses.h"
#include "agent/os/clock.h"
#include "agent/signal/event_buffers.h"
#include "agent/signal/open_spans.h"
#include "agent/signal/running_thread.h"
#include "agent/signal/sample_history.h"
#include "agent/signal/stack_walker.h"
#include "agent/signal/thread_table.h"

namespace spanprof::agent {

// All that the handler touches.
struct SampleTarget {
  const Clock& clock;
  const ThreadTable& threads;
  const RunningThreadFinder& running;
  const StackWalker& walker;
  EventBuffers& buffers;
  SampleHistory& history;
  Losses& losses;
  const OpenSpans& open_spans;
};

// Null makes the handler do nothing. The old target stays in use while IsHandlerRunning().
void SetSampleTarget(const SampleTarget* target);
bool IsHandlerRunning();

void HandleSampleSignal(int signal, siginfo_t* info, void* context);

}  // namespace spanprof::agent
