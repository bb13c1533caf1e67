#include "agent/waits/wall_ticks.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "agent/signal/fingerprint.h"

namespace spanprof {
namespace {

constexpr size_t kThreadsInPart = 256;

std::chrono::nanoseconds ReadCpuClock(clockid_t clock) {
  return std::chrono::nanoseconds(ReadClockNanos(clock));
}

}  // namespace

WallTicks::WallTicks(Jvm& jvm, const WaitLog& log, const VmWalker* own_walker,
                     const Options& options)
    : target_(log.target()),
      interval_(options.wall.value_or(options.interval)),
      cpu_interval_(options.interval),
      ticks_in_interval_(target_.clock.ToTicks(interval_)),
      access_(jvm, own_walker),
      budget_(interval_),
      lookout_(access_, log, budget_, options.max_depth),
      stuck_(access_, lookout_, log, interval_),
      own_cpu_time_(ReadCpuClock(CLOCK_THREAD_CPUTIME_ID)),
      process_cpu_time_(ReadCpuClock(CLOCK_PROCESS_CPUTIME_ID)),
      load_measured_(std::chrono::steady_clock::now()) {}

void WallTicks::Tick(uint64_t missed, bool held_up) {
  const Time now = std::chrono::steady_clock::now();
  const std::chrono::nanoseconds cpu_time = ReadCpuClock(CLOCK_THREAD_CPUTIME_ID);
  // Where all are thinned, there is no need to count each thread at each tick.
  const auto parts = std::min<uint32_t>(
      budget_.least_stride(), std::bit_ceil(target_.threads.used().size() / kThreadsInPart));
  budget_.BeginTick(missed, !HasApplicationRun(1 + missed) && held_up,
                    cpu_time - std::exchange(own_cpu_time_, cpu_time));
  MeasureLoad(now);
  lookout_.BeginRound();
  now_ = target_.clock.Now();
  candidates_.clear();
  GatherKernelThreads(parts);
  GatherUnmounted();
  budget_.Plan();
  for (const Candidate& one : candidates_) {
    if (const uint32_t stride = budget_.StrideIfDue(one.age_class, one.period, one.phase))
      Look(one, stride);
  }
  stuck_.VisitSome();
  lookout_.EndRound(ReadCpuClock(CLOCK_THREAD_CPUTIME_ID) - cpu_time);
  SwitchMountEvents(now, 1 + missed);
}

bool WallTicks::Flush() {
  lookout_.BeginRound();
  const bool reported = stuck_.VisitAll();
  lookout_.EndRound({});
  return reported && lookout_.batches().Flush();
}

// The kernel adds up all threads for this.
void WallTicks::MeasureLoad(Time now) {
  if (now - load_measured_ < std::chrono::milliseconds(500)) return;
  const std::chrono::nanoseconds cpu_time = ReadCpuClock(CLOCK_PROCESS_CPUTIME_ID);
  const std::chrono::duration<double> used = cpu_time - std::exchange(process_cpu_time_, cpu_time);
  load_ = used / (now - std::exchange(load_measured_, now));
  budget_.SetProcessLoad(load_);
}

// Whether Java threads kept their pace since the last tick. Then only this one went without a CPU.
bool WallTicks::HasApplicationRun(uint64_t intervals) {
  const uint64_t samples = target_.history.cpu_intervals();
  return (samples - std::exchange(java_cpu_samples_, samples)) * cpu_interval_ >=
         intervals * interval_ * std::max(load_, 1.0) / 2;
}

void WallTicks::GatherKernelThreads(uint32_t parts) {
  const OpenSpans& open_spans = target_.open_spans;
  const std::span<ThreadRecord> threads = target_.threads.used();
  for (size_t index = budget_.tick() % parts; index < threads.size(); index += parts) {
    const ThreadRecord& thread = threads[index];
    if (thread.tid.load(std::memory_order_relaxed) == 0) continue;
    if (thread.watch.is_carrier.load(std::memory_order_relaxed)) carriers_.insert(&thread);
    const RunningThread running = access_.On(thread).running;
    uint64_t start = 0;
    if (!IsVirtualThread(running.key)) {
      start = thread.watch.open().oldest();
    } else if (const VirtualThreadState* state = open_spans.virtuals().Find(running.java_id)) {
      start = state->spans.oldest();
    }
    if (start != 0 || open_spans.IsWatched(thread, running.java_id))
      Gather(&thread, running.key, start, parts);
  }
}

// Of a large tier, a part at each tick.
void WallTicks::GatherUnmounted() {
  constexpr size_t kSlotsInPart = 2048;
  const VirtualThreadTable& table = target_.open_spans.virtuals();
  has_unpolled_ = false;
  mounted_.clear();
  absl::erase_if(carriers_,
                 [](const ThreadRecord* one) { return one->tid == 0 || !one->watch.is_carrier; });
  for (const ThreadRecord* one : carriers_) mounted_.push_back(access_.On(*one).running.java_id);
  std::ranges::sort(mounted_);
  for (size_t tier = 0; tier < table.used_tiers(); ++tier) {
    const uint32_t parts = std::max<size_t>(VirtualThreadTable::SizeOf(tier) / kSlotsInPart, 1);
    const auto gather = [&](int64_t java_id, const VirtualThreadState& state) {
      if (state.spans.empty() || std::ranges::binary_search(mounted_, java_id)) return;
      if (access_.may_read_frozen())
        return Gather(nullptr, VirtualThreadKey(java_id), state.spans.oldest(), parts);
      has_unpolled_ = true;
      access_.jvm().wait_events().HaveWaitReported(java_id);
    };
    table.ForEachIn(tier, budget_.tick() % parts, parts, gather);
  }
}

// Without a `start` the age is unknown, and counts as the greatest.
void WallTicks::Gather(const ThreadRecord* record, ThreadKey thread, uint64_t start,
                       uint32_t period) {
  const uint8_t age_class = LookBudget::ClassOf(
      start == 0 ? UINT64_MAX : (now_ - std::min(start, now_)) / ticks_in_interval_);
  budget_.Count(age_class, period);
  candidates_.push_back({record, thread, Fingerprint(thread, start), period, age_class});
}

void WallTicks::Look(const Candidate& candidate, uint32_t stride) {
  const Subject subject = candidate.record != nullptr
                              ? access_.On(*candidate.record)
                              : SamplerAccess::Unmounted(VirtualThreadId(candidate.thread));
  if (subject.running.key != candidate.thread ||
      (subject.record != nullptr &&
       !target_.open_spans.IsWatched(*subject.record, subject.running.java_id))) {
    return;
  }
  const uint64_t before = target_.clock.Now();
  lookout_.Observe(subject, stride);
  budget_.Charge(candidate.age_class,
                 std::chrono::nanoseconds(target_.clock.ToNanos(target_.clock.Now() - before)));
}

// With the events on, threads report their own waits: all that cannot be polled, and those for
// locks, which polling cannot time exactly.
void WallTicks::SwitchMountEvents(Time now, uint64_t intervals) {
  constexpr auto kLeastTimeWithEvents = std::chrono::seconds(10);
  WaitEvents& events = access_.jvm().wait_events();
  events.SetPolling(access_.may_read_frozen());
  if (!events.can_switch()) return;
  const bool needed = has_unpolled_ || target_.open_spans.watches_all_virtual();
  const bool locks = events.TakeReportedLockWait() ||
                     (lookout_.saw_unmounted_lock_wait() && events.records_locks());
  if (needed || locks) mount_events_until_ = now + kLeastTimeWithEvents;
  const bool allowed = mount_budget_.Allows(now, events.mounts(), intervals * budget_.allowance());
  if (needed && !allowed) target_.losses.Add(Loss::kVirtualWaitsSkipped, intervals);
  const bool wanted = allowed && now < mount_events_until_;
  if (wanted != events.has_mount_events() && access_.Jni() != nullptr)
    events.SetMountEvents(wanted);
}

}  // namespace spanprof
