// Writes JFR chunks with exactly known contents, in layouts that no real writer uses.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <sstream>
#include <string>
#include <vector>

#include "agent/jfr/byte_buffer.h"
#include "cli/input/source.h"

namespace spanprof {

using agent::ByteBuffer;

struct TestOperation {
  std::string tag;
  uint64_t id;
  uint64_t parent = 0;
  std::string trace = "4bf92f3577b34da6a3ce929d0e0e4736";
};

struct TestOpenSpan {
  bool handed_off = false;
  bool ended = false;
};

// Who wrote a chunk, and of which JVM.
struct TestRecorder {
  enum Kind : uint8_t { kAgent, kOtherProfiler, kJdk };

  Kind kind = kAgent;
  std::optional<int> pid = std::nullopt;  // without it, the chunk does not describe its JVM
  uint64_t jvm_start_millis = 0;
  std::string command = {};
  uint64_t first_os_id = 0;  // threads have none if this is 0
  uint64_t ticks_per_second = 1'000'000'000;
};

// A tick is a nanosecond since 1970. Sample number N has the one frame "mN". Field order, type ids
// and the form of tags are drawn at random, so a reader must follow the metadata.
class TestChunk {
 public:
  TestChunk(uint64_t start, int pid, std::mt19937& random)
      : TestChunk(start, TestRecorder{.pid = pid}, random) {}

  TestChunk(uint64_t start, const TestRecorder& recorder, std::mt19937& random)
      : recorder_(recorder),
        start_(start),
        first_id_(2 + (random() % 5000)),
        pooled_tags_(random() % 2 == 0) {
    types_ = {
        {"long", {}},
        {"java.lang.String", {}},
        {"java.lang.Thread",
         {{"javaName", kString}, {"javaThreadId", kLong}, {"osThreadId", kLong}}},
        {"Class", {{"name", kString}}},
        {"Method", {{"name", kString}, {"type", kClass, "constantPool"}}},
        {"Frame", {{"method", kMethod, "constantPool"}}},
        {"Stack", {{"frames", kFrame, "dimension"}}},
        {"jdk.ExecutionSample",
         {{"startTime", kLong},
          {"sampledThread", kThread, "constantPool"},
          {"stackTrace", kStack, "constantPool"},
          {"extra", kString}}},
        {"profiler.Span",
         {{"startTime", kLong},
          {"duration", kLong},
          {"eventThread", kThread, "constantPool"},
          {"tag", kString, pooled_tags_ ? "constantPool" : ""}}},
        {"jdk.JVMInformation",
         {{"pid", kLong}, {"jvmStartTime", kLong}, {"javaArguments", kString}}},
        {"spanprof.TruncatedStacks", {{"startTime", kLong}, {"reason", kString}, {"count", kLong}}},
        {"jdk.ActiveSetting", {{"name", kString}, {"value", kString}}},
        {"profiler.WallClockSample",
         {{"startTime", kLong},
          {"sampledThread", kThread, "constantPool"},
          {"stackTrace", kStack, "constantPool"},
          {"state", kString, "constantPool"},
          {"samples", kLong},
          {"timeSpan", kLong}}},
        {"jdk.JavaMonitorEnter",
         {{"startTime", kLong},
          {"duration", kLong},
          {"eventThread", kThread, "constantPool"},
          {"stackTrace", kStack, "constantPool"}}},
        {"spanprof.LockHolder",
         {{"startTime", kLong},
          {"eventThread", kThread, "constantPool"},
          {"holder", kThread, "constantPool"}}},
        {"spanprof.GcPause", {{"startTime", kLong}, {"duration", kLong}}},
        {"spanprof.SamplerDelay", {{"startTime", kLong}, {"duration", kLong}}},
        {"spanprof.Link",
         {{"startTime", kLong},
          {"eventThread", kThread, "constantPool"},
          {"linkId", kLong},
          {"outbound", kLong}}},
        {"spanprof.SampledTag", {{"startTime", kLong}, {"tag", kString}}},
        {"spanprof.Thinning",
         {{"startTime", kLong}, {"source", kString}, {"due", kLong}, {"taken", kLong}}},
        {"spanprof.OpenSpan",
         {{"startTime", kLong},
          {"duration", kLong},
          {"eventThread", kThread, "constantPool"},
          {"handedOff", kLong},
          {"ended", kLong}}},
        {"spanprof.StuckThread",
         {{"startTime", kLong},
          {"duration", kLong},
          {"eventThread", kThread, "constantPool"},
          {"stackTrace", kStack, "constantPool"},
          {"state", kString, "constantPool"},
          {"ended", kLong}}}};
    std::vector<Field> traced = types_[kSpan].fields;
    traced.insert(traced.end(),
                  {{"traceId", kString}, {"operationId", kLong}, {"parentId", kLong}});
    types_.push_back({"spanprof.Operation", traced});
    types_.push_back({"spanprof.Activation", traced});
    for (Type& type : types_) std::ranges::shuffle(type.fields, random);
    for (Type& type : types_) {
      if (recorder.kind != TestRecorder::kAgent && type.name.starts_with("spanprof."))
        type.name.insert(0, "not.");
    }
    if (recorder.kind == TestRecorder::kJdk) types_.push_back({"jdk.GarbageCollection", {}});
    if (!recorder.pid) return;
    AddEvent(kJvm, {{"pid", Number(*recorder.pid)},
                    {"jvmStartTime", Number(recorder.jvm_start_millis)},
                    {"javaArguments", Text(recorder.command)}});
  }

