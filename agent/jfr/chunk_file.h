#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "agent/jfr/byte_buffer.h"
#include "agent/jfr/schema.h"
#include "agent/os/mapped_array.h"
#include "agent/os/output_file.h"

namespace spanprof::agent {

// One instant on both clocks of a chunk's header.
struct ChunkTime {
  uint64_t epoch_nanos;
  uint64_t ticks;
};

// Lays out JFR chunks so that the file is valid after every single write, and also when a write is
// cut short at a page boundary, as SIGKILL can do. docs/recording-format.md explains the scheme.
//
// The open chunk reaches to the end of the file and ends in a pad: an event that readers skip.
// New events are written inside the pad, and then uncovered by one small write.
// After an error the file is still valid, without the events of the failed call.
class ChunkFile {
 public:
  static constexpr uint64_t kPageSize = 4096;
  // Room to say what was lost, once the file can grow no more.
  static constexpr uint64_t kReserve = 4096;

  ChunkFile(Storage& storage, uint64_t ticks_per_second,
            std::span<const jfr::Type> schema = jfr::Schema());

  // Writes the first chunk. The file is not valid until this has returned.
  absl::Status Begin(ChunkTime start);

  // Adds `events`, and a checkpoint with `pools` (their count, then each) unless that is empty.
  // Uses up `events`. Fails unless `reserve` bytes of the file are left for later calls.
  absl::Status Commit(ByteBuffer& events, std::string_view pools, ChunkTime now,
                      uint64_t reserve = kReserve);

  // Finishes the open chunk and begins another, whose start must be later.
  absl::Status Rotate(ChunkTime start);

  // Finishes the open chunk and cuts off the pad.
  absl::Status Close();

  // The bytes before this offset are finished chunks, and never change.
  [[nodiscard]] uint64_t chunk_offset() const { return chunk_offset_; }
  [[nodiscard]] uint64_t chunk_size() const { return pad_offset_ - chunk_offset_; }
  [[nodiscard]] uint64_t file_size() const { return file_size_; }

 private:
  struct BlankChunk {
    ByteBuffer bytes;  // up to and including the head of its pad
    uint64_t checkpoint_offset;
    uint64_t metadata_offset;
    uint64_t pad_offset;
  };

  [[nodiscard]] BlankChunk MakeBlankChunk(uint64_t offset, uint64_t size, ChunkTime start,
                                          std::string_view metadata) const;
  void Adopt(const BlankChunk& chunk, uint64_t offset, ChunkTime start);
  absl::Status SplitOff(ChunkTime start, std::string_view metadata, uint64_t reserve);
  absl::Status GrowTo(uint64_t size);
  absl::Status AppendFillers(uint64_t end);
  absl::Status SetPadEnd(uint64_t end);
  absl::Status SetChunkEnd(uint64_t end);
  absl::Status Patch(uint64_t offset, std::string_view bytes);

  Storage& storage_;
  uint64_t ticks_per_second_;
  std::string full_metadata_;
  std::string minimal_metadata_;
  MappedArray<char> fillers_;
  bool fillers_current_ = false;

  ChunkTime start_{};
  // All from the start of the file.
  uint64_t file_size_ = 0;
  uint64_t chunk_offset_ = 0;
  uint64_t metadata_offset_ = 0;
  uint64_t checkpoint_offset_ = 0;
  uint64_t pad_offset_ = 0;
};

}  // namespace spanprof::agent
