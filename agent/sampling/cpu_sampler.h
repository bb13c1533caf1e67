#pragma once

#include <chrono>
#include <optional>

#include "absl/status/statusor.h"
#include "agent/base/event_source.h"
#include "agent/signal/sample_handler.h"
#include "agent/threads/thread_registry.h"

namespace spanprof::agent {

// The signal to sample with: `wanted`, or else one that nobody handles. Changes nothing.
absl::StatusOr<int> ChooseSampleSignal(std::optional<int> wanted);

// Samples every thread for as long as it lives. There is at most one at a time.
class CpuSampler final : public EventSource {
 public:
  CpuSampler(const SampleTarget& target, ThreadRegistry& threads, int signal,
             std::chrono::nanoseconds interval);
  // Returns once no handler uses the target.
  ~CpuSampler() override;

 private:
  void AddOverdue(ThreadKey thread, uint64_t weight) const;

  SampleTarget target_;
  ThreadRegistry& threads_;
};

}  // namespace spanprof::agent
