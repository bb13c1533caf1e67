#pragma once

#include <array>
#include <cstdint>

#include "agent/jfr/byte_buffer.h"
#include "agent/jfr/constant_pools.h"
#include "agent/signal/event_buffers.h"

namespace spanprof::agent {

struct SampleSettings {
  enum class CpuForm : uint8_t { kNone, kExecutionSample, kCpuTimeSample };

  CpuForm cpu_form;
  uint64_t cpu_interval;   // in ticks
  uint64_t wall_interval;  // 0 without wall-clock samples
};

// Events that are ready to be committed together.
struct EventBatch {
  ByteBuffer events;
  uint64_t samples = 0;  // in intervals
  uint64_t waits = 0;
  uint64_t spans = 0;
};

// Writes what comes through the event buffers, and puts its threads, stacks and classes into the
// constant pools.
class BufferedEventEncoder {
 public:
  BufferedEventEncoder(const SampleSettings& settings, ConstantPools& pools, EventBatch& batch)
      : settings_(settings), pools_(pools), batch_(batch) {}

  void Add(const BufferedEvent& buffered);
  // Of the samples since the last call.
  void AddTruncationCounts(uint64_t ticks);

 private:
  template <typename Event>
  void AddDeclared(const BufferedEvent& buffered);
  void AddCpuSample(const BufferedEvent& buffered);
  template <typename Event>
  void Write(Event event, const BufferedEvent& buffered, uint64_t copies);

  SampleSettings settings_;
  ConstantPools& pools_;
  EventBatch& batch_;
  uint64_t running_ticks_ = 0;  // what does not yet make a whole wall-clock interval
  std::array<uint64_t, kStackEndNames.size()> stack_ends_{};
};

}  // namespace spanprof::agent
