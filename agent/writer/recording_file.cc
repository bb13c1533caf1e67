#include "agent/writer/recording_file.h"

#include <utility>

#include "common/status_macros.h"

namespace spanprof::agent {

absl::StatusOr<std::unique_ptr<RecordingFile>> RecordingFile::Create(
    const std::string& path, const Clock& clock, std::optional<uint64_t> start) {
  auto output = OutputFile::Create(path);
  RETURN_IF_ERROR(output.status());
  auto file = std::make_unique<RecordingFile>(*std::move(output), clock, start);
  RETURN_IF_ERROR(file->chunks_.Begin(file->chunk_start_));
  RETURN_IF_ERROR(file->output_->Publish());
  return file;
}

RecordingFile::RecordingFile(std::shared_ptr<OutputFile> output, const Clock& clock,
                             std::optional<uint64_t> start)
    : clock_(clock),
      anchor_(clock.ReadBeside(CLOCK_REALTIME)),
      chunk_start_(At(start.value_or(anchor_.ticks))),
      output_(std::move(output)),
      chunks_(*output_, clock.frequency()) {}

absl::Status RecordingFile::Rotate() {
  const ChunkTime now = Now();
  RETURN_IF_ERROR(chunks_.Rotate(now));
  chunk_start_ = now;
  return absl::OkStatus();
}

absl::StatusOr<uint64_t> RecordingFile::Append(ByteBuffer& events, uint64_t time) {
  MemoryStorage memory;
  ChunkFile chunk(memory, clock_.frequency());
  RETURN_IF_ERROR(chunk.Begin(At(time)));
  RETURN_IF_ERROR(
      chunk.Commit(events, "", At(time + clock_.ToTicks(std::chrono::microseconds(1)))));
  RETURN_IF_ERROR(chunk.Close());
  const uint64_t size = chunks_.chunk_offset();
  absl::Status status = output_->WriteAt(size, memory.bytes);
  if (status.ok()) return size + memory.bytes.size();
  output_->Truncate(size).IgnoreError();
  return status;
}

ChunkTime RecordingFile::At(uint64_t ticks) const {
  return {.epoch_nanos = ticks >= anchor_.ticks
                             ? anchor_.nanos + clock_.ToNanos(ticks - anchor_.ticks)
                             : anchor_.nanos - clock_.ToNanos(anchor_.ticks - ticks),
          .ticks = ticks};
}

}  // namespace spanprof::agent
