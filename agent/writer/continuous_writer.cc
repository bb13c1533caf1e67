#include "agent/writer/continuous_writer.h"

#include <ctime>
#include <utility>

#include "absl/strings/str_cat.h"
#include "agent/options/file_pattern.h"
#include "common/status_macros.h"

namespace spanprof::agent {

bool ContinuousWriter::IsAtEnd() {
  if (!next_file_) next_file_ = When(options_.loop);
  return std::chrono::steady_clock::now() >= *next_file_;
}

bool ContinuousWriter::MoveOn(bool has_reported_unfinished) {
  if (!has_reported_unfinished || !IsAtEnd()) return false;
  OpenNextFile();
  next_file_ = When(options_.loop);
  return true;
}

void ContinuousWriter::BeforeFlush() {
  if (CheckFile().ok()) return;
  Commit();  // which counts the batch as lost
  OpenFile(file_number_).IgnoreError();
}

absl::Status ContinuousWriter::OpenFirstFile() {
  ASSIGN_OR_RETURN(progress_.path, ExpandFilePattern(options_.file, 0, std::time(nullptr)));
  absl::Status status = OpenFile(0);
  if (!IsTransient(status)) return status;
  Report(status).IgnoreError();
  return absl::OkStatus();
}

void ContinuousWriter::OpenNextFile() {
  code_sources_.Complete();
  Commit();
  Report(OpenFile(file_number_ + 1)).IgnoreError();
}

absl::Status ContinuousWriter::OpenFile(uint64_t number) {
  auto file = disk_.During([&] { return files_.Create(number); });
  if (!file.ok()) return why_no_file_ = file.status();
  if (file_ != nullptr) {
    // If that fails, the file keeps a pad, which readers skip.
    disk_.During([&] { std::exchange(file_, nullptr)->Close().IgnoreError(); });
  }
  file_ = *std::move(file);
  if (std::exchange(file_number_, number) != number) progress_ = {};
  progress_.earlier_files = number;
  reserve_used_ = false;
  info_.destination = progress_.path = file_->output()->path();
  BeginChunk();
  return absl::OkStatus();
}

// Lets go of a file that is gone, which also frees its space.
absl::Status ContinuousWriter::CheckFile() {
  if (file_ == nullptr) return why_no_file_;
  return disk_.During([&] {
    absl::Status status = file_->CheckIntact();
    if (status.ok()) return status;
    file_ = nullptr;
    progress_.samples = progress_.spans = 0;
    return why_no_file_ = status;
  });
}

template <typename Function>
absl::Status ContinuousWriter::WithFile(const Function& use) {
  const absl::Status status = CheckFile();
  return Report(status.ok() ? disk_.During(use) : status);
}

void ContinuousWriter::CommitLossesIntoReserve() {
  CollectLosses();
  ByteBuffer events;
  EncodeLosses(events);
  if (events.size() != 0 && WithFile([&] { return file_->CommitIntoReserve(events); }).ok()) {
    unwritten_losses_ = {};
    reserve_used_ = true;
  }
}

void ContinuousWriter::Commit() {
  EventBatch& batch = encoder_.batch();
  encoder_.AddTruncationCounts(channels_.clock.Now());
  WriteNotes(batch.events);
  const bool empty = batch.events.size() == 0;
  if (WithFile([&] { return file_->Commit(batch.events, encoder_.TakeConstants()); }).ok()) {
    CountWritten(batch, progress_);
    unwritten_losses_ = {};
    if (!empty) reserve_used_ = false;
    return encoder_.BeginBatch();
  }
  CountLost(batch);
  // The lost batch held constants that later events would refer to.
  BeginChunk();
  // At once, so that the file admits to a gap even if the process is killed; then only at the end.
  if (!reserve_used_) CommitLossesIntoReserve();
}

void ContinuousWriter::RotateIfDue() {
  const Clock& clock = channels_.clock;
  if (file_ == nullptr) return;
  if (file_->chunks().chunk_size() >= options_.chunk_size ||
      clock.Now() - file_->chunk_start().ticks >= clock.ToTicks(options_.chunk_time)) {
    FinishChunk().IgnoreError();
  }
}

absl::StatusOr<Snapshot> ContinuousWriter::FinishChunk() {
  code_sources_.Complete();
  // A chunk that has only just begun must still get its description of the process.
  Commit();
  RETURN_IF_ERROR(WithFile([&] { return file_->Rotate(); }));
  BeginChunk();
  return Snapshot{
      .file = file_->output(), .size = file_->chunks().chunk_offset(), .progress = progress_};
}

void ContinuousWriter::BeginChunk() {
  code_sources_.BeginChunk();
  standing_events_.BeginChunk();
  encoder_.BeginChunk(info_, file_ != nullptr ? file_->chunk_start().ticks : start_ticks_);
}

absl::StatusOr<Snapshot> ContinuousWriter::Close() {
  code_sources_.Complete();
  Commit();
  CommitLossesIntoReserve();
  const absl::Status status = WithFile([&] { return file_->Close(); });
  if (file_ == nullptr) {
    return absl::DataLossError(absl::StrCat("stopped without a file: ", status.message()));
  }
  const ChunkFile& chunks = file_->chunks();
  return Snapshot{.file = file_->output(),
                  .size = status.ok() ? chunks.chunk_offset() : chunks.file_size(),
                  .progress = progress_};
}

}  // namespace spanprof::agent
