#include "agent/waits/wall_sampler.h"

#include <pthread.h>

#include <algorithm>
#include <random>
#include <utility>

#include "agent/contain.h"
#include "agent/os/scheduler_view.h"
#include "agent/os/tasks.h"
#include "agent/waits/wall_ticks.h"

namespace spanprof {

WallSampler::WallSampler(Jvm& jvm, const WaitLog& log, const VmWalker* own_walker,
                         const Options& options)
    : log_(log),
      interval_(options.wall.value_or(options.interval)),
      thread_([this, &jvm, own_walker, options] {
        pthread_setname_np(pthread_self(), "spanprof-wall");
        Contain([&] {
          WallTicks ticks(jvm, log_, own_walker, options);
          Run(ticks);
        });
      }) {}

WallSampler::~WallSampler() {
  stopping_ = true;
  wakeup_.Notify();
  thread_.join();
}

void WallSampler::RequestFlush() {
  ++flushes_wanted_;
  wakeup_.Notify();
}

void WallSampler::Run(WallTicks& ticks) {
  using namespace std::chrono_literals;
  constexpr auto kLeastDelay = 20ms;
  // Uneven steps keep the ticks from falling in with a periodic load.
  std::minstd_rand random(log_.target().clock.Now());
  std::uniform_int_distribution<int64_t> step(interval_.count() * 9 / 10,
                                              interval_.count() * 11 / 10);
  auto due = std::chrono::steady_clock::now() + interval_;
  auto idle_since = due;
  bool held_up = false;
  SchedulerView scheduler;
  const pid_t tid = CurrentTid();
  while (!stopping_) {
    if (renewal_wanted_.exchange(false)) ticks.RenewReports();
    if (!IsFlushed()) {
      Contain([&] { Flush(ticks); });
      idle_since = std::chrono::steady_clock::now();
    }
    const auto now = std::chrono::steady_clock::now();
    const auto late = now - due;
    if (late < 0ns) {
      wakeup_.Wait(IsFlushed() ? -late : std::min<std::chrono::nanoseconds>(-late, 1ms));
      continue;
    }
    // Waiting for the JVM is no lack of CPU, and nor is this thread's own work.
    const auto delay = now - std::max(due, idle_since);
    const bool delayed = delay >= kLeastDelay;
    if (delayed) NoteDelay(delay);
    const int64_t missed = late / interval_;
    due += (missed * interval_) + std::chrono::nanoseconds(step(random));
    const std::chrono::nanoseconds queued_before = scheduler.TimeQueued(tid);
    Contain([&] { ticks.Tick(missed, held_up || delayed); });
    idle_since = std::chrono::steady_clock::now();
    held_up = idle_since - now > std::max<std::chrono::nanoseconds>(interval_, kLeastDelay / 4);
    const auto queued = held_up ? scheduler.TimeQueued(tid) - queued_before : 0ns;
    if (queued >= kLeastDelay) NoteDelay(queued);
  }
  ticks.Finish();
}

void WallSampler::Flush(WallTicks& ticks) {
  const uint64_t wanted = flushes_wanted_;
  if (std::exchange(flushes_begun_, wanted) != wanted) ticks.RenewReports();
  if (ticks.Flush()) flushes_done_ = wanted;
}

// When the whole process is frozen, as by a CPU quota, this is all that tells of it.
void WallSampler::NoteDelay(std::chrono::nanoseconds delay) const {
  const Clock& clock = log_.target().clock;
  const uint64_t ticks = clock.ToTicks(delay);
  log_.Add({.time = clock.Now() - ticks,
            .thread = 0,
            .weight = 1,
            .walk = {},
            .extent = ticks,
            .kind = SampleKind::kSamplerDelay});
}

}  // namespace spanprof
