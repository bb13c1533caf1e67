#include "agent/writer/recording_file.h"

#include <utility>

#include "common/status_macros.h"

namespace spanprof::agent {

absl::StatusOr<std::unique_ptr<RecordingFile>> RecordingFile::Create(const std::string& path,
                                                                     const Clock& clock) {
  auto output = OutputFile::Create(path);
  RETURN_IF_ERROR(output.status());
  auto file = std::make_unique<RecordingFile>(*std::move(output), clock);
  RETURN_IF_ERROR(file->chunks_.Begin(file->chunk_start_));
  RETURN_IF_ERROR(file->output_->Publish());
  return file;
}

RecordingFile::RecordingFile(std::shared_ptr<OutputFile> output, const Clock& clock)
    : clock_(clock),
      anchor_(clock.ReadBeside(CLOCK_REALTIME)),
      chunk_start_{.epoch_nanos = anchor_.nanos, .ticks = anchor_.ticks},
      output_(std::move(output)),
      chunks_(*output_, clock.frequency()) {}

absl::Status RecordingFile::Rotate() {
  const ChunkTime now = Now();
  RETURN_IF_ERROR(chunks_.Rotate(now));
  chunk_start_ = now;
  return absl::OkStatus();
}

ChunkTime RecordingFile::Now() const {
  const uint64_t ticks = clock_.Now();
  return {.epoch_nanos = anchor_.nanos + clock_.ToNanos(ticks - anchor_.ticks), .ticks = ticks};
}

}  // namespace spanprof::agent
