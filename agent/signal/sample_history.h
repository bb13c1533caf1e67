// Remembers when Java threads were sampled, for the Span API's ...IfProfiled calls. Signal-safe.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>

#include "agent/os/mapped_array.h"
#include "agent/signal/thread_table.h"

namespace spanprof::agent {

// Threads share slots by their Java id. Each slot has its newest sample time, which Java code
// reads directly, and a chain through one ring of the latest samples of the whole process. Memory
// is therefore fixed, however many threads come and go.
//
// Any number of threads may note and ask at once, and none waits.
class SampleHistory {
 public:
  static constexpr size_t kSlots = size_t{1} << 14;  // AgentLink.SAMPLE_SLOTS
  static constexpr size_t kCapacity = size_t{1} << 16;

  void Note(int64_t java_id, ThreadKey thread, uint64_t time);

  // Of all Java threads so far.
  void CountCpuIntervals(uint64_t count) { cpu_intervals_ += count; }
  [[nodiscard]] uint64_t cpu_intervals() const { return cpu_intervals_; }

  // Exact, except that it says true where the answer lies beyond the last kCapacity samples.
  [[nodiscard]] bool MayHold(int64_t java_id, ThreadKey thread, uint64_t start, uint64_t end) const;

  [[nodiscard]] std::span<std::atomic<uint64_t>> newest_times() const {
    return {newest_times_.data(), kSlots};
  }

 private:
  struct Entry {
    std::atomic<uint64_t> time;
    std::atomic<ThreadKey> thread;
    std::atomic<uint64_t> previous;  // sequence number, 0 for none
    // No earlier entry of the chain is newer. Times of different threads may be out of order.
    std::atomic<uint64_t> previous_bound;
  };

  static size_t SlotOf(int64_t java_id) { return static_cast<uint64_t>(java_id) % kSlots; }

  MappedArray<std::atomic<uint64_t>> newest_times_{kSlots};
  MappedArray<std::atomic<uint64_t>> heads_{kSlots};
  MappedArray<Entry> entries_{kCapacity};
  std::atomic<uint64_t> last_sequence_{0};
  std::atomic<uint64_t> cpu_intervals_{0};
};

}  // namespace spanprof::agent
