#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "cli/profile/chunk_scan.h"
#include "cli/profile/notes.h"
#include "cli/profile/profile.h"
#include "cli/profile/stack_resolver.h"

namespace spanprof {

// Merges scanned chunks, in order of time, into one profile.
class ProfileBuilder {
 public:
  explicit ProfileBuilder(Profile& profile) : profile_(profile) {}

  void Add(const jfr::Chunk& chunk, ChunkScan scan);
  void Finish();

 private:
  // One chunk while it is merged.
  struct Context {
    const jfr::Constants& constants;
    size_t process;
    jfr::TickClock clock;
    StackResolver stacks;
    std::shared_ptr<const ChunkThreads> threads;
  };

  size_t ProcessOf(const jfr::Chunk& chunk, const ChunkNotes& notes);
  jfr::TickClock ClockFor(const jfr::ChunkHeader& header, size_t process);
  void AddSamples(Context& context, std::vector<SampleGroup>& groups, const ChunkNotes& notes);
  // In activity_builder.cc.
  void AddActivity(Context& context, const std::vector<SampleGroup>& groups,
                   const ChunkNotes& notes);
  void AddObservations(Context& context, const SampleGroup& group, const ChunkNotes& notes);
  void FinishActivity();
  SpanLayout LayOutSpans(Context& context, const jfr::Type& type);

  Profile& profile_;
  // By process. Threads of different JVMs stay apart, even where their ids are the same.
  std::vector<std::optional<jfr::TickClock>> clocks_;
  absl::flat_hash_map<std::pair<int64_t, int64_t>, size_t> process_by_start_;
  absl::flat_hash_map<const Source*, size_t> last_process_;
  std::optional<Unit> unit_;
  int64_t shortest_interval_ = jfr::kMaxNanos;
};

}  // namespace spanprof
