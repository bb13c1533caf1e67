// Knows which threads are inside a span, so that only their waits are sampled. Signal-safe.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>

#include "agent/losses.h"
#include "agent/signal/thread_table.h"
#include "agent/signal/virtual_thread_table.h"

namespace spanprof {

// Errs toward watching. A span that is never ended leaves its thread watched, and so does one whose
// start the agent did not see, since the next may be like it.
//
// Virtual threads go into a table that is small enough to look through at every tick, and into a
// large one when that is full. One that finds no room in either goes unwatched, and is counted.
//
// Any thread may call anything, and none waits.
class OpenSpans {
 public:
  static constexpr size_t kPolledSlots = 1024;

  explicit OpenSpans(Losses& losses) : losses_(losses) {}

  // Not signal-safe. Spans from before `now` are ignored.
  void Reset(const ThreadTable& threads, bool watch_all, uint64_t now) {
    polled_.Clear();
    overflow_.Clear();
    overflowed_ = 0;
    for (ThreadRecord& thread : threads.used()) thread.watch.Reset();
    all_platform_ = all_virtual_ = watch_all;
    since_ = now;
  }

  // Gives the slot, if this makes a virtual thread one of the polled().
  std::optional<size_t> Open(ThreadRecord& thread, int64_t java_id, uint64_t now) {
    if (java_id == thread.java_id) {
      Add(thread.watch.open_spans, 1);
      return std::nullopt;
    }
    thread.watch.is_carrier.store(true, std::memory_order_relaxed);
    polled_.Prefetch(java_id);
    VirtualThreadState* state = Claim(java_id);
    if (state == nullptr) return std::nullopt;
    state->last_boundary.store(now, std::memory_order_relaxed);
    Add(state->open_spans, 1);
    if (state->open_spans != 1) return std::nullopt;
    Add(thread.watch.virtual_requests, 1);
    return PolledSlotOf(*state);
  }

  // Gives the slot, if this frees it. Calls `now()` only for a nested span.
  template <typename Now>
  std::optional<size_t> Close(ThreadRecord& thread, int64_t java_id, uint64_t start,
                              const Now& now) {
    if (start < since_) return std::nullopt;
    const bool is_virtual = java_id != thread.java_id;
    VirtualThreadState* state = is_virtual ? Find(java_id) : nullptr;
    std::atomic<uint32_t>& open = state != nullptr ? state->open_spans : thread.watch.open_spans;
    if ((is_virtual && state == nullptr) || open == 0) {
      WatchAlways(thread, java_id);
    } else if (is_virtual && open == 1) {
      Release(*state);
      return PolledSlotOf(*state);
    } else {
      Add(open, -1);
      if (is_virtual) state->last_boundary.store(now(), std::memory_order_relaxed);
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<size_t> PolledSlotOf(const VirtualThreadState& state) const {
    return polled_.Holds(state) ? std::optional(polled_.SlotOf(state)) : std::nullopt;
  }

  // For a thread that reports its spans only afterwards.
  void WatchAlways(ThreadRecord& thread, int64_t java_id) {
    // Virtual threads are too short-lived to learn from one at a time.
    std::atomic<bool>& always = java_id == thread.java_id ? thread.watch.always : all_virtual_;
    if (!always && !IsWatched(thread, java_id)) always = true;
  }

  [[nodiscard]] bool IsWatched(const ThreadRecord& thread, int64_t java_id) const {
    if (java_id == 0 || java_id == thread.java_id) {
      return thread.watch.open_spans != 0 || thread.watch.always || all_platform_;
    }
    const VirtualThreadState* state = Find(java_id);
    return all_virtual_ || (state != nullptr && state->open_spans != 0);
  }

  // Null unless the virtual thread is watched.
  VirtualThreadState* Watched(int64_t java_id) {
    if (all_virtual_) return Claim(java_id);
    VirtualThreadState* state = Find(java_id);
    return state != nullptr && state->open_spans != 0 ? state : nullptr;
  }

  [[nodiscard]] VirtualThreadState* Find(int64_t java_id) const {
    VirtualThreadState* state = polled_.Find(java_id);
    return state != nullptr || !has_overflow() ? state : overflow_.Find(java_id);
  }

  // The state of the calling virtual thread, watched or not. Null if there is no room.
  VirtualThreadState* Claim(int64_t java_id) {
    VirtualThreadState* state = Find(java_id);
    if (state == nullptr) state = polled_.Claim(java_id);
    if (state != nullptr) return state;
    state = overflow_.Claim(java_id);
    if (state != nullptr) {
      ++overflowed_;
    } else {
      losses_.Add(Loss::kVirtualThreadsUnwatched);
    }
    return state;
  }

  void Release(VirtualThreadState& state) {
    if (polled_.Holds(state)) return polled_.Release(state);
    overflow_.Release(state);
    --overflowed_;
  }

  void ReleaseIfIdle(VirtualThreadState& state) {
    if (state.open_spans == 0 && state.unmounted_since == 0 && state.contending_since == 0)
      Release(state);
  }

  [[nodiscard]] const VirtualThreadTable& polled() const { return polled_; }
  [[nodiscard]] const VirtualThreadTable& overflow() const { return overflow_; }
  [[nodiscard]] bool has_overflow() const { return overflowed_ != 0; }
  [[nodiscard]] bool watches_all_virtual() const { return all_virtual_; }

 private:
  // For counts that only one thread writes.
  static void Add(std::atomic<uint32_t>& count, int step) {
    count.store(count.load(std::memory_order_relaxed) + step, std::memory_order_release);
  }

  Losses& losses_;
  VirtualThreadTable polled_{kPolledSlots / VirtualThreadTable::kWays};
  VirtualThreadTable overflow_{size_t{1} << 14};
  std::atomic<bool> all_platform_{false};
  std::atomic<bool> all_virtual_{false};
  std::atomic<uint64_t> since_{0};
  alignas(arch::kCacheLine) std::atomic<int64_t> overflowed_{0};
};

}  // namespace spanprof
