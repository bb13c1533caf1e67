// Carries samples from signal handlers to the writer. Append() is signal-safe.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <span>

#include "agent/arch/cpu.h"
#include "agent/os/mapped_array.h"
#include "agent/os/wakeup.h"
#include "agent/signal/frame.h"
#include "agent/signal/stack_walker.h"
#include "agent/signal/thread_table.h"

namespace spanprof::agent {

enum class SampleKind : uint8_t {
  kCpu,
  // Batches of wall-clock samples; the extent is the time from the first to the last.
  kSleeping,
  kBlocked,
  kWaitingForCpu,
  kStopped,
  kPageFault,
  // The extent is the duration, and the first frame names the lock's class. The weight is how many
  // such waits it stands for.
  kMonitorEnter,
  kPark,
  kLockHolder,  // the extent is the holder's ThreadKey
  // The extent is the duration.
  kGcPause,
  kSamplerDelay,
  kOpenSpan,
  kStuckThread,
};

struct Sample {
  uint64_t time;
  ThreadKey thread;
  uint64_t weight;  // in intervals
  Walk walk;
  uint64_t extent = 0;
  SampleKind kind = SampleKind::kCpu;
  bool watched = false;  // CPU time that also belongs into the wall-clock profile
  SampleKind state = SampleKind::kSleeping;  // of a stuck thread
  bool ended = false;                        // withdraws an open span or a stuck thread
  bool handed_off = false;                   // of an open span
};

// A set of rings, called lanes. Any number of producers may append at once: each takes the first
// lane that is free and has room, so none waits, and a quiet process touches one lane only.
// One consumer drains. When no lane will do, the sample is refused.
class SampleBuffers {
 public:
  SampleBuffers(size_t lanes, size_t total_bytes, uint32_t max_depth, Wakeup& consumer);

  // Calls `Sample fill(std::span<Frame>)` with room for max_depth + 1 frames, unless it refuses.
  template <typename Fill>
  bool Append(const Fill& fill) {
    for (size_t index = 0; index < lanes_.size(); ++index) {
      Lane& lane = lanes_[index];
      if (lane.busy.exchange(true, std::memory_order_acquire)) continue;
      const bool appended = AppendTo(index, fill);
      lane.busy.store(false, std::memory_order_release);
      if (appended) return true;
    }
    return false;
  }

  // Calls `visit(const Sample&, std::span<const Frame>)` for each sample that is waiting.
  template <typename Visit>
  void Drain(const Visit& visit) {
    for (size_t index = 0; index < lanes_.size(); ++index) {
      Lane& lane = lanes_[index];
      const uint64_t written = lane.written.load(std::memory_order_acquire);
      for (uint64_t read = lane.read.load(std::memory_order_relaxed); read != written;) {
        const Frame* cell = CellAt(index, read);
        const Sample sample = ReadHeader(cell);
        visit(sample, std::span(cell + kHeaderCells, sample.walk.depth));
        read += kHeaderCells + sample.walk.depth;
        lane.read.store(read, std::memory_order_release);
      }
    }
  }

 private:
  static constexpr size_t kHeaderCells = sizeof(Sample) / sizeof(Frame);
  static_assert(sizeof(Sample) % sizeof(Frame) == 0);

  struct alignas(arch::kCacheLine) Lane {
    std::atomic<bool> busy;
    std::atomic<uint64_t> written;  // in cells, never wrapped
    std::atomic<uint64_t> read;
    std::atomic<uint64_t> origin;  // the position of the ring's first cell
  };

  template <typename Fill>
  bool AppendTo(size_t index, const Fill& fill) {
    Lane& lane = lanes_[index];
    const uint64_t written = lane.written.load(std::memory_order_relaxed);
    const uint64_t waiting = written - lane.read.load(std::memory_order_acquire);
    if (waiting + record_cells_ > ring_cells_) return false;
    // Starting over keeps to pages that are mapped and warm. A fault costs more than a walk.
    if (waiting == 0) lane.origin.store(written, std::memory_order_relaxed);
    Frame* cell = CellAt(index, written);
    const Sample sample = fill(std::span(cell + kHeaderCells, record_cells_ - kHeaderCells));
    __builtin_memcpy(static_cast<void*>(cell), &sample, sizeof(sample));
    lane.written.store(written + kHeaderCells + sample.walk.depth, std::memory_order_release);
    if (waiting + record_cells_ > ring_cells_ / 2) consumer_.Notify();
    return true;
  }

  // A record that starts near the ring's end runs on into spare cells instead of wrapping.
  [[nodiscard]] Frame* CellAt(size_t lane, uint64_t position) const {
    const uint64_t offset = position - lanes_[lane].origin.load(std::memory_order_relaxed);
    return &cells_[(lane * (ring_cells_ + record_cells_)) + (offset % ring_cells_)];
  }

  static Sample ReadHeader(const Frame* cell) {
    Sample sample{};
    __builtin_memcpy(static_cast<void*>(&sample), cell, sizeof(sample));
    return sample;
  }

  size_t record_cells_;  // of the largest record
  size_t ring_cells_;
  MappedArray<Lane> lanes_;
  MappedArray<Frame> cells_;
  Wakeup& consumer_;
};

inline SampleBuffers::SampleBuffers(size_t lanes, size_t total_bytes, uint32_t max_depth,
                                    Wakeup& consumer)
    : record_cells_(kHeaderCells + max_depth + 1),
      ring_cells_(std::max(total_bytes / lanes / sizeof(Frame), 4 * record_cells_)),
      lanes_(lanes),
      cells_(lanes * (ring_cells_ + record_cells_)),
      consumer_(consumer) {}

}  // namespace spanprof::agent
