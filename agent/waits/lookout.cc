#include "agent/waits/lookout.h"

#include <algorithm>
#include <utility>

#include "agent/os/cpu_timer.h"

namespace spanprof {

Lookout::Lookout(SamplerAccess& access, const WaitLog& log, const LookBudget& budget,
                 uint32_t max_depth)
    : access_(access),
      log_(log),
      target_(log.target()),
      budget_(budget),
      kernel_(access, target_, max_depth),
      frozen_(access, target_, max_depth),
      locks_(access),
      batches_(log) {}

void Lookout::BeginRound() {
  ++round_;
  looks_.clear();
  saw_unmounted_lock_wait_ = false;
  access_.BeginRound();
  locks_.BeginRound();
  batches_.Tend(budget_.tick());
}

// Weights are given only now, as a thread's look counts for less if it turns out to be a holder.
void Lookout::EndRound(std::chrono::nanoseconds busy_time) {
  // A thinned look at an unmounted thread saves nothing at the next.
  constexpr uint32_t kMostStrideToKeep = 16;
  const std::vector<ThreadKey> displaced = kernel_.TakeDisplaced(busy_time);
  for (const Look& look : looks_) {
    WaitBatch& batch = batches_.Of(look.thread);
    if (std::ranges::count(displaced, look.thread) != 0) {
      batches_.Remove(look.thread);
      continue;
    }
    WaitBatches::Extend(batch, look.time, budget_.WeightOf(batch.stride, look.seen_before));
    target_.losses.AddLooks(Thinned::kWall, batch.stride);
    if (batch.record == nullptr && batch.stride > kMostStrideToKeep) batches_.Remove(look.thread);
  }
}

void Lookout::Observe(const Subject& subject, uint32_t stride) {
  const std::optional<Look> look = Visit(subject, stride, false);
  if (!look) return;
  looks_.push_back(*look);
  FollowHolders(subject, *look, true);
}

void Lookout::ObserveHolder(const Subject& waiter, const Subject& holder, uint64_t time) {
  const AwaitedLock lock{.is_monitor = false, .holder = holder};
  FollowHolders(waiter, {waiter.running.key, time, false, lock}, false);
}

void Lookout::FollowHolders(Subject waiter, Look look, bool is_sampled) {
  while (look.lock && look.lock->holder && look.lock->holder->running.key != look.thread) {
    const Subject holder = *look.lock->holder;
    const ThreadKey key = holder.running.key;
    WaitBatch& batch = batches_.Of(key);
    const uint64_t round_before = batch.last_round;
    const std::optional<Look> next = Visit(holder, 1, true);
    // It may have let go since, and be waiting for something else.
    if (next && !next->seen_before) {
      const std::optional<AwaitedLock> again = locks_.AwaitedBy(waiter);
      if (!again || !again->holder || again->holder->running.key != key) {
        batch.last_round = round_before;
        return;
      }
    }
    // It was sure to be looked at in this round, so that look stands for no others.
    batch.stride = 1;
    if (!is_sampled || std::exchange(batches_.Of(look.thread).holder, key) != key) {
      log_.Add({.time = look.time,
                .thread = look.thread,
                .weight = 1,
                .walk = {},
                .extent = key,
                .kind = SampleKind::kLockHolder});
    }
    if (!next) return;
    looks_.push_back(*next);
    waiter = holder;
    look = *next;
    is_sampled = true;
  }
}

std::optional<Lookout::Look> Lookout::Visit(const Subject& subject, uint32_t stride,
                                            bool is_holder) {
  WaitBatch& batch = batches_.Of(subject.running.key);
  if (std::exchange(batch.last_round, round_) == round_) return std::nullopt;
  // Readers take a batch's samples to be evenly spread.
  if (budget_.tick() > batch.last_tick + (uint64_t{2} * std::max(stride, batch.stride)) - 1)
    batches_.Write(batch);
  batch.stride = stride;
  const std::optional<Look> look = subject.record != nullptr
                                       ? LookAtKernelThread(subject, batch)
                                       : LookAtUnmounted(subject, batch, is_holder);
  if (!look) {
    batches_.Write(batch);
    batch.frames.clear();
    return std::nullopt;
  }
  batch.last_tick = budget_.tick();
  return look;
}

std::optional<Lookout::Look> Lookout::LookAtKernelThread(const Subject& subject, WaitBatch& batch) {
  // Before the CPU clock is read, so that a thread that stood still did so at this time.
  Look look{.thread = subject.running.key,
            .time = target_.clock.Now(),
            .seen_before = true,
            .lock = std::nullopt};
  const std::chrono::nanoseconds cpu_time = CpuTimeOf(subject.record->tid);
  // A clock that only steps proves nothing; the same stack in the same span has to do.
  const bool exact = CpuClocksAreExact();
  const uint64_t proof = exact ? cpu_time.count() : subject.record->watch.open().newest();
  const bool proved =
      !batch.frames.empty() && batch.record == subject.record && batch.proof == proof && proof != 0;
  if (!proved || !exact) {
    const std::optional<Sighting> seen = kernel_.Look(subject, cpu_time);
    if (!seen) return std::nullopt;
    look.seen_before = proved && std::ranges::equal(batch.frames, seen->stack);
    if (!look.seen_before) {
      batches_.Begin(batch, subject, *seen, proof);
      look.time = seen->time;
    }
  }
  SampleKind& kind = batch.sample.kind;
  if (kind != SampleKind::kSleeping && kind != SampleKind::kBlocked) return look;
  look.lock = locks_.AwaitedBy(subject);
  if (look.lock && CpuTimeOf(subject.record->tid) != cpu_time) look.lock.reset();
  if (look.lock && look.lock->is_monitor && kind == SampleKind::kSleeping) {
    batches_.Write(batch);
    kind = SampleKind::kBlocked;
  }
  return look;
}

std::optional<Lookout::Look> Lookout::LookAtUnmounted(const Subject& subject, WaitBatch& batch,
                                                      bool is_holder) {
  const RunningThread& running = subject.running;
  const auto last_boundary = [&] {
    const VirtualThreadState* state = target_.open_spans.virtuals().Find(running.java_id);
    return state == nullptr || state->spans.empty() ? 0 : state->last_boundary.load();
  };
  const uint64_t boundary = last_boundary();
  if (boundary == 0 && !is_holder) return std::nullopt;
  const bool same_span =
      !batch.frames.empty() && batch.record == nullptr && batch.proof == boundary;
  JNIEnv* env = access_.Jni();
  std::optional<Sighting> seen =
      env != nullptr ? frozen_.Look(env, subject, batch.frames) : SeeBlindly(batch, same_span);
  if (!seen) return std::nullopt;
  Look look{
      .thread = running.key,
      .time = seen->time,
      .seen_before = false,
      .lock = seen->kind == SampleKind::kWaitingForCpu ? std::nullopt : locks_.AwaitedBy(subject)};
  if (env != nullptr && look.lock && look.lock->is_monitor) seen->kind = SampleKind::kBlocked;
  look.seen_before =
      same_span && batch.sample.kind == seen->kind && std::ranges::equal(batch.frames, seen->stack);
  if (!look.seen_before) {
    batches_.Begin(batch, subject, *seen, boundary);
    // Before the last check, so that the thread cannot end its span without seeing this.
    target_.history.Note(running.java_id, running.key, look.time);
  } else if (look.lock && !look.lock->is_monitor) {
    saw_unmounted_lock_wait_ = true;
    access_.jvm().wait_events().HaveWaitReported(running.java_id);
  }
  return last_boundary() == boundary && look.time >= boundary ? std::optional(look) : std::nullopt;
}

// No thread can move during a safepoint. One that began to wait since its last look gets no stack.
std::optional<Sighting> Lookout::SeeBlindly(const WaitBatch& batch, bool same_span) {
  if (!access_.may_read_frozen() || !access_.IsAtSafepoint().value_or(false)) return std::nullopt;
  const uint64_t now = target_.clock.Now();
  if (same_span) return Sighting{now, batch.sample.kind, batch.sample.walk, batch.frames};
  const bool collects = access_.jvm().wait_events().IsInPause();
  marker_ = MarkerFrame(collects ? Marker::kGcActive : Marker::kAtSafepoint);
  return Sighting{now, SampleKind::kSleeping, {.depth = 1, .failed = true}, {&marker_, 1}};
}

}  // namespace spanprof
