#pragma once

#include <jni.h>

#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "agent/base/event_source.h"
#include "agent/channels/channels.h"
#include "agent/hotspot/jvm_facts.h"
#include "agent/hotspot/thread_states.h"
#include "agent/os/duty_cycle.h"
#include "events/spans.h"

namespace spanprof::agent {

// Tells of spans while they are open, so that a request that never ends is in the file, and lets go
// of virtual threads that have left their spans or ended in one. Belongs to the thread of `env`.
class OpenSpanReports final : public EventSource {
 public:
  // Not the buffers, which may have no room for all at once.
  using Sink = std::function<void(const events::OpenSpan&)>;

  OpenSpanReports(const JvmFacts& jvm, Channels& channels, JNIEnv* env, Sink sink)
      : jvm_(jvm), channels_(channels), env_(env), sink_(std::move(sink)) {}

  // Reports the spans that have grown old, and the end of those that were reported.
  void Poll() override;
  void ReportUnfinished(absl::FunctionRef<void()> drain) override;
  void RepeatReports() override;

 private:
  struct Reported {
    const OpenSpanSet* nest;
    ThreadKey thread;
    uint64_t start;
  };

  void Scan(uint64_t latest_start);
  void WithdrawEnded();
  bool ForgetIfEnded(int64_t java_id, VirtualThreadState& state);
  [[nodiscard]] events::OpenSpan Describe(const Reported& span, bool ended) const;

  const JvmFacts& jvm_;
  Channels& channels_;
  JNIEnv* env_;
  Sink sink_;
  ThreadStates states_;
  std::vector<Reported> reported_;
  uint64_t scans_ = 0;
  DutyCycle duty_{{.rest_per_work = 200, .longest_rest = std::chrono::seconds(10)}};
};

}  // namespace spanprof::agent
