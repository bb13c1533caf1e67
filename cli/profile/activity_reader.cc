#include "cli/profile/activity_reader.h"

#include <algorithm>
#include <tuple>

#include "cli/jfr/huge_pages.h"
#include "cli/profile/sample_weights.h"

namespace spanprof {
namespace {

struct ActivityEvents : jfr::EventLists {
  using EventLists::EventLists;

  jfr::EventList<events::CpuTimeSample> cpu_time{*chunk};
  jfr::EventList<events::ExecutionSample> executions{*chunk};
  jfr::EventList<events::WallClockSample> wall_clock{*chunk};
  jfr::EventList<events::MonitorEnter> monitors{*chunk};
  jfr::EventList<events::ThreadPark> parks{*chunk};
  jfr::EventList<events::LockHolder> holders{*chunk};
  jfr::EventList<events::GcPause> gc_pauses{*chunk};
  jfr::EventList<events::GcPhasePause> jdk_gc_pauses{*chunk};
  jfr::EventList<events::SamplerDelay> sampler_delays{*chunk};
  jfr::EventList<events::OpenSpan> open_spans{*chunk};
  jfr::EventList<events::StuckThread> stuck_threads{*chunk};
  jfr::EventList<events::Standstill> standstills{*chunk};
  jfr::EventList<events::Wakeup> wakeups{*chunk};
};

std::vector<Interval> Unite(std::vector<Interval> intervals) {
  std::ranges::sort(intervals, {}, &Interval::start);
  std::vector<Interval> united;
  for (const Interval& interval : intervals) {
    if (united.empty() || interval.start > united.back().end) united.push_back(interval);
    united.back().end = std::max(united.back().end, interval.end);
  }
  return united;
}

// The run of chunks that the chunk goes on with, or begins.
size_t ChunkRunOf(const jfr::Chunk& chunk, size_t process, Activity& activity) {
  constexpr int64_t kLongestBreak = 100'000'000;
  const int64_t start = chunk.header.start_nanos;
  const auto [last, is_first] = activity.last_chunk_runs.try_emplace({process, chunk.source.get()});
  if (is_first || start - activity.chunk_runs[last->second].end > kLongestBreak) {
    last->second = activity.chunk_runs.size();
    activity.chunk_runs.push_back({start, start});
    activity.chunk_run_processes.push_back(process);
  }
  activity.chunk_runs[last->second].end =
      std::min(start + chunk.header.duration_nanos, jfr::kMaxNanos);
  return last->second;
}

// Leaves the last report of each that was never withdrawn. The agent would have said if it had
// ended, so it lasts as long as its run of chunks: also if that was cut short by a kill.
template <typename Report>
void KeepUnended(std::vector<Report>& reports, std::span<const Interval> chunk_runs) {
  const auto key = [](const Unfinished& one) { return std::pair(one.thread, one.start_ticks); };
  std::ranges::sort(reports, {}, [&](const Unfinished& one) {
    return std::tuple(key(one), !one.ended, -one.time.end, ~one.chunk_run);
  });
  reports.erase(std::ranges::unique(reports, {}, key).begin(), reports.end());
  std::erase_if(reports, [](const Unfinished& one) { return one.ended || one.thread == 0; });
  for (Unfinished& one : reports)
    one.time.end = std::max(one.time.end, chunk_runs[one.chunk_run].end);
}

// Sorts them, and makes one of the pieces in which the agent wrote a long standstill.
void JoinPieces(std::vector<Observation>& standstills) {
  // Each chunk converts ticks on its own.
  constexpr int64_t kLongestSeam = 50'000;
  std::ranges::sort(standstills, {}, [](const Observation& one) {
    return std::tuple(one.thread, one.start, one.end, one.stack);
  });
  size_t kept = 0;
  for (const Observation& piece : standstills) {
    Observation& last = standstills[kept == 0 ? 0 : kept - 1];
    if (kept != 0 && last.thread == piece.thread && last.stack == piece.stack &&
        last.seen == piece.seen && piece.start <= last.end + kLongestSeam) {
      last.end = std::max(last.end, piece.end);
      last.weight = last.end - last.start;
    } else {
      standstills[kept++] = piece;
    }
  }
  standstills.resize(kept);
}

// Adds one chunk's events.
class ActivityMerge {
 public:
  ActivityMerge(const ActivityEvents& found, ChunkContext& context, Activity& activity)
      : found_(found), context_(context), activity_(activity) {}

