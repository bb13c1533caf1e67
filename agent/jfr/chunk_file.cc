#include "agent/jfr/chunk_file.h"

#include <algorithm>
#include <array>
#include <utility>

#include "agent/jfr/metadata.h"
#include "common/status_macros.h"

namespace spanprof::agent {
namespace {

constexpr uint64_t kPageSize = ChunkFile::kPageSize;
constexpr uint64_t kHeaderSize = 68;
constexpr uint64_t kSizeField = 8;
constexpr uint64_t kCheckpointField = 16;
constexpr uint64_t kPadHeadSize = kPaddedVarintSize + 1;
constexpr uint64_t kFillerBytes = 64 * kPageSize;
// More than a blank chunk needs beside its metadata, and than any hop over a page's edge.
constexpr uint64_t kSlack = 256;

// Read as an event, "FL" gives a size of 70, two more than the header: this fills the gap.
constexpr std::string_view kSmallestPad{"\x02\x00", 2};

uint64_t RoundUpToPage(uint64_t size) { return (size + kPageSize - 1) / kPageSize * kPageSize; }

// The first offset from `offset` on where `size` bytes lie in one page.
uint64_t WithinOnePage(uint64_t offset, uint64_t size) {
  return (offset % kPageSize) + size > kPageSize ? RoundUpToPage(offset) : offset;
}

void AppendPadHead(ByteBuffer& out, uint64_t pad_size) {
  char* head = out.Reserve(kPadHeadSize);
  PutPaddedVarint(head, pad_size);
  head[kPaddedVarintSize] = jfr::kMetadataEvent;
  out.Advance(head + kPadHeadSize);
}

// Ends `out`, which will lie at `offset`, with the head of a pad that reaches to `end`.
// Returns the pad's offset.
uint64_t AppendPad(ByteBuffer& out, uint64_t offset, uint64_t end) {
  while (WithinOnePage(offset + out.size(), kPadHeadSize) != offset + out.size()) {
    out.Bytes(kSmallestPad);
  }
  const uint64_t pad_offset = offset + out.size();
  AppendPadHead(out, end - pad_offset);
  return pad_offset;
}

void AppendCheckpoint(ByteBuffer& out, uint64_t ticks, int64_t distance_to_previous,
                      std::string_view pools) {
  out.Event(jfr::kCheckpointEvent,
            [&] { out.Long(ticks).Long(0).Long(distance_to_previous).Byte(0).Bytes(pools); });
}

}  // namespace

ChunkFile::ChunkFile(Storage& storage, uint64_t ticks_per_second, std::span<const jfr::Type> schema)
    : storage_(storage),
      ticks_per_second_(ticks_per_second),
      full_metadata_(jfr::FullMetadata(schema)),
      minimal_metadata_(jfr::MinimalMetadata(schema)),
      fillers_(kFillerBytes) {}

absl::Status ChunkFile::Begin(ChunkTime start) {
  file_size_ = RoundUpToPage(full_metadata_.size() + kSlack + kReserve);
  BlankChunk chunk = MakeBlankChunk(0, file_size_, start, full_metadata_);
  chunk.bytes.Bytes(std::string(file_size_ - chunk.bytes.size(), '\0'));
  Adopt(chunk, 0, start);
  return storage_.WriteAt(0, chunk.bytes.view());
}

absl::Status ChunkFile::Commit(ByteBuffer& events, std::string_view pools, ChunkTime now,
                               uint64_t reserve) {
  // The bytes that replace the old pad's head come last, so nothing may point into them.
  if (events.size() != 0 || !pools.empty()) {
    while (events.size() < kPadHeadSize) events.Bytes(kSmallestPad);
  }
  uint64_t checkpoint_offset = checkpoint_offset_;
  if (!pools.empty()) {
    checkpoint_offset = pad_offset_ + events.size();
    AppendCheckpoint(events, now.ticks,
                     static_cast<int64_t>(checkpoint_offset_ - checkpoint_offset), pools);
  }
  uint64_t pad_offset = pad_offset_;
  if (events.size() != 0) {
    RETURN_IF_ERROR(GrowTo(pad_offset_ + events.size() + kSlack + reserve));
    pad_offset = AppendPad(events, pad_offset_, file_size_);
    RETURN_IF_ERROR(
        storage_.WriteAt(pad_offset_ + kPadHeadSize, events.view().substr(kPadHeadSize)));
  }
  ByteBuffer header;
  header.BigEndian(checkpoint_offset - chunk_offset_, 8)
      .BigEndian(metadata_offset_ - chunk_offset_, 8)
      .BigEndian(start_.epoch_nanos, 8)
      .BigEndian(now.epoch_nanos - start_.epoch_nanos, 8);
  RETURN_IF_ERROR(Patch(chunk_offset_ + kCheckpointField, header.view()));
  RETURN_IF_ERROR(Patch(pad_offset_, events.view().substr(0, kPadHeadSize)));
  checkpoint_offset_ = checkpoint_offset;
  pad_offset_ = pad_offset;
  return absl::OkStatus();
}

absl::Status ChunkFile::Rotate(ChunkTime start) {
  return SplitOff(start, full_metadata_, kReserve);
}

absl::Status ChunkFile::Close() {
  RETURN_IF_ERROR(SplitOff(start_, minimal_metadata_, 0));
  return storage_.Truncate(chunk_offset_);
}

ChunkFile::BlankChunk ChunkFile::MakeBlankChunk(uint64_t offset, uint64_t size, ChunkTime start,
                                                std::string_view metadata) const {
  constexpr uint16_t kCompressedIntegers = 1;
  BlankChunk chunk{};
  const uint64_t metadata_offset = kHeaderSize + kSmallestPad.size();
  const uint64_t checkpoint_offset = metadata_offset + metadata.size();
  chunk.bytes.Bytes({"FLR\0", 4})
      .BigEndian(2, 2)
      .BigEndian(0, 2)
      .BigEndian(size, 8)
      .BigEndian(checkpoint_offset, 8)
      .BigEndian(metadata_offset, 8)
      .BigEndian(start.epoch_nanos, 8)
      .BigEndian(0, 8)
      .BigEndian(start.ticks, 8)
      .BigEndian(ticks_per_second_, 8)
      .BigEndian(kCompressedIntegers, 4)
      .Bytes(kSmallestPad)
      .Bytes(metadata);
  AppendCheckpoint(chunk.bytes, start.ticks, 0, {"\0", 1});
  chunk.metadata_offset = offset + metadata_offset;
  chunk.checkpoint_offset = offset + checkpoint_offset;
  chunk.pad_offset = AppendPad(chunk.bytes, offset, offset + size);
  return chunk;
}

void ChunkFile::Adopt(const BlankChunk& chunk, uint64_t offset, ChunkTime start) {
  start_ = start;
  chunk_offset_ = offset;
  metadata_offset_ = chunk.metadata_offset;
  checkpoint_offset_ = chunk.checkpoint_offset;
  pad_offset_ = chunk.pad_offset;
  fillers_current_ = false;
}

// A blank chunk is also a valid run of events, so it can be uncovered before it is cut off.
absl::Status ChunkFile::SplitOff(ChunkTime start, std::string_view metadata, uint64_t reserve) {
  const uint64_t offset = WithinOnePage(pad_offset_ + kPadHeadSize, kHeaderSize);
  RETURN_IF_ERROR(GrowTo(offset + metadata.size() + kSlack + reserve));
  const BlankChunk chunk = MakeBlankChunk(offset, file_size_ - offset, start, metadata);
  RETURN_IF_ERROR(storage_.WriteAt(offset, chunk.bytes.view()));
  RETURN_IF_ERROR(SetPadEnd(offset));
  RETURN_IF_ERROR(SetChunkEnd(offset));
  Adopt(chunk, offset, start);
  return absl::OkStatus();
}

// The file grows by one-page chunks, which the open chunk and then its pad swallow.
absl::Status ChunkFile::GrowTo(uint64_t size) {
  if (size <= file_size_) return absl::OkStatus();
  const uint64_t end = RoundUpToPage(size);
  absl::Status status = AppendFillers(end);
  if (status.ok()) status = SetChunkEnd(end);
  if (!status.ok()) {
    storage_.Truncate(file_size_).IgnoreError();
    return status;
  }
  file_size_ = end;
  return SetPadEnd(end);
}

absl::Status ChunkFile::AppendFillers(uint64_t end) {
  if (!std::exchange(fillers_current_, true)) {
    const BlankChunk filler = MakeBlankChunk(0, kPageSize, start_, minimal_metadata_);
    for (uint64_t page = 0; page < kFillerBytes; page += kPageSize) {
      std::ranges::copy(filler.bytes.view(), &fillers_[page]);
    }
  }
  for (uint64_t offset = file_size_; offset < end; offset += kFillerBytes) {
    RETURN_IF_ERROR(
        storage_.WriteAt(offset, {fillers_.data(), std::min(kFillerBytes, end - offset)}));
  }
  return absl::OkStatus();
}

absl::Status ChunkFile::SetPadEnd(uint64_t end) {
  ByteBuffer head;
  AppendPadHead(head, end - pad_offset_);
  return Patch(pad_offset_, head.view());
}

absl::Status ChunkFile::SetChunkEnd(uint64_t end) {
  return Patch(chunk_offset_ + kSizeField, ByteBuffer().BigEndian(end - chunk_offset_, 8).view());
}

// A write that crosses no page, in the file or in memory, happens whole or not at all.
absl::Status ChunkFile::Patch(uint64_t offset, std::string_view bytes) {
  alignas(64) std::array<char, 64> aligned{};
  std::ranges::copy(bytes, aligned.begin());
  return storage_.WriteAt(offset, {aligned.data(), bytes.size()});
}

}  // namespace spanprof::agent
