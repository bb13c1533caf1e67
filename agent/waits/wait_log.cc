#include "agent/waits/wait_log.h"

#include "absl/hash/hash.h"

namespace spanprof::agent {

Frame WaitLog::NameFrame(std::string_view text) const {
  MethodTable::Lease table(names_);
  const auto size = static_cast<uint16_t>(text.size());
  const uint64_t id =
      table.AddName(absl::HashOf(text), size, [&](char* out) { text.copy(out, size); });
  return id == 0 ? EndFrame(StackEnd::kNoRoomForNames) : Frame{id, -1, FrameKind::kStub};
}

Walk WaitLog::WalkSelf(const ThreadRecord& record, jthread self, bool is_virtual,
                       std::span<Frame> frames) const {
  if (!is_virtual && target_.walker.can_walk_blocked())
    return target_.walker.WalkBlocked({record.java_thread, false}, frames);
  const Walk walk = jvm_.WalkSelf(self, frames);
  if (frames[0].kind == FrameKind::kMethodId) target_.walker.KeepNames(frames.first(walk.depth));
  return walk;
}

}  // namespace spanprof::agent