  void Run() {
    const ChunkNotes& notes = context_.notes;
    activity_.cpu_interval = std::max(activity_.cpu_interval, notes.cpu_interval);
    activity_.wall_interval = std::max(activity_.wall_interval, notes.wall_interval);
    activity_.records_gc |= found_.gc_pauses.is_declared() || !found_.jdk_gc_pauses.empty();
    // Only our agent declares it, and only our agent's wall sampler tells such waits apart.
    activity_.records_cpu_waits |= found_.sampler_delays.is_declared() && notes.wall_interval != 0;
    AddUnfinished(ChunkRunOf(context_.chunk, context_.origin.process, activity_));
    AddSamples();
    AddLockWaits();
    AddStandstills();
    AddWakeups();
    AddIntervals(found_.gc_pauses, activity_.gc_pauses_by_process);
    AddIntervals(found_.jdk_gc_pauses, activity_.gc_pauses_by_process);
    AddIntervals(found_.sampler_delays, activity_.sampler_delays_by_process);
  }

 private:
  // Bounds what a damaged file can add up to.
  static constexpr int64_t kHeaviest = 86'400'000'000'000;

  void AddUnfinished(size_t chunk_run) {
    const auto describe = [&](const auto& report) -> Unfinished {
      return {.time = TimeOf(report),
              .start_ticks = report.start,
              .chunk_run = chunk_run,
              .thread = context_.ThreadOf(report.thread),
              .ended = report.ended};
    };
    for (const events::OpenSpan& report : found_.open_spans)
      activity_.open_spans.push_back({describe(report), report.handed_off});
    for (const events::StuckThread& report : found_.stuck_threads)
      activity_.stuck_threads.push_back(
          {describe(report), context_.StackOf(report.stack), ObservedStateOf(report.state)});
  }

  void AddSamples() {
    const ChunkNotes& notes = context_.notes;
    const Weigher periods =
        Weigher::OfPeriods(found_.cpu_time.field(&events::CpuTimeSample::period), context_.clock);
    for (const events::CpuTimeSample& sample : found_.cpu_time)
      Observe(sample, ObservedState::kOnCpu, 1, periods.Weigh(sample.period).value, 0);
    if (found_.cpu_time.empty()) {
      const WallClockTest test(found_.executions, context_);
      for (const events::ExecutionSample& sample : found_.executions) {
        const bool wall = test.IsWallClock(sample);
        Observe(sample, wall ? ObservedStateOf(sample.state) : ObservedState::kOnCpu, 1,
                wall ? notes.wall_interval : notes.cpu_interval, 0);
      }
    }
    const Weigher intervals = Weigher::OfIntervals(notes.wall_interval);
    // A thinned sample stands for many intervals, and yet spans no time.
    const bool has_time_span =
        found_.wall_clock.field(&events::WallClockSample::time_span) != nullptr;
    if (std::vector<Observation>& all = activity_.observations;
        all.size() + found_.wall_clock.size() > 2 * all.capacity())
      ReserveInHugePages(all, all.size() + (found_.wall_clock.size() * 9 / 8));
    for (const events::WallClockSample& batch : found_.wall_clock) {
      const Weight weight = intervals.Weigh(batch.samples);
      const int64_t time = std::min(weight.value, kHeaviest);
      const int64_t length = weight.count > 1 && has_time_span
                                 ? jfr::ClampNanos(static_cast<double>(batch.time_span) *
                                                   context_.clock.nanos_per_tick)
                                 : time - (time / weight.count);
      Observe(batch, ObservedStateOf(batch.state), weight.count, time, length);
    }
  }

  void AddLockWaits() {
    const Weigher monitors = WeigherOfDurations(found_.monitors);
    for (const events::MonitorEnter& wait : found_.monitors) {
      AddHolding(wait.start, wait.thread, wait.previous_owner);
      ObserveWait(wait, ObservedState::kLockWait, monitors);
    }
    const Weigher parks = WeigherOfDurations(found_.parks);
    LockTest locks(context_.stacks);
    for (const events::ThreadPark& wait : found_.parks)
      ObserveWait(wait, locks.IsLockWait(wait) ? ObservedState::kLockWait : ObservedState::kPark,
                  parks);
    for (const events::LockHolder& one : found_.holders)
      AddHolding(one.start, one.thread, one.holder);
  }

  void AddStandstills() {
    for (const events::Standstill& one : found_.standstills) {
      const Interval time = TimeOf(one);
      activity_.standstills.push_back({.start = time.start,
                                       .end = time.end,
                                       .weight = time.end - time.start,
                                       .samples = 1,
                                       .thread = context_.ThreadOf(one.thread),
                                       .stack = context_.StackOf(one.stack),
                                       .seen = ObservedStateOf(one.state)});
    }
  }

  void AddWakeups() {
    for (const events::Wakeup& one : found_.wakeups) {
      activity_.wakeups.push_back({.wait = TimeOf(one),
                                   .woken = context_.ThreadOf(one.woken),
                                   .waker = context_.ThreadOf(one.thread),
                                   .stack = context_.StackOf(one.stack),
                                   .resource = one.resource});
    }
  }