  void AddSample(uint64_t thread, uint64_t time, uint64_t number) {
    AddCpuSample(thread, time, "m" + std::to_string(number));
  }

  // A stack is written "a.Root.run a.Leaf.work".
  void AddCpuSample(uint64_t thread, uint64_t time, const std::string& stack) {
    AddEvent(kSample, {{"startTime", Number(time)},
                       {"sampledThread", ThreadRef(thread)},
                       {"stackTrace", StackRef(stack)},
                       {"extra", Text("x")}});
  }

  void AddSpan(uint64_t thread, uint64_t start, uint64_t end, const std::string& tag) {
    AddEvent(kSpan, SpanValues(thread, start, end, tag));
  }

  void AddOperation(const TestOperation& operation, uint64_t thread, uint64_t start, uint64_t end) {
    AddEvent(kOperation, TracedValues(operation, thread, start, end));
  }

  // With the plain span that repeats it.
  void AddActivation(const TestOperation& operation, uint64_t thread, uint64_t start,
                     uint64_t end) {
    AddEvent(kActivation, TracedValues(operation, thread, start, end));
    AddSpan(thread, start, end, operation.tag);
  }

  void AddLink(uint64_t thread, uint64_t time, uint64_t id, bool outbound) {
    AddEvent(kLink, {{"startTime", Number(time)},
                     {"eventThread", ThreadRef(thread)},
                     {"linkId", Number(id)},
                     {"outbound", Number(outbound ? 1 : 0)}});
  }

  void AddWallSamples(uint64_t thread, uint64_t first, uint64_t last, uint64_t count,
                      const std::string& state, const std::string& stack) {
    AddEvent(kWall, {{"startTime", Number(first)},
                     {"sampledThread", ThreadRef(thread)},
                     {"stackTrace", StackRef(stack)},
                     {"state", TextRef(state)},
                     {"samples", Number(count)},
                     {"timeSpan", Number(last - first)}});
  }

  void AddMonitorWait(uint64_t thread, uint64_t start, uint64_t end, const std::string& stack) {
    AddEvent(kMonitor, {{"startTime", Number(start)},
                        {"duration", Number(end - start)},
                        {"eventThread", ThreadRef(thread)},
                        {"stackTrace", StackRef(stack)}});
  }

  void AddSampledTag(const std::string& tag) {
    AddEvent(kSampledTag, {{"startTime", Number(start_)}, {"tag", Text(tag)}});
  }

  void AddThinning(const std::string& source, uint64_t due, uint64_t taken) {
    AddEvent(kThinning, {{"startTime", Number(start_)},
                         {"source", Text(source)},
                         {"due", Number(due)},
                         {"taken", Number(taken)}});
  }

  void AddOpenSpan(uint64_t thread, uint64_t start, uint64_t until, TestOpenSpan flags = {}) {
    AddEvent(kOpenSpan, {{"startTime", Number(start)},
                         {"duration", Number(until - start)},
                         {"eventThread", ThreadRef(thread)},
                         {"handedOff", Number(flags.handed_off ? 1 : 0)},
                         {"ended", Number(flags.ended ? 1 : 0)}});
  }

