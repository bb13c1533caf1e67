#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "cli/jfr/chunk_finder.h"
#include "cli/jfr/constants.h"
#include "cli/profile/chunk_threads.h"
#include "cli/profile/event_kinds.h"
#include "cli/profile/progress.h"
#include "cli/profile/span_store.h"

namespace spanprof {

// A sample in the chunk's own ticks and ids.
struct RawSample {
  uint64_t ticks;
  uint64_t thread;
  uint64_t stack;
  uint64_t amount;     // the rule's field
  uint64_t qualifier;  // the thread's state, the class that it parked on, or a lock's holder
  uint64_t extent;     // of a batch of samples
};

struct SampleGroup {
  enum FieldSlot : uint8_t { kTicks, kThread, kStack, kAmount, kQualifier, kExtent };

  SampleRule rule;
  const jfr::Type* type;
  jfr::Projection<6> fields;
  std::vector<RawSample> samples;
};

struct SpanGroup {
  const jfr::Type* type;
  std::vector<ByteRange> ranges;
};

// An event that describes the recording, kept encoded until the constants are known.
struct Note {
  const jfr::Type* type;
  std::string fields;  // followed by Cursor::kSlack spare bytes
};

// What one pass over a chunk finds. It needs nothing from other chunks, so they run in parallel.
struct ChunkScan {
  std::shared_ptr<const jfr::Metadata> metadata;  // null if nothing could be read
  std::unique_ptr<jfr::Constants> constants;
  std::unique_ptr<ThreadPoolReader> thread_pool;
  std::vector<uint64_t> counts;  // by type index
  std::vector<SampleGroup> sample_groups;
  std::vector<SpanGroup> span_groups;
  std::vector<Note> notes;
  std::vector<std::string> warnings;
};

// Collects the samples of `event`, a kind or a type.
ChunkScan ScanChunk(const jfr::Chunk& chunk, std::string_view event, ReadProgress& progress);

}  // namespace spanprof
