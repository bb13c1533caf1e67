#include "agent/wall/wall_scheduler.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "agent/signal/fingerprint.h"

namespace spanprof::agent {
namespace {

constexpr size_t kThreadsInPart = 256;

}  // namespace

WallScheduler::WallScheduler(ThreadInspector& jvm, Kernel& kernel, WaitEvents& events,
                             const WaitLog& log, const Options& options)
    : jvm_(jvm),
      kernel_(kernel),
      events_(events),
      target_(log.target()),
      interval_(options.wall.value_or(options.interval)),
      cpu_interval_(options.interval),
      ticks_in_interval_(target_.clock.ToTicks(interval_)),
      budget_(interval_),
      peers_(jvm, kernel, target_.clock),
      sampler_(jvm, kernel, events, log, budget_, peers_),
      stuck_(jvm, kernel, sampler_, log, interval_),
      bystanders_(jvm, kernel, log, peers_),
      unmounted_bystanders_(jvm, kernel, log, peers_, interval_),
      carrier_watch_(jvm, kernel, log),
      own_cpu_time_(kernel_.OwnCpuTime()),
      load_intervals_(target_.history.cpu_intervals()),
      load_measured_(target_.clock.Elapsed()) {}

void WallScheduler::Tick(uint64_t missed, bool held_up) {
  const Time now = target_.clock.Elapsed();
  const std::chrono::nanoseconds cpu_time = kernel_.OwnCpuTime();
  // Where all are thinned, there is no need to count each thread at each tick.
  const uint32_t least_stride = budget_.least_stride();
  const auto parts = std::min<uint32_t>(
      least_stride, std::bit_ceil(target_.threads.used().size() / kThreadsInPart));
  budget_.BeginTick(missed, !HasApplicationRun(1 + missed) && held_up,
                    cpu_time - std::exchange(own_cpu_time_, cpu_time));
  MeasureLoad(now);
  peers_.Earn(budget_.side_allowance() / 4);
  sampler_.BeginRound();
  now_ = target_.clock.Now();
  candidates_.clear();
  looks_.clear();
  has_long_wait_ = false;
  GatherKernelThreads(parts);
  GatherUnmounted(least_stride);
  budget_.Plan();
  for (const Candidate& one : candidates_) {
    if (const uint32_t stride = budget_.StrideIfDue(one.age_class, one.period, one.phase))
      Visit(one, stride);
  }
  stuck_.VisitSome();
  const std::chrono::nanoseconds busy_time = kernel_.OwnCpuTime() - cpu_time;
  // Looks are timed by the cheaper clock, which also runs while the sampler waits for a CPU.
  for (const Look& look : looks_) budget_.Charge(look.age_class, std::min(look.length, busy_time));
  sampler_.EndRound(busy_time);
  calm_.Tick(load_, !candidates_.empty(), has_long_wait_);
  LookAtOthers();
  SwitchMountEvents(now, 1 + missed);
}

// They have accounts of their own, so that they take nothing from the threads in spans.
void WallScheduler::LookAtOthers() {
  const std::chrono::nanoseconds before = kernel_.OwnCpuTime();
  constexpr int kThriftInCalm = 5;
  const std::chrono::nanoseconds allowance =
      budget_.side_allowance() / (calm_.is_calm() ? kThriftInCalm : 1);
  carried_.clear();
  for (const ThreadRecord* carrier : carriers_) {
    const SampledThread sampled = jvm_.On(*carrier);
    if (IsVirtualThread(sampled.running.key)) carried_.push_back(sampled);
  }
  carrier_watch_.Tick(carried_, allowance / 2);
  bystanders_.Tick(allowance, events_.wakeups().suspects());
  unmounted_bystanders_.Tick(allowance / 2);
  own_cpu_time_ += kernel_.OwnCpuTime() - before;
}

bool WallScheduler::Flush() {
  sampler_.BeginRound();
  const bool reported = stuck_.VisitAll();
  sampler_.EndRound({});
  return reported && sampler_.batches().Flush() && carrier_watch_.Flush() &&
         unmounted_bystanders_.Flush() && bystanders_.Flush();
}

// By the CPU samples, since the kernel would add up the clocks of all threads.
void WallScheduler::MeasureLoad(Time now) {
  if (now - load_measured_ < std::chrono::milliseconds(500)) return;
  const uint64_t intervals = target_.history.cpu_intervals();
  const std::chrono::duration<double> used =
      (intervals - std::exchange(load_intervals_, intervals)) * cpu_interval_;
  load_ = used / (now - std::exchange(load_measured_, now));
  budget_.SetProcessLoad(load_);
}

// Whether Java threads kept their pace since the last tick. Then only this one went without a CPU.
bool WallScheduler::HasApplicationRun(uint64_t intervals) {
  const uint64_t samples = target_.history.cpu_intervals();
  return (samples - std::exchange(java_cpu_samples_, samples)) * cpu_interval_ >=
         intervals * interval_ * std::max(load_, 1.0) / 2;
}

void WallScheduler::GatherKernelThreads(uint32_t parts) {
  const OpenSpans& open_spans = target_.open_spans;
  const std::span<ThreadRecord> threads = target_.threads.used();
  // Among thousands, each record is a cache miss.
  const size_t ahead = size_t{8} * parts;
  for (size_t index = budget_.tick() % parts; index < threads.size(); index += parts) {
    if (index + ahead < threads.size()) {
      __builtin_prefetch(&threads[index + ahead]);
      __builtin_prefetch(&threads[index + ahead].watch);
      __builtin_prefetch(&threads[index + ahead].watch.is_carrier);
    }
    const ThreadRecord& thread = threads[index];
    if (thread.tid.load(std::memory_order_relaxed) == 0) continue;
    if (thread.watch.is_carrier.load(std::memory_order_relaxed)) {
      carriers_.insert(&thread);
    } else if (!open_spans.IsWatched(thread, 0)) {
      if (thread.java_thread.load(std::memory_order_relaxed) != 0) bystanders_.NoteUnwatched(index);
      continue;
    }
    const RunningThread running = jvm_.On(thread).running;
    uint64_t start = 0;
    if (!IsVirtualThread(running.key)) {
      start = thread.watch.open().oldest();
    } else if (const VirtualThreadState* state = open_spans.virtuals().Find(running.java_id)) {
      start = state->spans.oldest();
    }
    if (start != 0 || open_spans.IsWatched(thread, running.java_id)) {
      Gather(&thread, running.key, start, parts);
    } else if (running.java_thread != 0) {
      bystanders_.NoteUnwatched(index);
    }
  }
}

// Of a large tier, a part at each tick.
void WallScheduler::GatherUnmounted(uint32_t least_stride) {
  constexpr size_t kMostSlotsInPart = 2048;
  const VirtualThreadTable& table = target_.open_spans.virtuals();
  has_unpolled_ = false;
  mounted_.clear();
  absl::erase_if(carriers_,
                 [](const ThreadRecord* one) { return one->tid == 0 || !one->watch.is_carrier; });
  for (const ThreadRecord* one : carriers_) mounted_.push_back(jvm_.On(*one).running.java_id);
  std::ranges::sort(mounted_);
  for (size_t tier = 0; tier < table.used_tiers(); ++tier) {
    const size_t slots = VirtualThreadTable::SizeOf(tier);
    const uint32_t parts =
        std::clamp<size_t>(least_stride, slots / kMostSlotsInPart, slots / kThreadsInPart);
    const auto gather = [&](int64_t java_id, const VirtualThreadState& state) {
      if (state.spans.empty() || std::ranges::binary_search(mounted_, java_id)) return;
      if (jvm_.may_read_unmounted())
        return Gather(nullptr, VirtualThreadKey(java_id), state.spans.oldest(), parts);
      has_unpolled_ = true;
      events_.HaveWaitReported(java_id);
    };
    // Threads that began together are neighbours, so the next part is far from the last.
    const uint64_t odd_step = (parts * 5 / 8) | 1;
    table.ForEachIn(tier, budget_.tick() * odd_step % parts, parts, gather);
  }
}

// Without a `start` the age is unknown, and counts as the greatest.
void WallScheduler::Gather(const ThreadRecord* record, ThreadKey thread, uint64_t start,
                           uint32_t period) {
  const uint8_t age_class = SamplingBudget::ClassOf(
      start == 0 ? UINT64_MAX : (now_ - std::min(start, now_)) / ticks_in_interval_);
  budget_.Count(age_class, period);
  candidates_.push_back({record, thread, Fingerprint(thread, start), period, age_class});
}

void WallScheduler::Visit(const Candidate& candidate, uint32_t stride) {
  const SampledThread sampled = candidate.record != nullptr
                                    ? jvm_.On(*candidate.record)
                                    : SampledThread::Unmounted(VirtualThreadId(candidate.thread));
  if (sampled.running.key != candidate.thread ||
      (sampled.record != nullptr &&
       !target_.open_spans.IsWatched(*sampled.record, sampled.running.java_id))) {
    return;
  }
  const uint64_t before = target_.clock.Now();
  const std::optional<ThreadState> state = sampler_.Observe(sampled, stride);
  has_long_wait_ |= candidate.age_class != 0 && state && state != ThreadState::kWaitingForCpu &&
                    state != ThreadState::kStopped;
  looks_.push_back({target_.clock.ToDuration(target_.clock.Now() - before), candidate.age_class});
}

// With the events on, threads report their own waits: all that cannot be polled, and those for
// locks, which polling cannot time exactly.
void WallScheduler::SwitchMountEvents(Time now, uint64_t intervals) {
  constexpr auto kLeastTimeWithEvents = std::chrono::seconds(10);
  events_.SetPolling(jvm_.may_read_unmounted());
  if (!events_.can_switch()) return;
  const bool needed = has_unpolled_ || target_.open_spans.watches_all_virtual();
  const bool locks = events_.TakeReportedLockWait() ||
                     (sampler_.saw_unmounted_lock_wait() && events_.records_locks());
  if (needed || locks) mount_events_until_ = now + kLeastTimeWithEvents;
  const bool allowed = mount_budget_.Allows(now, events_.mounts(), intervals * budget_.allowance());
  if (needed && !allowed) target_.losses.Add(Loss::kVirtualWaitsSkipped, intervals);
  const bool wanted = allowed && now < mount_events_until_;
  if (wanted != events_.has_mount_events() && jvm_.CanCallJvm()) events_.SetMountEvents(wanted);
}

}  // namespace spanprof::agent
