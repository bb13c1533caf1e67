#include "cli/jfr/chunk_walker.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace spanprof::jfr {
namespace {

// The JDK's is about 100 KB.
constexpr uint64_t kMaxMetadataSize = 32 << 20;

// Our agent keeps an open chunk valid by ending it in a pad, an event of the metadata's type. It is
// larger than this, and briefly holds whole chunks, whose headers read as events of this type.
constexpr uint64_t kLargestClosingPad = 128;
constexpr uint64_t kEmbeddedHeaderId = 'L';

}  // namespace

ChunkWalker::ChunkWalker(const Chunk& chunk, std::vector<std::string>& warnings)
    : chunk_(chunk),
      warnings_(warnings),
      reader_(chunk),
      metadata_(ReadMetadata(chunk.header.metadata_offset)),
      chain_(FollowCheckpointChain(chunk)) {
  if (metadata_ != nullptr) return;
  if (!chunk.cut) WarnOfDamage(std::min(chunk.header.metadata_offset, chunk.size));
  SearchForMetadata();
  if (metadata_ == nullptr) {
    warnings_.push_back(chunk.Describe("skipped a chunk whose metadata is missing or damaged", 0));
  }
}

std::shared_ptr<const Metadata> ChunkWalker::ReadMetadata(uint64_t offset) const {
  const std::optional<EventHead> head = reader_.HeadAt(offset);
  if (!head || head->type != Metadata::kEventId || head->size > kMaxMetadataSize) return nullptr;
  std::string fields;
  reader_.AppendFields(*head, fields);
  const size_t size = fields.size();
  fields.append(Cursor::kSlack, '\0');
  return Metadata::Parse(Cursor(fields.data(), fields.data() + size, chunk_.header.varints));
}

// The JDK also writes metadata as it goes, and the last one is the fullest.
void ChunkWalker::SearchForMetadata() {
  std::vector<uint64_t> offsets;
  reader_.Scan(ChunkHeader::kSize, chunk_.size, nullptr, [&](const EventHead& head, const Cursor&) {
    if (head.type == Metadata::kEventId && head.size > kLargestClosingPad)
      offsets.push_back(head.offset);
  });
  for (; metadata_ == nullptr && !offsets.empty(); offsets.pop_back()) {
    metadata_ = ReadMetadata(offsets.back());
  }
}

void ChunkWalker::NoteOtherEvent(const EventHead& head) {
  if (head.type == kCheckpointEventId) {
    // The smallest has five fields, and anything less would only cost memory.
    if (head.size >= 7) checkpoints_.push_back(head);
  } else if (head.type != Metadata::kEventId) {
    if (head.type != kEmbeddedHeaderId) WarnOfDamage(head.offset);
  } else if (head.offset + head.size == chunk_.size && head.size > kLargestClosingPad &&
             head.offset > chunk_.header.metadata_offset && !chunk_.cut) {
    warnings_.push_back(chunk_.Describe(
        "the recording is still being written, or its JVM was killed; it ends", head.offset));
  }
}

uint64_t ChunkWalker::Resume(uint64_t offset) {
  const auto next = std::ranges::upper_bound(chain_, offset, {}, &EventHead::offset);
  const bool at_the_cut = chunk_.cut && chunk_.size - offset < EventReader::kWindow;
  if (next != chain_.end() || !at_the_cut) WarnOfDamage(offset);
  return next == chain_.end() ? chunk_.size : next->offset;
}

void ChunkWalker::WarnOfDamage(uint64_t offset) {
  if (!std::exchange(warned_, true)) warnings_.push_back(chunk_.Describe("damaged data", offset));
}

std::vector<EventHead> ChunkWalker::AllCheckpoints() const {
  std::vector<EventHead> all;
  std::ranges::set_union(checkpoints_, chain_, std::back_inserter(all), {}, &EventHead::offset,
                         &EventHead::offset);
  return all;
}

}  // namespace spanprof::jfr
