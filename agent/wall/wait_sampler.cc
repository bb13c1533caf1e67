#include "agent/wall/wait_sampler.h"

#include <algorithm>
#include <utility>

#include "events/waits.h"

namespace spanprof::agent {

WaitSampler::WaitSampler(ThreadInspector& jvm, Kernel& kernel, WaitEvents& events,
                         const WaitLog& log, const SamplingBudget& budget, PeerFinder& peers)
    : jvm_(jvm),
      kernel_(kernel),
      events_(events),
      log_(log),
      target_(log.target()),
      budget_(budget),
      peers_(peers),
      batches_(log) {}

void WaitSampler::BeginRound() {
  ++round_;
  observations_.clear();
  saw_unmounted_lock_wait_ = false;
  jvm_.BeginRound(budget_.is_crowded());
  batches_.Maintain(budget_.tick());
}

// Weights are given only now, as a thread's observation counts for less if it turns out to be a
// holder.
void WaitSampler::EndRound(std::chrono::nanoseconds busy_time) {
  // A thinned sample of an unmounted thread saves nothing at the next.
  constexpr uint32_t kMostStrideToKeep = 16;
  const std::vector<ThreadKey> displaced = jvm_.TakeDisplaced(busy_time);
  for (const Observation& observation : observations_) {
    WaitBatch& batch = batches_.Of(observation.thread);
    if (std::ranges::count(displaced, observation.thread) != 0) {
      batches_.Remove(observation.thread);
      continue;
    }
    WaitBatches::Extend(batch, observation.time,
                        budget_.WeightOf(batch.stride, observation.seen_before));
    target_.losses.CountThinned(Thinned::kWall, batch.stride);
    if (batch.record == nullptr && batch.stride > kMostStrideToKeep)
      batches_.Remove(observation.thread);
  }
}

std::optional<ThreadState> WaitSampler::Observe(const SampledThread& sampled, uint32_t stride) {
  const std::optional<Observation> observation = Visit(sampled, stride, false);
  if (!observation) return std::nullopt;
  observations_.push_back(*observation);
  FollowHolders(sampled, *observation, true);
  return batches_.Of(sampled.running.key).sample.state;
}

void WaitSampler::ObserveHolder(const SampledThread& waiter, const SampledThread& holder,
                                uint64_t time) {
  const AwaitedLock lock{.is_monitor = false, .holder = holder};
  FollowHolders(waiter, {waiter.running.key, time, false, lock}, false);
}

void WaitSampler::FollowHolders(SampledThread waiter, Observation observation, bool is_sampled) {
  while (observation.lock && observation.lock->holder &&
         observation.lock->holder->running.key != observation.thread) {
    const SampledThread holder = *observation.lock->holder;
    const ThreadKey key = holder.running.key;
    WaitBatch& batch = batches_.Of(key);
    const uint64_t round_before = batch.last_round;
    const std::optional<Observation> next = Visit(holder, 1, true);
    // It may have let go since, and be waiting for something else.
    if (next && !next->seen_before) {
      const std::optional<AwaitedLock> again = jvm_.AwaitedBy(waiter);
      if (!again || !again->holder || again->holder->running.key != key) {
        batch.last_round = round_before;
        return;
      }
    }
    // It was sure to be visited in this round, so that observation stands for no others.
    batch.stride = 1;
    if (!is_sampled || std::exchange(batches_.Of(observation.thread).holder, key) != key) {
      log_.Add(events::LockHolder{
          .start = observation.time, .thread = {observation.thread}, .holder = {key}});
    }
    if (!next) return;
    observations_.push_back(*next);
    waiter = holder;
    observation = *next;
    is_sampled = true;
  }
}

std::optional<WaitSampler::Observation> WaitSampler::Visit(const SampledThread& sampled,
                                                           uint32_t stride, bool is_holder) {
  WaitBatch& batch = batches_.Of(sampled.running.key);
  if (std::exchange(batch.last_round, round_) == round_) return std::nullopt;
  // Readers take a batch's samples to be evenly spread.
  if (budget_.tick() > batch.last_tick + (uint64_t{2} * std::max(stride, batch.stride)) - 1)
    batches_.Write(batch);
  batch.stride = stride;
  const std::optional<Observation> observation = sampled.record != nullptr
                                                     ? VisitKernelThread(sampled, batch)
                                                     : VisitUnmounted(sampled, batch, is_holder);
  if (!observation) {
    batches_.Write(batch);
    batch.frames.clear();
    return std::nullopt;
  }
  batch.last_tick = budget_.tick();
  return observation;
}

std::optional<WaitSampler::Observation> WaitSampler::VisitKernelThread(const SampledThread& sampled,
                                                                       WaitBatch& batch) {
  // Before the CPU clock is read, so that a thread that stood still did so at this time.
  Observation observation{.thread = sampled.running.key,
                          .time = target_.clock.Now(),
                          .seen_before = true,
                          .lock = std::nullopt};
  const std::chrono::nanoseconds cpu_time = kernel_.CpuTimeOf(sampled.record->tid);
  // A clock that only steps proves nothing; the same stack in the same span has to do.
  const bool exact = kernel_.CpuClocksAreExact();
  const uint64_t change_stamp = exact ? cpu_time.count() : sampled.record->watch.open().stamp();
  const bool unchanged = !batch.frames.empty() && batch.record == sampled.record &&
                         batch.change_stamp == change_stamp && change_stamp != 0;
  if (!unchanged || !exact) {
    const std::optional<ObservedWait> seen = jvm_.ObserveOffCpu(sampled, cpu_time);
    if (!seen || (!exact && sampled.record->watch.open().stamp() != change_stamp))
      return std::nullopt;
    observation.seen_before = unchanged && std::ranges::equal(batch.frames, seen->stack);
    if (!observation.seen_before) {
      batches_.Begin(batch, sampled, *seen, change_stamp);
      observation.time = seen->time;
    }
  }
  ThreadState& state = batch.sample.state;
  if (state != ThreadState::kSleeping && state != ThreadState::kBlocked) return observation;
  observation.lock = jvm_.AwaitedBy(sampled);
  if (observation.lock && kernel_.CpuTimeOf(sampled.record->tid) != cpu_time)
    observation.lock.reset();
  if (observation.lock && observation.lock->is_monitor && state == ThreadState::kSleeping) {
    batches_.Write(batch);
    state = ThreadState::kBlocked;
  }
  if (!batch.peer && state == ThreadState::kSleeping) {
    batch.peer = peers_.Ask(sampled, observation.seen_before);
    if (batch.peer && !batch.peer->empty() && kernel_.CpuTimeOf(sampled.record->tid) != cpu_time)
      batch.peer.reset();
  }
  return observation;
}

std::optional<WaitSampler::Observation> WaitSampler::VisitUnmounted(const SampledThread& sampled,
                                                                    WaitBatch& batch,
                                                                    bool is_holder) {
  const RunningThread& running = sampled.running;
  const auto stamp_of_spans = [&] {
    const VirtualThreadState* state = target_.open_spans.virtuals().Find(running.java_id);
    return state == nullptr ? 0 : state->spans.stamp();
  };
  const uint64_t stamp = stamp_of_spans();
  if (stamp == 0 && !is_holder) return std::nullopt;
  const bool same_span =
      !batch.frames.empty() && batch.record == nullptr && batch.change_stamp == stamp;
  const bool can_call = jvm_.CanCallJvm();
  std::optional<ObservedWait> seen =
      can_call ? jvm_.ObserveUnmounted(sampled, batch.frames) : InferAtSafepoint(batch, same_span);
  if (!seen) return std::nullopt;
  Observation observation{
      .thread = running.key,
      .time = seen->time,
      .seen_before = false,
      .lock = seen->state == ThreadState::kWaitingForCpu ? std::nullopt : jvm_.AwaitedBy(sampled)};
  if (can_call && observation.lock && observation.lock->is_monitor)
    seen->state = ThreadState::kBlocked;
  observation.seen_before = same_span && batch.sample.state == seen->state &&
                            std::ranges::equal(batch.frames, seen->stack);
  const bool may_be_socket = can_call && !observation.lock && seen->state == ThreadState::kSleeping;
  const Peer peer = may_be_socket ? peers_.Ask(sampled, observation.seen_before) : Peer();
  if (!observation.seen_before || IsAnotherPeer(batch.peer, peer)) {
    batches_.Begin(batch, sampled, *seen, stamp);
    // Before the last check, so that the thread cannot end its span without seeing this.
    target_.history.Note(running.java_id, running.key, observation.time);
  } else if (observation.lock && observation.lock->is_lock && !observation.lock->is_monitor) {
    saw_unmounted_lock_wait_ = true;
    events_.HaveWaitReported(running.java_id);
  }
  if (peer && !peer->empty()) batch.peer = peer;
  return stamp_of_spans() == stamp ? std::optional(observation) : std::nullopt;
}

// No thread can move during a safepoint. One that began to wait since its last observation gets no
// stack.
std::optional<ObservedWait> WaitSampler::InferAtSafepoint(const WaitBatch& batch, bool same_span) {
  if (!jvm_.may_read_unmounted() || !jvm_.IsAtSafepoint().value_or(false)) return std::nullopt;
  const uint64_t now = target_.clock.Now();
  if (same_span) return ObservedWait{now, batch.sample.state, batch.walk, batch.frames};
  const bool collects = events_.IsInPause();
  marker_ = MarkerFrame(collects ? Marker::kGcActive : Marker::kAtSafepoint);
  return ObservedWait{now, ThreadState::kSleeping, {.depth = 1, .failed = true}, {&marker_, 1}};
}

}  // namespace spanprof::agent
