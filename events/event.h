// How an event is declared: a plain struct with a `kType` and a `Fields()`, then REGISTER_EVENT.
// The schema, the encoder and the decoder all follow from that; docs/events.md has an example.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace spanprof::events {

// A field is a bool, a uint32_t (JFR's int), a uint64_t (its long), a std::string_view of UTF-8, a
// ThreadState, or one of these: an id in a constant pool of the event's chunk, with 0 for null.
struct ThreadRef {
  uint64_t id = 0;
};
struct StackRef {
  uint64_t id = 0;
};
struct ClassRef {
  uint64_t id = 0;
};
struct StringRef {
  uint64_t id = 0;
};

// `jfrconv --cpu` keeps samples in kDefault, and `--wall` the others.
enum class ThreadState : uint64_t {
  kUnknown,
  kDefault,
  kRunning,
  kSleeping,
  kBlocked,
  kWaitingForCpu,
  kStopped,
  kPageFault,
};

// In the order of ThreadState.
inline constexpr auto kThreadStateNames = std::to_array<std::string_view>(
    {"", "STATE_DEFAULT", "STATE_RUNNABLE", "STATE_SLEEPING", "STATE_BLOCKED",
     "STATE_WAITING_FOR_CPU", "STATE_STOPPED", "STATE_PAGE_FAULT"});

// What a field holds, as its annotations tell other tools.
enum class Content : uint8_t {
  kPlain,
  kUnsigned,
  kBytes,
  kContext,
  // Instants.
  kTimeInTicks,
  kEpochMillis,
  // Durations.
  kTicks,
  kUnsignedTicks,
  kNanos,
  kMillis,
};

struct Field {
  std::string_view name;
  std::string_view label = {};
  Content content = Content::kPlain;
};

// Every event begins with the first. Other tools know all of these by name.
inline constexpr Field kStartTime = {"startTime", "Start Time", Content::kTimeInTicks};
inline constexpr Field kDuration = {"duration", "Duration", Content::kTicks};
inline constexpr Field kEventThread = {"eventThread", "Thread"};
inline constexpr Field kSampledThread = {"sampledThread", "Thread"};
inline constexpr Field kStackTrace = {"stackTrace", "Stack Trace"};
inline constexpr Field kState = {"state", "Thread State"};

struct Type {
  // Each fits one byte of the file, and lower ones belong to the types of values.
  static constexpr uint8_t kFirstId = 77;
  static constexpr uint8_t kLastId = 127;

  uint8_t id = 0;  // any that is free; none for an event that only others write
  std::string_view name;
  std::string_view label = {};
  std::string_view description = {};
  std::array<std::string_view, 2> category = {"Profiler"};
  // It reports what is still going on, and comes again: one that is not written is no loss.
  bool is_status = false;
};

template <uint8_t kId>
struct EventWithId {};

// Puts an event into the schema. An id that is taken does not compile.
#define REGISTER_EVENT(Event)                                         \
  template <>                                                         \
  struct EventWithId<Event::kType.id> : std::type_identity<Event> {}; \
  static_assert(Event::kType.id >= Type::kFirstId && Event::kType.id <= Type::kLastId)

// How many of its fields are a Value; with void, how many it has.
template <typename Event, typename Value = void>
inline constexpr size_t kFieldCount = [] {
  size_t count = 0;
  Event().Fields([&]<typename Own>(const Own&, const Field&) {
    if (std::is_void_v<Value> || std::is_same_v<Own, Value>) ++count;
  });
  return count;
}();

}  // namespace spanprof::events
