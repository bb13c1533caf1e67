// Per-thread state that the signal handler and the span calls reach without a lock. Signal-safe.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <cstdint>
#include <span>

#include "agent/arch/cpu.h"
#include "agent/os/mapped_array.h"
#include "agent/signal/open_span_set.h"
#include "common/virtual_threads.h"

namespace spanprof::agent {

// Names a thread in buffers and in the file; never reused. Threads that the kernel knows get even
// numbers in turn, and virtual threads their VirtualThreadKey().
using ThreadKey = uint64_t;

struct SpanBlock;

// What the sampling of waits needs to know of a thread.
struct WaitWatch {
  void Reset() {
    spans.Reset();
    bridge_span.Reset();
    always = uses_upstream.load();
  }

  // Between these two, the thread's stack stays mapped. False if it is already ending.
  bool Pin() {
    pinned = true;
    if (ending) pinned = false;
    return pinned;
  }
  void Unpin() { pinned = false; }

  [[nodiscard]] const OpenSpanSet& open() const { return spans.empty() ? bridge_span : spans; }

  OpenSpanSet spans;
  OpenSpanSet bridge_span;  // the span that a bridge, from another thread, has seen it in
  uint64_t reported_start;  // belongs to OpenSpanReports
  std::atomic<bool> always;
  // It uses async-profiler's jar, which tells of no span's start. This outlasts a recording.
  std::atomic<bool> uses_upstream;
  std::atomic<bool> is_carrier;
  std::atomic<bool> pinned;
  std::atomic<bool> ending;
  // When it began to wait for a monitor. Only the thread itself writes it.
  std::atomic<uint64_t> contending_since;
};

struct alignas(arch::kCacheLine) ThreadRecord {
  std::atomic<pid_t> tid;  // 0 while the record is free
  // The least weight of the timer's first signal; see TimerPhase.
  std::atomic<uint32_t> first_weight;
  // The sum of the weights of the timer's signals.
  std::atomic<uint64_t> total_weight;
  std::atomic<ThreadKey> key;
  // HotSpot's JavaThread, or 0 if the thread runs no Java code.
  std::atomic<uintptr_t> java_thread;
  std::atomic<int64_t> java_id;
  // These three belong to the thread itself, outside the signal handler.
  SpanBlock* span_block;
  uint64_t cross_thread_start;     // of the last span that it ended and another thread began
  uint64_t newest_unlisted_start;  // of a span that its OpenSpanSet only counts, or 0
  mutable WaitWatch watch;

  // Whether the Java thread that runs here is a virtual one. A thread that attaches to the JVM has
  // its id before the JVM tells of it, so only one that has started and not ended can carry.
  [[nodiscard]] bool Carries(int64_t running_id) const {
    const int64_t own_id = java_id;
    return running_id != own_id && own_id != 0 && !watch.ending;
  }

  // The key of the Java thread that runs here: this one, or a virtual thread that it carries.
  [[nodiscard]] ThreadKey KeyFor(int64_t running_id) const {
    return Carries(running_id) ? VirtualThreadKey(running_id) : key.load(std::memory_order_relaxed);
  }
};

// Records are recycled but never freed, since a signal can arrive after its timer is gone.
// One thread at a time may call Grow(); any may read.
class ThreadTable {
 public:
  static constexpr size_t kCapacity = size_t{1} << 18;

  // A record that has never been used, or null when there is none left.
  ThreadRecord* Grow() {
    const size_t used = used_.load();
    if (used == kCapacity) return nullptr;
    used_.store(used + 1);
    return &records_[used];
  }

  // Null unless `address` is that of a record: timers of other libraries may share our signal.
  [[nodiscard]] ThreadRecord* FromAddress(uintptr_t address) const {
    const uintptr_t offset = address - reinterpret_cast<uintptr_t>(records_.data());
    const bool ours =
        offset < kCapacity * sizeof(ThreadRecord) && offset % sizeof(ThreadRecord) == 0;
    return ours ? &records_[offset / sizeof(ThreadRecord)] : nullptr;
  }

  // Includes free records.
  [[nodiscard]] std::span<ThreadRecord> used() const { return {records_.data(), used_.load()}; }

  [[nodiscard]] ThreadRecord* Find(pid_t tid) const {
    for (size_t i = 0, used = used_.load(); i < used; ++i) {
      if (records_[i].tid.load() == tid) return &records_[i];
    }
    return nullptr;
  }

 private:
  MappedArray<ThreadRecord> records_{kCapacity};
  std::atomic<size_t> used_{0};
};

}  // namespace spanprof::agent
