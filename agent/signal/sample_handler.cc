// Runs in a signal handler: no allocation, lock, dynamic TLS or JNI call.
#include "agent/signal/sample_handler.h"

#include <algorithm>
#include <cerrno>

#include "agent/signal/published.h"

namespace spanprof::agent {
namespace {

constinit Published<SampleTarget> current_target;

void TakeSample(const SampleTarget& target, const siginfo_t& info, ucontext_t& context) {
  ThreadRecord* thread =
      target.threads.FromAddress(reinterpret_cast<uintptr_t>(info.si_value.sival_ptr));
  if (thread == nullptr) return;
  const RunningThread running = target.running.Find(*thread);
  const uint64_t time = target.clock.Now();
  const uint64_t weight =
      std::max<uint64_t>(uint64_t{1} + info.si_overrun, thread->first_weight.exchange(0));
  const CpuSample sample{.time = time,
                         .thread = running.key,
                         .is_watched = target.open_spans.IsWatched(*thread, running.java_id)};
  thread->total_weight += weight;
  const bool appended = target.buffers.Append(sample, weight, [&](std::span<Frame> frames) {
    return target.walker.WalkStack({running.java_thread, IsVirtualThread(running.key)}, context,
                                   frames);
  });
  if (!appended) {
    target.losses.Add(Loss::kSamplesBufferFull, weight);
  } else if (running.java_thread != 0) {
    target.history.Note(running.java_id, sample.thread, sample.time);
    target.history.CountCpuIntervals(weight);
  }
}

}  // namespace

void SetSampleTarget(const SampleTarget* target) { current_target.Set(target); }

bool IsHandlerRunning() { return current_target.InUse(); }

void HandleSampleSignal(int /*signal*/, siginfo_t* info, void* context) {
  if (info->si_code != SI_TIMER) return;
  const int saved_errno = errno;
  current_target.With([&](const SampleTarget& target) {
    TakeSample(target, *info, *static_cast<ucontext_t*>(context));
  });
  errno = saved_errno;
}

}  // namespace spanprof::agent
