#include "agent/waits/wait_log.h"

#include <algorithm>

#include "absl/hash/hash.h"

namespace spanprof {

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
  // The JVM's walk takes several times as long, but always reaches a virtual thread's frozen
  // frames.
  const bool own = own_walker_ != nullptr && !IsVirtualThread(sample.thread);
  const bool appended = target_.buffers.Append([&](std::span<Frame> frames) {
    const size_t names = lock_class.empty() ? 0 : 1;
    if (names != 0) frames[0] = NameFrame(lock_class);
    sample.walk = own ? own_walker_->WalkBlocked({record.java_thread, false}, frames.subspan(names))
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

// This needs no safepoint for the calling thread. Null
// would mean that thread too, but JDK 21 then holds up every mount and unmount, and can deadlock.
Walk WaitLog::WalkInJvm(jthread self, std::span<Frame> frames) const {
  jint count = 0;
  jvmti_->GetStackTrace(self, 0, static_cast<jint>(frames.size()),
                        reinterpret_cast<jvmtiFrameInfo*>(frames.data()), &count);
  if (count == 0) {
    frames[0] = MarkerFrame(Marker::kNoJavaFrame);
    return {.depth = 1};
  }
  const Walk walk = AdoptJvmFrames<jvmtiFrameInfo>(frames, count);
  target_.walker.KeepNames(frames.first(walk.depth));
  return walk;
}

}  // namespace spanprof
