#include "agent/waits/unmounted_sampler.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "agent/hotspot/jvmti_util.h"

namespace spanprof {
namespace {

// Switching makes the JVM go through all its threads, so it should be rare.
constexpr auto kLeastTimeWithEvents = std::chrono::seconds(10);
// Attaching fails when the heap is full, and each try can cost a full collection.
constexpr auto kTimeBetweenAttaches = std::chrono::seconds(30);

SampleKind KindOf(const VirtualThreadState& state) {
  return state.contending_since != 0 ? SampleKind::kBlocked : SampleKind::kSleeping;
}

}  // namespace

UnmountedSampler::UnmountedSampler(Jvm& jvm, const WaitLog& log, const VmWalker* walker,
                                   uint64_t interval, uint32_t max_depth)
    : jvm_(jvm),
      open_spans_(jvm.channels().open_spans),
      clock_(jvm.channels().clock),
      log_(log),
      walker_(walker),
      interval_(interval),
      room_(max_depth + 1),
      second_room_(max_depth + 1) {}

UnmountedSampler::~UnmountedSampler() {
  for (auto& [java_id, batch] : batches_) batch.Write(log_);
  if (env_ != nullptr) jvm_.DetachCurrentThread();
}

void UnmountedSampler::Tick(uint64_t intervals, bool delayed, std::span<const int64_t> mounted,
                            uint32_t requests) {
  const bool idle = requests == 0 && env_ == nullptr && !open_spans_.watches_all_virtual();
  if (idle || !jvm_.wait_events().can_switch()) return;
  ++tick_;
  // A call into the JVM would last until the pause is over.
  if (jvm_.wait_events().IsInPause()) {
    ForEachWaiting(mounted, [&](int64_t java_id, VirtualThreadState& state) {
      ObserveBlindly(java_id, state, intervals);
    });
  } else if (Attach()) {
    const Census census = ForEachWaiting(mounted, [&](int64_t java_id, VirtualThreadState& state) {
      if (continuations_) Observe(java_id, state, intervals, delayed);
    });
    ChooseWay(census, requests);
  }
  WriteFinished(batches_, tick_, log_);
}

bool UnmountedSampler::Attach() {
  if (env_ != nullptr) return true;
  if (clock_.Now() < next_attach_) return false;
  next_attach_ = clock_.Now() + clock_.ToTicks(kTimeBetweenAttaches);
  env_ = jvm_.AttachCurrentThread("spanprof-wall").value_or(nullptr);
  if (env_ != nullptr && walker_ != nullptr && jvm_.channels().polled_threads.array() != nullptr)
    continuations_ = Continuations::Find(env_, walker_->layout());
  return env_ != nullptr;
}

UnmountedSampler::Census UnmountedSampler::ForEachWaiting(
    std::span<const int64_t> mounted, absl::FunctionRef<void(int64_t, VirtualThreadState&)> visit) {
  Census census;
  open_spans_.polled().ForEach([&](int64_t java_id, VirtualThreadState& state) {
    if (state.unmounted_since != 0) {
      ++census.reporting;
    } else if (state.open_spans != 0 && std::ranges::count(mounted, java_id) == 0) {
      ++census.polled;
      visit(java_id, state);
    }
  });
  return census;
}

void UnmountedSampler::Observe(int64_t java_id, VirtualThreadState& state, uint64_t intervals,
                               bool delayed) {
  const LocalFrame frame(env_);
  const PolledThreads& threads = jvm_.channels().polled_threads;
  WaitEvents& events = jvm_.wait_events();
  const uint64_t boundary = state.last_boundary;
  jobject thread = threads.Get(env_, open_spans_.polled().SlotOf(state));
  if (thread == nullptr || events.IdOf(env_, thread) != java_id) return;
  const uint64_t now = clock_.Now();
  const std::optional<Walk> walk = Look(thread, room_);
  if (!walk) {
    if (continuations_->HasEnded(env_, thread)) events.Forget(env_, thread);
    return;
  }
  const auto stack = std::span(room_).first(walk->depth);
  Batch& batch = batches_[java_id];
  if (batch.boundary == boundary && batch.sample.kind == KindOf(state) &&
      std::ranges::equal(batch.frames, stack) && state.last_boundary == boundary) {
    sees_lock_wait_ |= events.AwaitsRecordedLock(env_, thread);
    return Extend(batch, state, now, intervals);
  }
  Begin(java_id, batch, state, now, *walk, stack);
  // The thread may have run during the walk, or its frames have moved.
  const std::optional<Walk> again = Look(thread, second_room_);
  if (again && std::ranges::equal(stack, std::span(second_room_).first(again->depth)) &&
      batch.boundary == boundary) {
    Extend(batch, state, now, delayed ? 1 : intervals);
  }
}

// No thread can move during a pause. One that began to wait since the last tick gets no stack.
void UnmountedSampler::ObserveBlindly(int64_t java_id, VirtualThreadState& state,
                                      uint64_t intervals) {
  const uint64_t now = clock_.Now();
  Batch& batch = batches_[java_id];
  if (batch.boundary != state.last_boundary) {
    const Frame marker = MarkerFrame(Marker::kGcActive);
    Begin(java_id, batch, state, now, {.depth = 1, .failed = true}, {&marker, 1});
  }
  Extend(batch, state, now, intervals);
}

void UnmountedSampler::Begin(int64_t java_id, Batch& batch, const VirtualThreadState& state,
                             uint64_t now, const Walk& walk, std::span<const Frame> stack) {
  const ThreadKey key = VirtualThreadKey(java_id);
  batch.Write(log_);
  batch.Begin({.time = now, .thread = key, .weight = 0, .walk = walk, .kind = KindOf(state)},
              stack);
  batch.boundary = state.last_boundary;
  // Before the last check, so that the thread cannot end its span without seeing this.
  log_.target().history.Note(java_id, key, now);
}

// A batch that this does not add to ends with the tick.
void UnmountedSampler::Extend(Batch& batch, const VirtualThreadState& state, uint64_t now,
                              uint64_t intervals) const {
  const bool reports_itself = state.unmounted_since != 0;
  if (reports_itself || state.open_spans == 0 || state.last_boundary != batch.boundary ||
      now < batch.boundary) {
    return;
  }
  // Ticks that were missed before the span began are not its time.
  batch.Extend(now, std::min(intervals, 1 + ((now - batch.boundary) / interval_)));
  batch.last_tick = tick_;
}

// Nothing unless the thread is unmounted, and has frames.
std::optional<Walk> UnmountedSampler::Look(jobject thread, std::vector<Frame>& room) {
  if (continuations_->IsMounted(env_, thread)) return std::nullopt;
  continuations_->ListChunks(env_, thread, chunks_);
  if (chunks_.empty()) return std::nullopt;
  const Walk walk = walker_->WalkFrozen(chunks_, room);
  return continuations_->IsMounted(env_, thread) ? std::nullopt : std::optional(walk);
}

void UnmountedSampler::ChooseWay(const Census& census, uint32_t requests) {
  WaitEvents& events = jvm_.wait_events();
  const bool dear = budget_.IsExceeded(census.polled + census.reporting,
                                       requests - std::exchange(requests_, requests));
  const bool locks = events.TakeReportedLockWait() || sees_lock_wait_;
  sees_lock_wait_ = false;
  const uint64_t now = clock_.Now();
  if (dear || locks || !continuations_ || open_spans_.has_overflow() ||
      open_spans_.watches_all_virtual()) {
    events_until_ = now + clock_.ToTicks(kLeastTimeWithEvents);
  }
  const bool was_on = events.mount_events() == MountEvents::kOn;
  if (now >= events_until_) {
    // While they were on, a thread may have come to report since the census.
    const bool awaited = was_on || census.reporting != 0;
    events.SetMountEvents(awaited ? MountEvents::kFinishing : MountEvents::kOff);
  } else if (!was_on) {
    events.SetMountEvents(MountEvents::kOn);
    if (events.mount_events() == MountEvents::kOn) HandOver();
  }
}

// Threads that were unmounted without an event report the rest of their wait. For one that is
// mounted, its next unmount overwrites the time.
void UnmountedSampler::HandOver() const {
  const auto hand_over = [&](int64_t /*java_id*/, VirtualThreadState& state) {
    uint64_t unset = 0;
    if (state.open_spans != 0) state.unmounted_since.compare_exchange_strong(unset, clock_.Now());
  };
  open_spans_.polled().ForEach(hand_over);
  open_spans_.overflow().ForEach(hand_over);
}

}  // namespace spanprof
