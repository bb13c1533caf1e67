// Carries events from signal handlers and other threads to the writer. Append() is signal-safe.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>

#include "agent/arch/cpu.h"
#include "agent/os/mapped_array.h"
#include "agent/os/wakeup.h"
#include "agent/signal/buffered_event.h"

namespace spanprof::agent {

// A set of rings, called lanes. Any number of producers may append at once: each takes the first
// lane that is free and has room, so none waits, and a quiet process touches one lane only.
// One consumer drains. When no lane will do, the event is refused.
class EventBuffers {
 public:
  // Of all the strings in one event. What is longer is cut, between two characters.
  static constexpr size_t kMaxTextSize = 512;

  EventBuffers(size_t lanes, size_t total_bytes, uint32_t max_depth, Wakeup& consumer);

  // For an event with no stack.
  template <typename Event>
  bool Append(const Event& event) {
    return Append(event, 1, [](std::span<Frame>) { return std::optional<Walk>(); });
  }

  // Calls `Walk fill(std::span<Frame>)` with room for max_depth + 1 frames, unless it refuses.
  // See BufferedEvent for the weight and the frames.
  template <typename Event, typename Fill>
  bool Append(const Event& event, uint64_t weight, const Fill& fill) {
    for (size_t index = 0; index < lanes_.size(); ++index) {
      Lane& lane = lanes_[index];
      if (lane.busy.exchange(true, std::memory_order_acquire)) continue;
      const bool appended = AppendTo(index, event, weight, fill);
      lane.busy.store(false, std::memory_order_release);
      if (appended) return true;
    }
    return false;
  }

  // Calls `visit(const BufferedEvent&)` for each event that is waiting.
  template <typename Visit>
  void Drain(const Visit& visit) {
    for (size_t index = 0; index < lanes_.size(); ++index) {
      Lane& lane = lanes_[index];
      const uint64_t written = lane.written.load(std::memory_order_acquire);
      for (uint64_t read = lane.read.load(std::memory_order_relaxed); read != written;) {
        const Frame* cell = CellAt(index, read);
        Header header;
        __builtin_memcpy(&header, cell, sizeof(header));
        BufferedEvent event{.type = header.type,
                            .bytes = cell + 1,
                            .weight = header.weight,
                            .frames = {cell + header.cells, header.depth}};
        if (header.has_stack) event.walk = {header.depth, header.end, header.failed};
        visit(event);
        read += header.cells + header.depth;
        lane.read.store(read, std::memory_order_release);
      }
    }
  }

 private:
  // A record is this, the event, its text and its frames, each in whole cells.
  struct Header {
    uint64_t weight;
    uint32_t depth;
    StackEnd end;
    uint8_t type;
    uint8_t cells;  // before the frames
    bool has_stack : 1;
    bool failed : 1;
  };
  static_assert(sizeof(Header) == sizeof(Frame));
  static constexpr size_t kMaxStructSize = 128;

  static constexpr size_t CellsFor(size_t bytes) {
    return (bytes + sizeof(Frame) - 1) / sizeof(Frame);
  }

  struct alignas(arch::kCacheLine) Lane {
    std::atomic<bool> busy;
    std::atomic<uint64_t> written;  // in cells, never wrapped
    std::atomic<uint64_t> read;
    std::atomic<uint64_t> origin;  // the position of the ring's first cell
    size_t last_cells;             // of the latest record
  };

  template <typename Event, typename Fill>
  bool AppendTo(size_t index, const Event& event, uint64_t weight, const Fill& fill) {
    Lane& lane = lanes_[index];
    const uint64_t written = lane.written.load(std::memory_order_relaxed);
    const uint64_t waiting = written - lane.read.load(std::memory_order_acquire);
    if (waiting + record_cells_ > ring_cells_) return false;
    // Starting over keeps to pages that are mapped and warm. A fault costs more than a walk.
    if (waiting == 0) lane.origin.store(written, std::memory_order_relaxed);
    Frame* cell = CellAt(index, written);
    // The consumer has read these cells, and its core gives them up more quickly all at once.
    for (size_t i = 0; i < lane.last_cells; i += arch::kCacheLine / sizeof(Frame))
      __builtin_prefetch(cell + i, 1);
    const uint8_t cells = 1 + Store(event, cell + 1);
    const std::optional<Walk> found = fill(std::span(cell + cells, frame_cells_));
    const Walk walk = found.value_or(Walk());
    const Header header{.weight = weight,
                        .depth = walk.depth,
                        .end = walk.end,
                        .type = kBufferedType<Event>,
                        .cells = cells,
                        .has_stack = found.has_value(),
                        .failed = walk.failed};
    __builtin_memcpy(static_cast<void*>(cell), &header, sizeof(header));
    lane.last_cells = cells + walk.depth;
    lane.written.store(written + cells + walk.depth, std::memory_order_release);
    if (waiting + record_cells_ > ring_cells_ / 2) consumer_.Notify();
    return true;
  }

  // A record that starts near the ring's end runs on into spare cells instead of wrapping.
  [[nodiscard]] Frame* CellAt(size_t lane, uint64_t position) const {
    const uint64_t offset = position - lanes_[lane].origin.load(std::memory_order_relaxed);
    return &cells_[(lane * (ring_cells_ + record_cells_)) + (offset % ring_cells_)];
  }

  // The stored event's strings point at copies behind it. Returns how many cells all that takes.
  template <typename Event>
  static size_t Store(Event event, Frame* cells) {
    static_assert(std::is_trivially_copyable_v<Event> && sizeof(Event) <= kMaxStructSize);
    char* const text = reinterpret_cast<char*>(cells + CellsFor(sizeof(Event)));
    size_t used = 0;
    if constexpr (!std::is_same_v<Event, CpuSample>) {
      event.Fields([&]<typename Value>(Value& value, const events::Field&) {
        if constexpr (std::is_same_v<Value, std::string_view>) {
          size_t size = std::min(value.size(), kMaxTextSize - used);
          while (size != 0 && size < value.size() && (value[size] & 0xC0) == 0x80) --size;
          std::copy_n(value.begin(), size, text + used);
          value = {text + used, size};
          used += size;
        }
      });
    }
    __builtin_memcpy(static_cast<void*>(cells), &event, sizeof(event));
    return CellsFor(sizeof(Event)) + CellsFor(used);
  }

  size_t frame_cells_;
  size_t record_cells_;  // of the largest record
  size_t ring_cells_;
  MappedArray<Lane> lanes_;
  MappedArray<Frame> cells_;
  Wakeup& consumer_;
};

inline EventBuffers::EventBuffers(size_t lanes, size_t total_bytes, uint32_t max_depth,
                                  Wakeup& consumer)
    : frame_cells_(max_depth + 1),
      record_cells_(1 + CellsFor(kMaxStructSize) + CellsFor(kMaxTextSize) + frame_cells_),
      ring_cells_(std::max(total_bytes / lanes / sizeof(Frame), 4 * record_cells_)),
      lanes_(lanes),
      cells_(lanes * (ring_cells_ + record_cells_)),
      consumer_(consumer) {}

}  // namespace spanprof::agent
