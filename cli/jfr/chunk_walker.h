#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "cli/jfr/constants.h"
#include "cli/jfr/event_reader.h"
#include "cli/jfr/metadata.h"

namespace spanprof::jfr {

// Goes through all that can be read of one chunk, and says where it cannot.
class ChunkWalker {
 public:
  ChunkWalker(const Chunk& chunk, std::vector<std::string>& warnings);

  // Null if the chunk has none that is whole, and then nothing else can be read.
  [[nodiscard]] const std::shared_ptr<const Metadata>& metadata() const { return metadata_; }

  // Calls `visit(const Type&, const EventHead&, Cursor fields)` for each event. After damage it
  // goes on at the next checkpoint, the only place where an event is known to begin.
  template <typename Visit>
  void Walk(std::atomic<uint64_t>& bytes_done, const Visit& visit) {
    const Metadata& metadata = *metadata_;
    for (uint64_t offset = ChunkHeader::kSize; offset < chunk_.size;) {
      intact_since_ = offset;
      offset = reader_.Scan(
          offset, chunk_.size, &bytes_done, [&](const EventHead& head, const Cursor& fields) {
            const Type* type = metadata.Find(head.type);
            if (head.type > kCheckpointEventId && type != nullptr && type->is_event) [[likely]] {
              visit(*type, head, fields);
            } else {
              NoteOtherEvent(head);
            }
          });
      if (offset < chunk_.size) offset = Resume(offset);
    }
  }

  // See EventReader.
  void JoinRunsOf(const Type& type) {
    if (type.id > kCheckpointEventId && type.is_event) reader_.JoinRunsOf(type.id);
  }

  // During Walk(): from here on, events have followed each other without damage.
  [[nodiscard]] uint64_t intact_since() const { return intact_since_; }

  // The checkpoints that the header leads to. Another thread may ask during Walk().
  [[nodiscard]] const std::vector<EventHead>& chain() const { return chain_; }
  // Call after Walk(), which finds those that a broken chain does not lead to.
  [[nodiscard]] std::vector<EventHead> AllCheckpoints() const;

  // One warning per chunk is enough.
  void WarnOfDamage(uint64_t offset);

 private:
  [[nodiscard]] std::shared_ptr<const Metadata> ReadMetadata(uint64_t offset) const;
  void SearchForMetadata();
  void NoteOtherEvent(const EventHead& head);
  uint64_t Resume(uint64_t offset);

  const Chunk& chunk_;
  std::vector<std::string>& warnings_;
  EventReader reader_;
  std::shared_ptr<const Metadata> metadata_;
  std::vector<EventHead> chain_;
  std::vector<EventHead> checkpoints_;
  uint64_t intact_since_ = 0;
  bool warned_ = false;
};

}  // namespace spanprof::jfr
