#include "agent/sampling/cpu_sampler.h"

#include <csignal>
#include <thread>

#include "absl/strings/str_cat.h"

namespace spanprof::agent {
namespace {

bool IsAvailable(int signal) {
  struct sigaction current{};
  return sigaction(signal, nullptr, &current) == 0 &&
         (current.sa_handler == SIG_DFL || current.sa_handler == SIG_IGN ||
          current.sa_sigaction == HandleSampleSignal);
}

// The handler stays for good: a signal can outlive its timer, and the default action kills.
void InstallHandler(int signal) {
  struct sigaction action{};
  action.sa_sigaction = HandleSampleSignal;
  // Threads of Go libraries have stacks too small for a signal, and an alternate one for that.
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  // Another profiler's handler must not nest in a stack walk; the JVM's fault handling must.
  sigfillset(&action.sa_mask);
  for (const int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP})
    sigdelset(&action.sa_mask, fault);
  sigaction(signal, &action, nullptr);
}

// A library that takes our signal keeps it: our timers would only disturb it, and sample nothing.
int RenewSignal(int signal) {
  struct sigaction current{};
  if (sigaction(signal, nullptr, &current) != 0 || current.sa_sigaction == HandleSampleSignal)
    return signal;
  const absl::StatusOr<int> next = ChooseSampleSignal(std::nullopt);
  if (next.ok()) InstallHandler(*next);
  return next.value_or(signal);
}

}  // namespace

absl::StatusOr<int> ChooseSampleSignal(std::optional<int> wanted) {
  if (wanted) {
    if (IsAvailable(*wanted)) return *wanted;
    return absl::FailedPreconditionError(
        absl::StrCat("signal=", *wanted, " already has a handler in this process; choose another"));
  }
  // Not SIGPROF, which the JDK's Flight Recorder and most profilers take.
  if (IsAvailable(SIGVTALRM)) return SIGVTALRM;
  for (int signal = SIGRTMIN + 8; signal < SIGRTMAX - 2; ++signal) {
    if (IsAvailable(signal)) return signal;
  }
  return absl::FailedPreconditionError(
      "found no free signal to sample with; name one with signal=");
}

CpuSampler::CpuSampler(const SampleTarget& target, ThreadRegistry& threads, int signal,
                       std::chrono::nanoseconds interval)
    : target_(target), threads_(threads) {
  InstallHandler(signal);
  threads_.Rescan();
  SetSampleTarget(&target_);
  threads_.StartTimers(
      {.signal = signal,
       .interval = interval,
       .on_overdue = [this](ThreadKey thread, uint64_t weight) { AddOverdue(thread, weight); },
       .renew_signal = RenewSignal});
}

void CpuSampler::AddOverdue(ThreadKey thread, uint64_t weight) const {
  const CpuSample sample{.time = target_.clock.Now(), .thread = thread};
  const bool appended = target_.buffers.Append(sample, weight, [](std::span<Frame> frames) {
    frames[0] = MarkerFrame(Marker::kAfterLastSignal);
    return Walk{.depth = 1, .failed = true};
  });
  if (!appended) target_.losses.Add(Loss::kSamplesBufferFull, weight);
}

CpuSampler::~CpuSampler() {
  threads_.StopTimers();
  SetSampleTarget(nullptr);
  while (IsHandlerRunning()) std::this_thread::sleep_for(std::chrono::microseconds(100));
}

}  // namespace spanprof::agent
