#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "agent/jfr/byte_buffer.h"
#include "agent/jfr/constant_pools.h"
#include "agent/signal/sample_buffers.h"

namespace spanprof::agent {

struct SampleSettings {
  enum class CpuForm : uint8_t { kNone, kExecutionSample, kCpuTimeSample };

  CpuForm cpu_form;
  uint64_t cpu_interval;   // in ticks
  uint64_t wall_interval;  // 0 without wall-clock samples
};

// Writes what comes through the sample buffers as JFR events.
class SampleEvents {
 public:
  SampleEvents(const SampleSettings& settings, ConstantPools& pools, ByteBuffer& out)
      : settings_(settings), pools_(pools), out_(out) {}

  void Add(const Sample& sample, std::span<const Frame> frames);
  // Of the samples since the last call.
  void AddTruncationCounts(uint64_t ticks);

 private:
  void AddCpu(const Sample& sample, std::span<const Frame> frames);
  void AddWall(const Sample& sample, std::span<const Frame> frames, ThreadState state);
  void AddLockWait(const Sample& sample, std::span<const Frame> frames);
  uint64_t StackOf(const Sample& sample, std::span<const Frame> frames);

  SampleSettings settings_;
  ConstantPools& pools_;
  ByteBuffer& out_;
  uint64_t running_ticks_ = 0;  // what does not yet make a whole wall-clock interval
  std::array<uint64_t, kStackEndNames.size()> stack_ends_{};
};

}  // namespace spanprof::agent
