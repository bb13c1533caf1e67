// What the event buffers carry. Signal-safe.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "agent/signal/frame.h"
#include "agent/signal/stack_walker.h"
#include "agent/signal/thread_table.h"
#include "events/event.h"

namespace spanprof::agent {

using events::ThreadState;

// An interval of CPU time. The options decide which events the writer makes of it.
struct CpuSample {
  uint64_t time = 0;
  ThreadKey thread = 0;
  bool is_watched = false;  // it also belongs into the wall-clock profile
};

template <typename Event>
inline constexpr uint8_t kBufferedType = events::EventWithId<Event::kType.id>::type::kType.id;
template <>
inline constexpr uint8_t kBufferedType<CpuSample> = 0;

// A view of a CpuSample or of any declared event, with its stack. Its threads are ThreadKeys, and
// the writer fills in its StackRef and ClassRef.
struct BufferedEvent {
  template <typename Event>
  static BufferedEvent Of(const Event& event) {
    return {.type = kBufferedType<Event>, .bytes = &event};
  }

  template <typename Event>
  [[nodiscard]] bool Is() const {
    return type == kBufferedType<Event>;
  }
  // Only if it Is() one.
  template <typename Event>
  [[nodiscard]] Event As() const {
    Event event;
    __builtin_memcpy(static_cast<void*>(&event), bytes, sizeof(event));
    return event;
  }

  uint8_t type;
  const void* bytes;
  uint64_t weight = 1;                      // how many such events it stands for
  std::optional<Walk> walk = std::nullopt;  // if it has a stack
  // One for each ClassRef, whose name it has, and then the stack.
  std::span<const Frame> frames = {};
};

}  // namespace spanprof::agent