  void AddStuckThread(uint64_t thread, uint64_t start, uint64_t until, const std::string& state,
                      const std::string& stack, bool ended = false) {
    AddEvent(kStuckThread, {{"startTime", Number(start)},
                            {"duration", Number(until - start)},
                            {"eventThread", ThreadRef(thread)},
                            {"stackTrace", StackRef(stack)},
                            {"state", TextRef(state)},
                            {"ended", Number(ended ? 1 : 0)}});
  }

  void AddLockHolder(uint64_t waiter, uint64_t time, uint64_t holder) {
    AddEvent(kHolder, {{"startTime", Number(time)},
                       {"eventThread", ThreadRef(waiter)},
                       {"holder", ThreadRef(holder)}});
  }

  void AddGcPause(uint64_t start, uint64_t end) {
    AddEvent(kPause, {{"startTime", Number(start)}, {"duration", Number(end - start)}});
  }

  void AddSamplerDelay(uint64_t start, uint64_t end) {
    AddEvent(kDelay, {{"startTime", Number(start)}, {"duration", Number(end - start)}});
  }

  // From here on, describes threads as the agent does virtual ones, but with this before the id.
  void UseVirtualThreads(const std::string& prefix = "virtual-") { virtual_prefix_ = prefix; }

  void AddSetting(const std::string& name, const std::string& value) {
    AddEvent(kSetting, {{"name", Text(name)}, {"value", Text(value)}});
  }

  void AddTruncatedStacks(const std::string& reason, uint64_t count) {
    AddEvent(kTruncated,
             {{"startTime", Number(start_)}, {"reason", Text(reason)}, {"count", Number(count)}});
  }

  void EndAt(uint64_t end) { duration_ = end - start_; }

  [[nodiscard]] std::string Finish() const {
    constexpr uint64_t kHeaderSize = 68;
    const std::string metadata = Metadata();
    const std::string checkpoint = Checkpoint();
    const uint64_t checkpoint_offset = kHeaderSize + metadata.size() + events_.size();
    ByteBuffer out;
    out.Bytes({"FLR\0\0\2\0\0", 8});
    for (const uint64_t field :
         {checkpoint_offset + checkpoint.size(), checkpoint_offset, kHeaderSize, start_, duration_,
          start_, recorder_.ticks_per_second}) {
      out.BigEndian(field, 8);
    }
    return std::string(
        out.BigEndian(1, 4).Bytes(metadata).Bytes(events_.view()).Bytes(checkpoint).view());
  }

 private:
  enum Index : uint8_t {
    kLong,
    kString,
    kThread,
    kClass,
    kMethod,
    kFrame,
    kStack,
    kSample,
    kSpan,
    kJvm,
    kTruncated,
    kSetting,
    kWall,
    kMonitor,
    kHolder,
    kPause,
    kDelay,
    kLink,
    kSampledTag,
    kThinning,
    kOpenSpan,
    kStuckThread,
    kOperation,
    kActivation
  };
  struct Field {
    std::string name;
    Index type;
    std::string flag = {};
  };
  struct Type {
    std::string name;
    std::vector<Field> fields;
  };
  using Values = std::map<std::string, std::string>;

  static std::string Number(uint64_t value) { return std::string(ByteBuffer().Long(value).view()); }
  static std::string Text(const std::string& text) {
    return std::string(ByteBuffer().String(text).view());
  }

  [[nodiscard]] std::string Encode(Index type, const Values& values) const {
    std::string bytes;
    for (const Field& field : types_[type].fields) bytes += values.at(field.name);
    return bytes;
  }

  void AddEvent(Index type, const Values& values) {
    events_.Event(first_id_ + type, [&] { events_.Bytes(Encode(type, values)); });
  }

  Values SpanValues(uint64_t thread, uint64_t start, uint64_t end, const std::string& tag) {
    const uint64_t id = std::hash<std::string>()(tag);
    if (pooled_tags_) pools_[kString][id] = Text(tag);
    return {{"startTime", Number(start)},
            {"duration", Number(end - start)},
            {"eventThread", ThreadRef(thread)},
            {"tag", pooled_tags_ ? Number(id) : Text(tag)}};
  }

