#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "agent/jfr/chunk_file.h"
#include "agent/os/clock.h"
#include "agent/os/output_file.h"

namespace spanprof::agent {

// One JFR file on disk. It appears under its name only once it is valid.
class RecordingFile {
 public:
  static absl::StatusOr<std::unique_ptr<RecordingFile>> Create(const std::string& path,
                                                               const Clock& clock);

  RecordingFile(std::shared_ptr<OutputFile> output, const Clock& clock);

  absl::Status Commit(ByteBuffer& events, std::string_view constants) {
    return chunks_.Commit(events, constants, Now());
  }
  // For a few events without constants; works on a full disk too.
  absl::Status CommitIntoReserve(ByteBuffer& events) {
    return chunks_.Commit(events, "", Now(), 0);
  }
  absl::Status Rotate();
  absl::Status Close() { return chunks_.Close(); }

  [[nodiscard]] absl::Status CheckIntact() const {
    return output_->CheckIntact(chunks_.file_size());
  }
  [[nodiscard]] const ChunkFile& chunks() const { return chunks_; }
  [[nodiscard]] ChunkTime chunk_start() const { return chunk_start_; }
  [[nodiscard]] const std::shared_ptr<OutputFile>& output() const { return output_; }

 private:
  [[nodiscard]] ChunkTime Now() const;

  const Clock& clock_;
  // The wall clock is read once per file: JDK 25 applies the first chunk's clock to all of them.
  Clock::Reading anchor_;
  ChunkTime chunk_start_;
  std::shared_ptr<OutputFile> output_;
  ChunkFile chunks_;
};

}  // namespace spanprof::agent
