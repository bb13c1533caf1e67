// Who held the lock that a thread waited for, and what they were doing.
#pragma once

#include <tuple>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "cli/timeline/holder_frames.h"
#include "cli/timeline/timeline.h"

namespace spanprof {

class HolderSearch {
 public:
  // Both outlive this.
  HolderSearch(const Timeline& timeline, const HolderFrames& frames)
      : timeline_(timeline), frames_(frames) {}

  // Fills in the thread that held the lock for most of the wait, and what it mostly did meanwhile.
  void FindFor(Slice& wait);

 private:
  StackId StackOfHolder(const Slice& wait, Interval held);

  const Timeline& timeline_;
  const HolderFrames& frames_;
  absl::flat_hash_map<std::tuple<StackId, bool, StackId>, HolderFrames::Holding> holdings_;
  absl::flat_hash_map<std::pair<StackId, StackId>, MethodId> methods_;
};

}  // namespace spanprof