  Values TracedValues(const TestOperation& operation, uint64_t thread, uint64_t start,
                      uint64_t end) {
    Values values = SpanValues(thread, start, end, operation.tag);
    values["traceId"] = Text(operation.trace);
    values["operationId"] = Number(operation.id);
    values["parentId"] = Number(operation.parent);
    return values;
  }

  std::string TextRef(const std::string& text) {
    const uint64_t id = std::hash<std::string>()(text);
    pools_[kString][id] = Text(text);
    return Number(id);
  }

  // Unless it is virtual, the same thread has another id in each chunk. Thread 0 is null.
  std::string ThreadRef(uint64_t thread) {
    if (thread == 0) return Number(0);
    const uint64_t id = virtual_prefix_ ? (2 * thread) + 1 : first_id_ + thread;
    const uint64_t os_id = recorder_.first_os_id == 0 ? 0 : recorder_.first_os_id + thread;
    pools_[kThread][id] = Encode(
        kThread, {{"javaName", Text(virtual_prefix_.value_or("t") + std::to_string(thread))},
                  {"javaThreadId", Number(thread)},
                  {"osThreadId", Number(virtual_prefix_ ? (uint64_t{1} << 40) + thread : os_id)}});
    return Number(id);
  }

  std::string StackRef(const std::string& stack) {
    const auto [known, added] = stack_ids_.try_emplace(stack, stack_ids_.size() + 1);
    if (!added) return Number(known->second);
    std::string frames;
    uint64_t count = 0;
    std::istringstream names(stack);
    for (std::string name; names >> name; ++count) {
      const uint64_t id = pools_[kMethod].size() + 1;
      const size_t dot = name.rfind('.');
      pools_[kClass][id] = Text(dot == std::string::npos ? "" : name.substr(0, dot));
      pools_[kMethod][id] =
          Encode(kMethod, {{"name", Text(name.substr(dot + 1))}, {"type", Number(id)}});
      frames.insert(0, Number(id));
    }
    pools_[kStack][known->second] = Number(count) + frames;
    return Number(known->second);
  }

  [[nodiscard]] std::string Checkpoint() const {
    ByteBuffer out;
    out.Event(1, [&] {
      out.Long(0).Long(0).Long(0).Byte(0).Long(pools_.size());
      for (const auto& [type, pool] : pools_) {
        out.Long(first_id_ + type).Long(pool.size());
        for (const auto& [id, value] : pool) out.Long(id).Bytes(value);
      }
    });
    return std::string(out.view());
  }

  [[nodiscard]] std::string Metadata() const {
    ByteBuffer strings;
    ByteBuffer tree;
    uint64_t string_count = 0;
    const auto text = [&](const std::string& value) {
      strings.String(value);
      tree.Long(string_count++);
    };
    const auto element = [&](const std::string& name, const Values& attributes, size_t children) {
      text(name);
      tree.Long(attributes.size());
      for (const auto& [key, value] : attributes) {
        text(key);
        text(value);
      }
      tree.Long(children);
    };
    element("root", {}, 1);
    element("metadata", {}, types_.size());
    for (size_t index = 0; index < types_.size(); ++index) {
      const Type& type = types_[index];
      element("class",
              {{"name", type.name},
               {"id", std::to_string(first_id_ + index)},
               {"superType", index >= kSample ? "jdk.jfr.Event" : ""}},
              type.fields.size());
      for (const Field& field : type.fields) {
        element("field",
                {{"name", field.name},
                 {"class", std::to_string(first_id_ + field.type)},
                 {field.flag, "1"}},
                0);
      }
    }
    ByteBuffer out;
    out.Event(0, [&] {
      out.Long(0).Long(0).Long(1).Long(string_count).Bytes(strings.view()).Bytes(tree.view());
    });
    return std::string(out.view());
  }

  TestRecorder recorder_;
  uint64_t start_;
  uint64_t duration_ = 1;
  uint64_t first_id_;
  bool pooled_tags_;
  std::optional<std::string> virtual_prefix_;
  std::vector<Type> types_;
  ByteBuffer events_;
  std::map<std::string, uint64_t> stack_ids_;
  std::map<Index, std::map<uint64_t, std::string>> pools_;
};

inline std::shared_ptr<Source> SourceOf(std::string_view bytes) {
  std::shared_ptr<Source> source = Source::CreateTemporary("test.jfr").value();
  return source->Append(bytes).ok() ? source : nullptr;
}

}  // namespace spanprof
