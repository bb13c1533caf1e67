// Which JVM each chunk is of, and which recording it carries on.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "cli/profile/chunk_scan.h"
#include "cli/profile/notes.h"
#include "cli/profile/profile.h"

namespace spanprof {

// Who wrote a chunk, from the one whose samples tell most.
enum class Recorder : uint8_t { kAgent, kOtherProfiler, kJdk };
Recorder RecorderOf(const jfr::Metadata& metadata);

class Recorders {
 public:
  struct Placement {
    // Threads of different processes stay apart, even where their ids are the same.
    size_t process;
    Recorder recorder;
    jfr::TickClock clock;
  };

  // Adds each JVM to `profile` once.
  explicit Recorders(Profile& profile) : profile_(profile) {}

  // Chunks must come in order of time. Completes `notes` with what earlier chunks have stated.
  Placement Place(const jfr::Chunk& chunk, const ChunkScan& scan, ChunkNotes& notes);

 private:
  // What one recorder has written of a process.
  struct Series {
    jfr::TickClock clock;
    int64_t end = 0;
    Settings settings;
  };
  struct Process {
    std::array<std::optional<Series>, 3> series;  // by Recorder
    std::optional<size_t> jvm;                    // in Profile::jvms
    int64_t end = 0;
  };
  struct NewChunk {
    const jfr::Chunk& chunk;
    const ChunkScan& scan;
    const ChunkNotes& notes;
    Recorder recorder;
  };

  size_t ProcessOf(const NewChunk& incoming);
  [[nodiscard]] std::optional<size_t> FindContinued(const NewChunk& incoming) const;
  [[nodiscard]] bool Continues(const NewChunk& incoming, size_t process) const;
  [[nodiscard]] std::optional<size_t> FindByDescription(const NewChunk& incoming) const;
  [[nodiscard]] std::optional<size_t> FindByThreads(const NewChunk& incoming) const;
  // Threads whose Java id has the same OS id in both, less those whose has another.
  [[nodiscard]] int64_t CompareThreads(std::span<const ThreadIds> threads, size_t process) const;

  Profile& profile_;
  std::vector<Process> processes_;
  std::map<std::pair<int64_t, int64_t>, size_t> by_pid_and_start_;
  std::multimap<int64_t, size_t> by_chunk_end_;
  absl::flat_hash_map<const Source*, size_t> last_in_file_;
};

}  // namespace spanprof
