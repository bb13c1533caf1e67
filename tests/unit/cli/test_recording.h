// Recordings with exactly known contents, made with the agent's own encoder, pools and chunks.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "agent/jfr/chunk_file.h"
#include "agent/jfr/constant_pools.h"
#include "agent/jfr/write_event.h"
#include "cli/input/source.h"
#include "common/virtual_threads.h"
#include "events/all.h"
#include "tests/unit/cli/foreign_layout.h"

namespace spanprof {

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

// A tick is a nanosecond since 1970. Sample number N has the one frame "mN". Text is ASCII. Two
// chunks in three get a ForeignLayout, drawn at random.
class TestChunk {
 public:
  TestChunk(uint64_t start, int pid, std::mt19937& random)
      : TestChunk(start, TestRecorder{.pid = pid}, random) {}

  TestChunk(uint64_t start, const TestRecorder& recorder, std::mt19937& random)
      : start_(start), end_(start + 1) {
    names_.recorder = recorder;
    names_.first_thread = random() % 5000;
    layout.seed = random();
    layout.shuffled = layout.seed % 3 != 0;
    layout.inline_strings = layout.seed % 3 == 2;
    layout.without_own_events = recorder.kind != TestRecorder::kAgent;
    if (!recorder.pid) return;
    Add(events::JvmInformation{.start = start,
                               .java_arguments = recorder.command,
                               .jvm_start = recorder.jvm_start_millis,
                               .pid = static_cast<uint64_t>(*recorder.pid)});
  }

  // Any event. Its references come from the next three.
  template <typename Event>
  void Add(const Event& event) {
    agent::WriteEvent(events_, event);
  }

  // Unless it is virtual, the same thread has another id in each chunk. Thread 0 is null.
  events::ThreadRef ThreadOf(uint64_t thread) {
    if (thread == 0) return {};
    return {*threads_
                 .insert(virtual_ ? VirtualThreadKey(static_cast<int64_t>(thread))
                                  : 2 * (names_.first_thread + thread))
                 .first};
  }
  // A stack is written "a.Root.run a.Leaf.work".
  events::StackRef StackOf(const std::string& stack) { return {Number(stack, stacks_)}; }
  events::StringRef StringOf(const std::string& text) { return {Number(text, strings_)}; }

  void AddSample(uint64_t thread, uint64_t time, uint64_t number) {
    AddCpuSample(thread, time, "m" + std::to_string(number));
  }

  void AddCpuSample(uint64_t thread, uint64_t time, const std::string& stack) {
    Add(events::ExecutionSample{time, ThreadOf(thread), StackOf(stack),
                                events::ThreadState::kDefault});
  }

  void AddSpan(uint64_t thread, uint64_t start, uint64_t end, const std::string& tag) {
    Add(events::Span{start, end - start, ThreadOf(thread), StringOf(tag)});
  }

  void AddOperation(const TestOperation& operation, uint64_t thread, uint64_t start, uint64_t end) {
    Add(events::Operation{Traced(operation, thread, start, end)});
  }

  // With the plain span that repeats it.
  void AddActivation(const TestOperation& operation, uint64_t thread, uint64_t start,
                     uint64_t end) {
    Add(events::Activation{Traced(operation, thread, start, end)});
    AddSpan(thread, start, end, operation.tag);
  }

  // Of a request that the agent followed. With an empty tag, it is withdrawn.
  void AddRequest(events::Request request, uint64_t thread, uint64_t start, uint64_t end,
                  const std::string& tag) {
    request.start = start;
    request.duration = end - start;
    request.thread = ThreadOf(thread);
    if (!tag.empty()) request.tag = StringOf(tag);
    Add(request);
  }

  // With a tag, a plain span repeats it.
  void AddStretch(events::Stretch stretch, uint64_t thread, uint64_t start, uint64_t end,
                  const std::string& tag) {
    stretch.start = start;
    stretch.duration = end - start;
    stretch.thread = ThreadOf(thread);
    Add(stretch);
    if (!tag.empty() && thread != 0) AddSpan(thread, start, end, tag);
  }

  void AddLink(uint64_t thread, uint64_t time, uint64_t id, bool outbound) {
    Add(events::Link{time, ThreadOf(thread), id, outbound});
  }

  void AddWallSamples(uint64_t thread, uint64_t first, uint64_t last, uint64_t count,
                      const std::string& state, const std::string& stack) {
    Add(events::WallClockSample{first, ThreadOf(thread), StackOf(stack), StateNamed(state),
                                static_cast<uint32_t>(count), last - first});
  }

  void AddMonitorWait(uint64_t thread, uint64_t start, uint64_t end, const std::string& stack) {
    Add(events::MonitorEnter{start, end - start, ThreadOf(thread), StackOf(stack)});
  }

  void AddSampledTag(const std::string& tag) { Add(events::SampledTag{start_, StringOf(tag)}); }

  void AddThinning(const std::string& source, uint64_t due, uint64_t taken) {
    Add(events::Thinning{start_, source, due, taken});
  }

  void AddOpenSpan(uint64_t thread, uint64_t start, uint64_t until, TestOpenSpan flags = {}) {
    Add(events::OpenSpan{start, until - start, ThreadOf(thread), flags.handed_off, flags.ended});
  }

  void AddStuckThread(uint64_t thread, uint64_t start, uint64_t until, const std::string& state,
                      const std::string& stack, bool ended = false) {
    Add(events::StuckThread{start, until - start, ThreadOf(thread), StackOf(stack),
                            StateNamed(state), ended});
  }

