#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "cli/jfr/event_reader.h"
#include "cli/jfr/metadata.h"
#include "cli/jfr/projection.h"

namespace spanprof::jfr {

// The checkpoints that the chunk's header leads to, oldest first, as far back as the chain holds.
std::vector<EventHead> FollowCheckpointChain(const Chunk& chunk);

// The constant pools of one chunk. Values stay encoded until they are asked for.
class Constants {
 public:
  // Is offered each value, and returns true for those that are not to be kept.
  using Claim = absl::FunctionRef<bool(const Type&, uint64_t id, Cursor value)>;

  // Where an id is defined twice, the older value stands, as in the JDK.
  Constants(const Chunk& chunk, const Metadata& metadata, std::span<const EventHead> checkpoints,
            Claim claim, std::vector<std::string>& warnings);
  Constants(const Constants&) = delete;
  Constants& operator=(const Constants&) = delete;

  // In rising order, so that results do not depend on a hash table's.
  [[nodiscard]] std::vector<uint64_t> IdsOf(const Type& type) const;

  // A cursor at a value, or at a Slot's bytes, within these pools.
  [[nodiscard]] Cursor At(const char* value) const { return all_.At(value); }

  // Reads the value with this id. All slots are empty if there is none.
  template <size_t N>
  [[nodiscard]] Projection<N>::Slots Read(const Type* type, uint64_t id,
                                          const Projection<N>& projection) const {
    const char* value = Find(type, id);
    return value == nullptr ? typename Projection<N>::Slots{} : projection.Peek(At(value));
  }

  // The text of a field that is a string or wraps one, as a symbol does, whether pooled or not.
  // `origin` is the cursor that the slot was read with, if that was not one into the pools.
  [[nodiscard]] std::optional<std::string> Text(const Field* field, const Slot& slot,
                                                const Cursor* origin = nullptr) const;
  [[nodiscard]] std::optional<std::string> Text(const Type* type, uint64_t id) const;

  [[nodiscard]] const char* Find(const Type* type, uint64_t id) const;

 private:
  using Pool = absl::flat_hash_map<uint64_t, const char*>;

  // Moves the values to keep down to `kept`, within the checkpoint's own bytes.
  bool Index(Cursor checkpoint, const Metadata& metadata, Claim claim, char*& kept);
  [[nodiscard]] std::optional<std::string> TextAt(const Type& type, Cursor cursor, int depth) const;
  [[nodiscard]] std::optional<std::string> TextOf(const Type* type, uint64_t id, int depth) const;

  std::string bytes_;
  Cursor all_;
  std::vector<Pool> pools_;
};

}  // namespace spanprof::jfr
