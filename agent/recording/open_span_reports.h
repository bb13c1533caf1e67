#pragma once

#include <jni.h>

#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "agent/hotspot/thread_states.h"
#include "agent/recording/jvm.h"
#include "agent/signal/sample_buffers.h"

namespace spanprof {

// Tells of spans while they are open, so that a request that never ends is in the file, and lets go
// of virtual threads that have left their spans or ended in one. Belongs to the thread of `env`.
class OpenSpanReports {
 public:
  using Sink = absl::FunctionRef<void(const Sample&)>;

  OpenSpanReports(Jvm& jvm, JNIEnv* env) : jvm_(jvm), channels_(jvm.channels()), env_(env) {}

  // Reports the spans that have grown old, and the end of those that were reported. Does nothing
  // if it has been called too lately for what it costs.
  void Update(Sink sink);
  // Reports all that are open, whatever their age.
  void ReportAll(Sink sink);
  // For a new file, which should stand alone.
  void RepeatReported(Sink sink);

 private:
  struct Reported {
    const SpanNest* nest;
    ThreadKey thread;
    uint64_t start;
  };

  void Scan(uint64_t latest_start, Sink sink);
  void WithdrawEnded(Sink sink);
  bool ForgetIfEnded(int64_t java_id, VirtualThreadState& state);
  [[nodiscard]] Sample Describe(const Reported& span, bool ended) const;

  Jvm& jvm_;
  Channels& channels_;
  JNIEnv* env_;
  ThreadStates states_;
  std::vector<Reported> reported_;
  uint64_t scans_ = 0;
  uint64_t next_scan_ = 0;
};

}  // namespace spanprof
