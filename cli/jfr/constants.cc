#include "cli/jfr/constants.h"

#include <algorithm>

#include "cli/jfr/huge_pages.h"
#include "cli/jfr/strings.h"

namespace spanprof::jfr {

std::vector<EventHead> FollowCheckpointChain(const Chunk& chunk) {
  EventReader reader(chunk);
  std::vector<EventHead> chain;
  uint64_t limit = chunk.size;
  for (uint64_t offset = chunk.header.checkpoint_offset;;) {
    const std::optional<EventHead> head = reader.HeadAt(offset);
    // Each must end before the one that points to it, which also rules out a loop.
    if (!head || head->type != kCheckpointEventId || offset >= limit || head->size > limit - offset)
      break;
    chain.push_back(*head);
    constexpr uint64_t kEnough = 48;
    std::string fields;
    reader.AppendFields({offset, std::min(head->size, kEnough), head->type}, fields);
    fields.resize(kEnough + Cursor::kSlack);
    Cursor cursor(fields.data(), fields.data() + kEnough, chunk.header.varints);
    cursor.Long();  // start
    cursor.Long();  // duration
    limit = offset;
    offset += cursor.Long();
  }
  std::ranges::reverse(chain);
  return chain;
}

Constants::Constants(const Chunk& chunk, const Metadata& metadata,
                     std::span<const EventHead> checkpoints, Claim claim,
                     std::vector<std::string>& warnings)
    : all_(nullptr, nullptr, chunk.header.varints), pools_(metadata.types().size()) {
  size_t total = Cursor::kSlack;
  for (const EventHead& head : checkpoints) total += head.size;
  // Reserved once, so that the pools' pointers stay good.
  ReserveInHugePages(bytes_, total);
  const EventReader reader(chunk);
  for (const EventHead& head : checkpoints) {
    char* kept = bytes_.data() + bytes_.size();
    reader.AppendFields(head, bytes_);
    const Cursor fields(kept, bytes_.data() + bytes_.size(), chunk.header.varints);
    bytes_.append(Cursor::kSlack, '\0');
    if (!Index(fields, metadata, claim, kept))
      warnings.push_back(chunk.Describe("names and stacks are damaged", head.offset));
    bytes_.resize(kept - bytes_.data());
  }
  all_ = Cursor(bytes_.data(), bytes_.data() + bytes_.size(), chunk.header.varints);
  bytes_.append(Cursor::kSlack, '\0');
}

bool Constants::Index(Cursor checkpoint, const Metadata& metadata, Claim claim, char*& kept) {
  for (int skipped = 0; skipped < 3; ++skipped) checkpoint.Long();  // start, duration, previous
  checkpoint.Byte();                                                // kind
  for (uint32_t pools = checkpoint.Count(); pools > 0 && checkpoint.ok(); --pools) {
    const Type* type = metadata.Find(checkpoint.Long());
    uint32_t entries = checkpoint.Count();
    if (type == nullptr && entries > 0) return false;
    for (; entries > 0 && checkpoint.ok(); --entries) {
      const uint64_t id = checkpoint.Long();
      const Cursor value = checkpoint;
      SkipValue(checkpoint, *type);
      if (!checkpoint.ok() || claim(*type, id, value)) continue;
      if (pools_[type->index].emplace(id, kept).second)
        kept = std::copy(value.position(), checkpoint.position(), kept);
    }
  }
  // Zeros read as empty pools, so a hole may show only in the bytes that are left over.
  return checkpoint.ok() && checkpoint.remaining() == 0;
}

std::vector<uint64_t> Constants::IdsOf(const Type& type) const {
  std::vector<uint64_t> ids;
  for (const auto& [id, value] : pools_[type.index]) ids.push_back(id);
  std::ranges::sort(ids);
  return ids;
}

const char* Constants::Find(const Type* type, uint64_t id) const {
  if (type == nullptr) return nullptr;
  const Pool& pool = pools_[type->index];
  const auto found = pool.find(id);
  return found == pool.end() ? nullptr : found->second;
}

std::optional<std::string> Constants::Text(const Field* field, const Slot& slot,
                                           const Cursor* origin) const {
  if (field == nullptr || field->array) return std::nullopt;
  if (field->pooled) return Text(field->type, slot.number);
  if (slot.bytes == nullptr) return std::nullopt;
  return TextAt(*field->type, (origin != nullptr ? *origin : all_).At(slot.bytes), 0);
}

std::optional<std::string> Constants::Text(const Type* type, uint64_t id) const {
  return TextOf(type, id, 0);
}

std::optional<std::string> Constants::TextOf(const Type* type, uint64_t id, int depth) const {
  const char* value = Find(type, id);
  return value == nullptr ? std::nullopt : TextAt(*type, At(value), depth + 1);
}

std::optional<std::string> Constants::TextAt(const Type& type, Cursor cursor, int depth) const {
  constexpr int kMaxIndirections = 4;
  if (depth > kMaxIndirections) return std::nullopt;
  if (type.shape == Shape::kString) {
    StringValue value = ReadString(cursor);
    return value.pool_id ? TextOf(&type, *value.pool_id, depth) : std::move(value.text);
  }
  if (type.fields.empty() || type.fields[0].array) return std::nullopt;
  const Field& inner = type.fields[0];
  return inner.pooled ? TextOf(inner.type, cursor.Long(), depth)
                      : TextAt(*inner.type, cursor, depth + 1);
}

}  // namespace spanprof::jfr
