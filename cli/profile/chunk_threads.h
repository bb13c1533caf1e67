// The threads of one chunk, by their ids in its constant pool.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "cli/jfr/constants.h"
#include "cli/jfr/id_map.h"
#include "cli/profile/threads.h"
#include "common/virtual_threads.h"

namespace spanprof {

struct ThreadIds {
  int64_t java_id;
  int64_t os_id;
};

// Takes the agent's virtual threads out of a pool as it is read: they can be millions.
class ThreadPoolReader {
 public:
  explicit ThreadPoolReader(const jfr::Metadata& metadata);

  // True if this constant is one of them. It is then not to be kept.
  bool Claim(const jfr::Type& type, uint64_t id, jfr::Cursor value);

  // Of the other threads, those that have both ids.
  [[nodiscard]] std::vector<ThreadIds> Ids(const jfr::Constants& constants) const;

 private:
  friend class ChunkThreads;

  const jfr::Type* type_;
  jfr::Projection<4> fields_;
  std::map<uint64_t, Threads::Members> virtual_groups_;
};

class ChunkThreads {
 public:
  // Adds them all to `threads`.
  ChunkThreads(const ThreadPoolReader& pool, const jfr::Constants& constants, size_t process,
               Threads& threads);

  // 0 if there is none.
  [[nodiscard]] ThreadId Find(uint64_t id) const {
    if (const ThreadId thread = described_.Find(id)) return thread;
    const uint64_t java_id = VirtualThreadId(id);
    const auto group = virtual_groups_.find(java_id / Threads::kGroupSize);
    if (!IsVirtualThread(id) || group == virtual_groups_.end()) return 0;
    const uint32_t member = java_id % Threads::kGroupSize;
    return ((group->second.members >> member) & 1) != 0 ? group->second.first + member : 0;
  }

 private:
  struct Group {
    ThreadId first;
    Threads::Members members;
  };

  jfr::IdMap<ThreadId, 0> described_;
  absl::flat_hash_map<uint64_t, Group> virtual_groups_;
};

}  // namespace spanprof
