#include "agent/waits/wait_log.h"

#include <algorithm>

#include "absl/hash/hash.h"

namespace spanprof::agent {

void WaitLog::Add(const Sample& sample, std::span<const Frame> frames) const {
  if (!TryAdd(sample, frames)) target_.losses.Add(Loss::kWaitsBufferFull);
}

bool WaitLog::TryAdd(const Sample& sample, std::span<const Frame> frames) const {
  return target_.buffers.Append([&](std::span<Frame> room) {
    std::ranges::copy(frames, room.begin());
    return sample;
  });
}

void WaitLog::AddWithOwnStack(const ThreadRecord& record, jthread self, Sample sample,
                              std::string_view lock_class) const {
  const bool own = target_.walker.can_walk_blocked() && !IsVirtualThread(sample.thread);
  const bool appended = target_.buffers.Append([&](std::span<Frame> frames) {
    const size_t names = lock_class.empty() ? 0 : 1;
    if (names != 0) frames[0] = NameFrame(lock_class);
    sample.walk =
        own ? target_.walker.WalkBlocked({record.java_thread, false}, frames.subspan(names))
            : WalkInJvm(self, frames.subspan(names));
    sample.walk.depth += names;
    return sample;
  });
  if (!appended) target_.losses.Add(Loss::kWaitsBufferFull);
}

Frame WaitLog::NameFrame(std::string_view text) const {
  MethodTable::Lease table(names_);
  const auto size = static_cast<uint16_t>(text.size());
  const uint64_t id =
      table.AddName(absl::HashOf(text), size, [&](char* out) { text.copy(out, size); });
  return id == 0 ? EndFrame(StackEnd::kNoRoomForNames) : Frame{id, -1, FrameKind::kStub};
}

Walk WaitLog::WalkInJvm(jthread self, std::span<Frame> frames) const {
  const Walk walk = jvm_.WalkSelf(self, frames);
  if (frames[0].kind == FrameKind::kMethodId) target_.walker.KeepNames(frames.first(walk.depth));
  return walk;
}

}  // namespace spanprof::agent
