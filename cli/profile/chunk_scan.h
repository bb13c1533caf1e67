#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "cli/jfr/chunk_finder.h"
#include "cli/jfr/event_list.h"
#include "cli/profile/chunk_threads.h"
#include "cli/profile/progress.h"
#include "cli/profile/span_store.h"

namespace spanprof {

struct SpanGroup {
  const jfr::Type* type;
  SpanLayout::Role role;
  std::vector<ByteRange> ranges;
};

// What one pass over a chunk finds. It needs nothing from other chunks, so they run in parallel.
struct ChunkScan {
  std::shared_ptr<const jfr::Metadata> metadata;  // null if nothing could be read
  std::unique_ptr<jfr::Constants> constants;
  std::unique_ptr<ThreadPoolReader> thread_pool;
  std::vector<uint64_t> counts;  // by type index
  std::vector<SpanGroup> span_groups;
  std::vector<std::string> warnings;
};

// `subscribe` is called once the chunk's types are known, and its lists are then filled.
ChunkScan ScanChunk(const jfr::Chunk& chunk, absl::FunctionRef<void(jfr::Subscriptions&)> subscribe,
                    ReadProgress& progress);

}  // namespace spanprof
