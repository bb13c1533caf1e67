// Encodes any declared event. Its references must already be ids in the constant pools.
#pragma once

#include <cstdint>
#include <string_view>

#include "agent/jfr/byte_buffer.h"
#include "events/event.h"

namespace spanprof::agent {

template <typename Value>
constexpr uint64_t NumberOf(Value value) {
  if constexpr (std::is_class_v<Value>) {
    return value.id;
  } else {
    return static_cast<uint64_t>(value);
  }
}

// Of an event without text.
template <typename Event>
inline constexpr size_t kMaxEventSize = 2 + (events::kFieldCount<Event> * kMaxVarintSize);

// Whether its size is sure to fit one byte.
template <typename Event>
concept SmallEvent =
    events::kFieldCount<Event, std::string_view> == 0 && kMaxEventSize<Event> < 0x80;

// `out` has room for kMaxEventSize. Returns the end.
template <SmallEvent Event>
[[gnu::always_inline, gnu::flatten]] inline char* PutEvent(char* out, Event event) {
  char* end = out + 2;
  event.Fields([&](auto value, const events::Field&) { end = PutVarint(end, NumberOf(value)); });
  out[0] = static_cast<char>(end - out);
  out[1] = static_cast<char>(Event::kType.id);
  return end;
}

template <typename Event>
void WriteEvent(ByteBuffer& out, Event event) {
  static_assert(std::is_same_v<typename events::EventWithId<Event::kType.id>::type, Event>);
  if constexpr (SmallEvent<Event>) {
    out.Advance(PutEvent(out.Reserve(kMaxEventSize<Event>), event));
  } else {
    out.Event(Event::kType.id, [&] {
      event.Fields([&]<typename Value>(Value value, const events::Field&) {
        if constexpr (std::is_same_v<Value, std::string_view>) {
          out.String(value);
        } else {
          out.Long(NumberOf(value));
        }
      });
    });
  }
}

}  // namespace spanprof::agent
