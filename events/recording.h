// What a recording says of itself: its settings, and what it lacks.
#pragma once

#include "events/event.h"

namespace spanprof::events {

struct ActiveRecording {
  static constexpr Type kType = {.id = 104,
                                 .name = "jdk.ActiveRecording",
                                 .label = "Flight Recording",
                                 .category = {"Flight Recorder"}};

  uint64_t start = 0;
  uint64_t id = 0;
  std::string_view name = {};
  std::string_view destination = {};
  uint64_t max_age = 0;
  uint64_t max_size = 0;
  uint64_t recording_start = 0;
  uint64_t recording_duration = 0;

  constexpr void Fields(auto&& field) {
    field(start, kStartTime);
    field(id, Field{"id", "Id"});
    field(name, Field{"name", "Name"});
    field(destination, Field{"destination", "Destination"});
    field(max_age, Field{"maxAge", "Max Age", Content::kMillis});
    field(max_size, Field{"maxSize", "Max Size", Content::kBytes});
    field(recording_start, Field{"recordingStart", "Start Time", Content::kEpochMillis});
    field(recording_duration, Field{"recordingDuration", "Recording Duration", Content::kMillis});
  }
};
REGISTER_EVENT(ActiveRecording);

struct ActiveSetting {
  static constexpr Type kType = {.id = 105,
                                 .name = "jdk.ActiveSetting",
                                 .label = "Recording Setting",
                                 .category = {"Flight Recorder"}};

  uint64_t start = 0;
  uint64_t event_id = 0;
  std::string_view name = {};
  std::string_view value = {};

  constexpr void Fields(auto&& field) {
    field(start, kStartTime);
    field(event_id, Field{"id", "Event Id"});
    field(name, Field{"name", "Setting Name"});
    field(value, Field{"value", "Setting Value"});
  }
};
REGISTER_EVENT(ActiveSetting);

struct Loss {
  static constexpr Type kType = {
      .id = 109,
      .name = "spanprof.Loss",
      .label = "Data Loss",
      .description = "What could not be recorded since the previous such event"};

  uint64_t start = 0;
  std::string_view kind = {};
  uint64_t count = 0;
  std::string_view explanation = {};

  constexpr void Fields(auto&& field) {
    field(start, kStartTime);
    field(kind, Field{"kind", "Kind"});
    field(count, Field{"count", "Count"});
    field(explanation, Field{"explanation", "Explanation"});
  }
};
REGISTER_EVENT(Loss);

struct TruncatedStacks {
  static constexpr Type kType = {
      .id = 111,
      .name = "spanprof.TruncatedStacks",
      .label = "Truncated Stacks",
      .description = "Samples without their outer frames, since the previous such event"};

  uint64_t start = 0;
  std::string_view reason = {};
  uint64_t count = 0;

  constexpr void Fields(auto&& field) {
    field(start, kStartTime);
    field(reason, Field{"reason", "Reason"});
    field(count, Field{"count", "Count"});
  }
};
REGISTER_EVENT(TruncatedStacks);

struct Thinning {
  static constexpr Type kType = {
      .id = 123,
      .name = "spanprof.Thinning",
      .label = "Thinning",
      .description = "To save CPU time, few were taken, and weighted to stand for all"};

  uint64_t start = 0;
  std::string_view source = {};
  uint64_t due = 0;
  uint64_t taken = 0;

  constexpr void Fields(auto&& field) {
    field(start, kStartTime);
    field(source, Field{"source", "Source"});
    field(due, Field{"due", "Due"});
    field(taken, Field{"taken", "Taken"});
  }
};
REGISTER_EVENT(Thinning);

}  // namespace spanprof::events
