#pragma once

#include "agent/base/losses.h"
#include "agent/channels/polled_threads.h"
#include "agent/jfr/constant_pools.h"
#include "agent/os/clock.h"
#include "agent/os/wakeup.h"
#include "agent/signal/open_spans.h"
#include "agent/signal/sample_history.h"
#include "agent/spans/span_buffers.h"
#include "agent/spans/span_recorder.h"
#include "agent/spans/tag_table.h"
#include "agent/threads/thread_registry.h"

namespace spanprof::agent {

// What application threads write into. It lasts as long as the process, not one recording, because
// a span call can be in flight at any moment and nothing waits for it.
struct Channels {
  Channels(const Clock& process_clock, Kernel& kernel) : clock(process_clock), kernel(kernel) {}

  Clock clock;
  Kernel& kernel;
  Losses losses;
  Wakeup writer_wakeup;
  SampleHistory history;
  TagTable tags;
  SpanBuffers spans{writer_wakeup};
  SpanRecorder span_recorder{spans, history, losses};
  ThreadRegistry threads{kernel, spans, losses};
  OpenSpans open_spans{clock, threads.table(), losses};
  PolledThreads polled_threads{clock, losses};
  PoolIds pool_ids{};  // for the writer alone
};

}  // namespace spanprof::agent