  template <typename Event>
  [[nodiscard]] Interval TimeOf(const Event& event) const {
    return context_.TimeOf(event.start, event.duration);
  }

  void AddHolding(uint64_t ticks, events::ThreadRef waiter, events::ThreadRef holder) {
    if (const ThreadId thread = context_.ThreadOf(holder))
      activity_.holdings.push_back(
          {context_.clock.ToNanos(ticks), context_.ThreadOf(waiter), thread});
  }

  template <typename Event>
  void AddIntervals(const jfr::EventList<Event>& list,
                    std::map<size_t, std::vector<Interval>>& by_process) {
    const Weigher weigher = WeigherOfDurations(list);
    for (const Event& one : list) {
      const int64_t start = context_.clock.ToNanos(one.start);
      by_process[context_.origin.process].push_back(
          {start, std::min(start + weigher.Weigh(one.duration).value, jfr::kMaxNanos)});
    }
  }

  template <typename Event>
  [[nodiscard]] Weigher WeigherOfDurations(const jfr::EventList<Event>& list) const {
    return Weigher::OfDurations(list.field(&Event::duration), context_.clock);
  }

  template <typename Event>
  void ObserveWait(const Event& wait, ObservedState seen, const Weigher& weigher) {
    const int64_t duration = std::min(weigher.Weigh(wait.duration).value, kHeaviest);
    Observe(wait, seen, 0, duration, duration);
  }

  template <typename Event>
  void Observe(const Event& event, ObservedState seen, uint32_t samples, int64_t weight,
               int64_t length) {
    if (weight == 0) return;
    const int64_t start = context_.clock.ToNanos(event.start);
    activity_.observations.push_back({.start = start,
                                      .end = std::min(start + length, jfr::kMaxNanos),
                                      .weight = std::min(weight, kHeaviest),
                                      .samples = samples,
                                      .thread = context_.ThreadOf(event.thread),
                                      .stack = context_.StackOf(event.stack),
                                      .seen = seen});
  }

  const ActivityEvents& found_;
  ChunkContext& context_;
  Activity& activity_;
};

class ActivityReader final : public ContentReader {
 public:
  explicit ActivityReader(Activity& activity) : activity_(activity) {}

  Merge Subscribe(jfr::Subscriptions& chunk) override {
    return [this, found = std::make_shared<ActivityEvents>(chunk)](ChunkContext& context) {
      contributions_.push_back({context.origin, activity_.observations.size()});
      // One that only fills a page of the agent's file is no part of any run.
      if (std::ranges::any_of(context.metadata.types(), &jfr::Type::is_event))
        ActivityMerge(*found, context, activity_).Run();
    };
  }

  void Finish() override {
    DropOverlaps(contributions_, activity_.observations);
    std::ranges::sort(activity_.observations, {}, [](const Observation& one) {
      return std::tuple(one.thread, one.start, one.seen, one.stack);
    });
    std::ranges::sort(activity_.holdings, {}, [](const LockHolding& holding) {
      return std::tuple(holding.waiter, holding.time, holding.holder);
    });
    JoinPieces(activity_.standstills);
    std::ranges::sort(activity_.wakeups, {},
                      [](const Wakeup& one) { return std::pair(one.woken, one.wait.end); });
    KeepUnended(activity_.open_spans, activity_.chunk_runs);
    KeepUnended(activity_.stuck_threads, activity_.chunk_runs);
    for (auto& [process, delays] : activity_.sampler_delays_by_process)
      delays = Unite(std::move(delays));
    // The JDK's recorder and our agent may both have seen a pause.
    for (auto& [process, pauses] : activity_.gc_pauses_by_process)
      pauses = Unite(std::move(pauses));
    for (const auto& [process, pauses] : activity_.gc_pauses_by_process)
      activity_.gc_pauses.insert(activity_.gc_pauses.end(), pauses.begin(), pauses.end());
    activity_.gc_pauses = Unite(std::move(activity_.gc_pauses));
  }

 private:
  Activity& activity_;
  std::vector<Contribution> contributions_;
};

}  // namespace

ObservedState ObservedStateOf(events::ThreadState state) {
  switch (state) {
    case events::ThreadState::kSleeping:
      return ObservedState::kSleeping;
    case events::ThreadState::kBlocked:
      return ObservedState::kBlocked;
    case events::ThreadState::kStopped:
      return ObservedState::kStopped;
    case events::ThreadState::kPageFault:
      return ObservedState::kPageFault;
    case events::ThreadState::kWaitingForCpu:
      return ObservedState::kWaitingForCpu;
    default:
      return ObservedState::kRunning;
  }
}

std::unique_ptr<ContentReader> NewActivityReader(Activity& activity) {
  return std::make_unique<ActivityReader>(activity);
}

}  // namespace spanprof
