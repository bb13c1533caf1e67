// The events that describe a recording: its JVM, its settings, what it lost and what it left open.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/profile/chunk_scan.h"
#include "cli/profile/profile.h"

namespace spanprof {

bool IsNote(std::string_view type_name);

using Settings = std::map<std::string, std::string>;

// A Standstill in the chunk's own ticks and ids.
struct RawStandstill {
  uint64_t ticks;
  uint64_t duration;
  uint64_t thread;
  uint64_t stack;
  std::string state;
  bool handed_off;
  bool ended;
};

struct ChunkNotes {
  const jfr::Chunk* chunk = nullptr;
  std::optional<JvmDescription> jvm;
  int64_t jvm_start_millis = 0;
  Settings settings;  // those that this chunk states
  // In nanoseconds; 0 if unknown. The JDK's sampling period does not count: it skips threads.
  int64_t cpu_interval = 0;
  int64_t wall_interval = 0;
  std::vector<RawStandstill> open_spans;
  std::vector<RawStandstill> stuck_threads;
};

// Adds the chunk's losses, truncated stacks, sampled tags and code sources to `profile`.
ChunkNotes ReadNotes(const jfr::Chunk& chunk, const ChunkScan& scan, Profile& profile);

// For a chunk that goes by the settings of an earlier one.
void ApplySettings(Settings settings, ChunkNotes& notes);

// Call once all chunks are in. A few truncated stacks are normal, and get no warning.
void WarnOfTruncatedStacks(Profile& profile);

}  // namespace spanprof