  void AddLockHolder(uint64_t waiter, uint64_t time, uint64_t holder) {
    Add(events::LockHolder{time, ThreadOf(waiter), ThreadOf(holder)});
  }

  void AddGcPause(uint64_t start, uint64_t end) { Add(events::GcPause{start, end - start}); }

  void AddSamplerDelay(uint64_t start, uint64_t end) {
    Add(events::SamplerDelay{start, end - start});
  }

  // From here on, threads are virtual ones, but named with this before the id.
  void UseVirtualThreads(const std::string& prefix = "virtual-") {
    virtual_ = true;
    layout.virtual_thread_prefix = prefix;
  }

  void AddSetting(const std::string& name, const std::string& value) {
    Add(events::ActiveSetting{.start = start_, .name = name, .value = value});
  }

  void AddTruncatedStacks(const std::string& reason, uint64_t count) {
    Add(events::TruncatedStacks{start_, reason, count});
  }

  void NameThread(uint64_t thread, const std::string& name) { names_.threads[thread] = name; }

  void EndAt(uint64_t end) { end_ = end; }

  [[nodiscard]] std::string Finish() const {
    ForeignLayout foreign(layout);
    // The JDK declares all its events.
    if (names_.recorder.kind == TestRecorder::kJdk)
      foreign.schema.push_back(
          {agent::jfr::TypeId{9999}, "jdk.GarbageCollection", agent::jfr::TypeKind::kEvent});
    const std::string pools = foreign.Pools(EncodePools());
    agent::ByteBuffer events = foreign.Events(std::string(events_.view()));
    agent::MemoryStorage memory;
    agent::ChunkFile file(memory, names_.recorder.ticks_per_second, foreign.schema);
    const bool ok = file.Begin({start_, start_}).ok() &&
                    file.Commit(events, pools, {end_, end_}).ok() && file.Close().ok();
    return ok ? memory.bytes : "";
  }

  ForeignLayout::Changes layout;

 private:
  struct Names final : agent::SymbolSource {
    agent::MethodInfo DescribeMethod(const agent::Frame& frame) override {
      const std::string& name = methods.at(frame.id);
      const size_t dot = name.rfind('.');
      agent::MethodInfo method = agent::MethodInfo::Named(name.substr(dot + 1));
      if (dot != std::string::npos)
        method.class_name = absl::StrReplaceAll(name.substr(0, dot), {{".", "/"}});
      return method;
    }
    agent::ThreadInfo DescribeThread(agent::ThreadKey key) override {
      const uint64_t thread = (key / 2) - first_thread;
      const auto named = threads.find(thread);
      return {.os_name = "",
              .os_id = recorder.first_os_id == 0 ? 0 : recorder.first_os_id + thread,
              .java_name = named == threads.end() ? "t" + std::to_string(thread) : named->second,
              .java_id = static_cast<int64_t>(thread)};
    }
    [[nodiscard]] std::span<const agent::CodeSource> code_sources() const override { return {}; }
    void CompleteCodeSources() override {}

    TestRecorder recorder;
    uint64_t first_thread = 0;
    std::vector<std::string> methods;
    std::map<uint64_t, std::string> threads;
  };

  // Numbered from 1 in the order of their first use, as the agent's pools will do.
  struct Texts {
    std::map<std::string, uint64_t> numbers;
    std::vector<std::string> all;
  };

  static uint64_t Number(const std::string& text, Texts& texts) {
    const auto [entry, added] = texts.numbers.try_emplace(text, texts.all.size() + 1);
    if (added) texts.all.push_back(text);
    return entry->second;
  }

  static events::ThreadState StateNamed(std::string_view name) {
    const auto& names = events::kThreadStateNames;
    return static_cast<events::ThreadState>(std::ranges::find(names, name) - names.begin());
  }

  events::Traced Traced(const TestOperation& operation, uint64_t thread, uint64_t start,
                        uint64_t end) {
    return {start,           end - start,  ThreadOf(thread), StringOf(operation.tag),
            operation.trace, operation.id, operation.parent};
  }

  // Left until the end, so that a chunk can be copied.
  [[nodiscard]] std::string EncodePools() const {
    Names names = names_;
    agent::PoolIds ids{};
    agent::ConstantPools pools(names, ids);
    for (const agent::ThreadKey thread : threads_) pools.DefineThread(thread);
    for (const std::string& text : strings_.all)
      pools.StringId(std::u16string(text.begin(), text.end()));
    for (const std::string& stack : stacks_.all) {
      std::vector<agent::Frame> frames;
      for (const std::string_view method : absl::StrSplit(stack, ' ', absl::SkipEmpty())) {
        frames.insert(frames.begin(), {names.methods.size(), 0, agent::FrameKind::kC2});
        names.methods.emplace_back(method);
      }
      pools.StackId(frames, false);
    }
    return std::string(pools.TakePending());
  }

  uint64_t start_;
  uint64_t end_;
  bool virtual_ = false;
  Names names_;
  agent::ByteBuffer events_;
  std::set<agent::ThreadKey> threads_;
  Texts strings_;
  Texts stacks_;
};

inline std::shared_ptr<Source> SourceOf(std::string_view bytes) {
  std::shared_ptr<Source> source = Source::CreateTemporary("test.jfr").value();
  return source->Append(bytes).ok() ? source : nullptr;
}

}  // namespace spanprof
