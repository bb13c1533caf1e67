// Requests: spans, and the operations of traces.
#pragma once

#include "events/event.h"

namespace spanprof::events {

struct Span {
  static constexpr Type kType = {.id = 103, .name = "profiler.Span", .label = "Span"};

  uint64_t start = 0;
  uint64_t duration = 0;
  ThreadRef thread = {};
  StringRef tag = {};

  constexpr void Fields(auto&& field) {
    field(start, kStartTime);
    field(duration, kDuration);
    field(thread, kEventThread);
    field(tag, Field{"tag", "Tag", Content::kContext});
  }
};
REGISTER_EVENT(Span);

struct SampledTag {
  static constexpr Type kType = {
      .id = 110,
      .name = "spanprof.SampledTag",
      .label = "Sampled Tag",
      .description = "Spans with this tag were kept only if they held a sample"};

  uint64_t start = 0;
  StringRef tag = {};

  constexpr void Fields(auto&& field) {
    field(start, kStartTime);
    field(tag, Field{"tag", "Tag"});
  }
};
REGISTER_EVENT(SampledTag);

struct OpenSpan {
  static constexpr Type kType = {
      .id = 121,
      .name = "spanprof.OpenSpan",
      .label = "Open Span",
      .description = "A span that has not ended, or that has since it was reported",
      .is_status = true};

  uint64_t start = 0;
  uint64_t duration = 0;
  ThreadRef thread = {};
  bool handed_off = false;
  bool ended = false;

  constexpr void Fields(auto&& field) {
    field(start, kStartTime);
    field(duration, kDuration);
    field(thread, kEventThread);
    field(handed_off, Field{"handedOff", "Handed Off"});
    field(ended, Field{"ended", "Ended"});
  }
};
REGISTER_EVENT(OpenSpan);

// What the three events of traced work have in common.
struct Traced {
  uint64_t start = 0;
  uint64_t duration = 0;
  ThreadRef thread = {};
  StringRef tag = {};
  std::string_view trace_id = {};  // 32 hex digits
  uint64_t operation_id = 0;
  uint64_t parent_id = 0;

  constexpr void Fields(auto&& field) {
    field(start, kStartTime);
    field(duration, kDuration);
    field(thread, kEventThread);
    field(tag, Field{"tag", "Tag"});
    field(trace_id, Field{"traceId", "Trace Id"});
    field(operation_id, Field{"operationId", "Operation Id"});
    field(parent_id, Field{"parentId", "Parent Id"});
  }
};

struct Activation : Traced {
  static constexpr Type kType = {
      .id = 117,
      .name = "spanprof.Activation",
      .label = "Activation",
      .description = "The span of the same thread and time is part of this operation"};
};
REGISTER_EVENT(Activation);

struct Operation : Traced {
  static constexpr Type kType = {
      .id = 118,
      .name = "spanprof.Operation",
      .label = "Operation",
      .description = "A traced operation, on however many threads it ran"};
};
REGISTER_EVENT(Operation);

struct OperationNote : Traced {
  static constexpr Type kType = {
      .id = 125,
      .name = "spanprof.OperationNote",
      .label = "Operation Note",
      .description = "It was still open after this duration; with none, it may run unseen"};
};
REGISTER_EVENT(OperationNote);

struct Link {
  static constexpr Type kType = {.id = 119,
                                 .name = "spanprof.Link",
                                 .label = "Link",
                                 .description = "The thread handed work on, or took it up"};

  uint64_t start = 0;
  ThreadRef thread = {};
  uint64_t id = 0;
  bool outbound = false;

  constexpr void Fields(auto&& field) {
    field(start, kStartTime);
    field(thread, kEventThread);
    field(id, Field{"linkId", "Link Id"});
    field(outbound, Field{"outbound", "Outbound"});
  }
};
REGISTER_EVENT(Link);

}  // namespace spanprof::events
