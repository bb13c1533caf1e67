#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "agent/jfr/byte_buffer.h"
#include "agent/jfr/recent_ids.h"
#include "agent/jfr/schema.h"
#include "agent/jfr/symbol_source.h"
#include "agent/os/mapped_array.h"

namespace spanprof::agent {

// The last id given out for each pooled type. It outlives a recording, so that the recordings of
// one process can be concatenated.
using PoolIds = std::array<uint64_t, jfr::kSymbol - jfr::kString + 1>;

// Gives ids to the values that events refer to, and encodes each value once per chunk.
//
// Readers disagree on an id that changes its value, so ids only ever count up. That also makes it
// safe to forget values at any time, which is how memory stays bounded: they get new ids.
class ConstantPools {
 public:
  ConstantPools(SymbolSource& symbols, PoolIds& last_ids) : symbols_(symbols), last_ids_(last_ids) {
    BeginChunk();
  }

  // Forgets everything, including what has not been taken.
  void BeginChunk();
  // Forgets which values have ids.
  void Forget();
  [[nodiscard]] size_t memory_used() const { return memory_used_; }

  // A thread's id is its key.
  void DefineThread(ThreadKey key);
  uint64_t StringId(std::u16string_view text);
  uint64_t StackId(std::span<const Frame> frames, bool truncated);
  uint64_t ClassNamedBy(const Frame& name) { return ClassId(symbols_.DescribeMethod(name).name); }

  [[nodiscard]] size_t pending_size() const;
  // The values defined since the last call, as a checkpoint holds them; empty if there are none.
  std::string_view TakePending();

 private:
  struct Pool {
    ByteBuffer pending;
    uint64_t pending_count = 0;
  };
  struct Method {
    uint64_t id;
    std::vector<LineEntry> lines;
  };
  struct RecentString {
    uint64_t hash;
    uint64_t second_hash;
    uint64_t id;
  };
  static constexpr size_t kRecentStrings = 1 << 16;
  using TextIds = absl::flat_hash_map<std::string, uint64_t>;

  Pool& PoolOf(jfr::TypeId type) { return pools_[type - jfr::kString]; }
  uint64_t NewId(jfr::TypeId type) { return ++last_ids_[type - jfr::kString]; }
  ByteBuffer& Define(jfr::TypeId type, uint64_t id);
  template <typename WriteValue>
  uint64_t Intern(jfr::TypeId type, TextIds& ids, std::string_view text, const WriteValue& write);
  void DefineVirtualThread(int64_t java_id);
  uint64_t SymbolId(std::string_view text);
  uint64_t ClassId(std::string_view name);
  const Method& MethodOf(const Frame& frame);

  SymbolSource& symbols_;
  PoolIds& last_ids_;
  std::array<Pool, std::tuple_size_v<PoolIds>> pools_;
  ByteBuffer checkpoint_;
  const uint64_t empty_symbol_ = NewId(jfr::kSymbol);

  size_t memory_used_ = 0;
  absl::flat_hash_set<ThreadKey> threads_;
  // These can be endlessly varied, so each has one place, and evicts what was there.
  RecentIds virtual_threads_;
  MappedArray<RecentString> strings_{kRecentStrings};
  uint64_t last_forgotten_string_ = 0;
  TextIds symbol_ids_;
  TextIds classes_;
  TextIds packages_;
  // The kinds that take their ids from the MethodTable count as one.
  absl::flat_hash_map<std::pair<uintptr_t, FrameKind>, Method> methods_;
  // By a 128-bit hash of the frames, which takes far less room than they do.
  absl::flat_hash_map<std::pair<uint64_t, uint64_t>, uint64_t> stacks_;
};

}  // namespace spanprof::agent
