#include "agent/stops/hotspot_stops.h"

#include <algorithm>
#include <array>
#include <chrono>

#include "agent/hotspot/critical_regions.h"
#include "agent/hotspot/jvmti_util.h"
#include "agent/os/scheduler_view.h"

namespace spanprof::agent {
namespace {

const SafepointVariables& SafepointVariablesOf(const VmStructs& structs) {
  static const auto* const kVariables = new SafepointVariables(structs);
  return *kVariables;
}

template <typename WalkInto>
KeptStack KeepStack(uint32_t max_depth, const WalkInto& walk_into) {
  KeptStack stack{.walk = {}, .frames = std::vector<Frame>(max_depth + 1)};
  stack.walk = walk_into(std::span(stack.frames));
  stack.frames.resize(stack.walk.depth);
  return stack;
}

}  // namespace

HotspotStops::HotspotStops(const JvmFacts& jvm, JNIEnv* env, const VmWalker* walker,
                           const SampleTarget& target, uint32_t max_depth)
    : jvm_(jvm),
      variables_(SafepointVariablesOf(jvm.structs)),
      walker_(walker),
      target_(target),
      max_depth_(max_depth),
      jni_functions_(reinterpret_cast<uintptr_t>(env->functions)),
      thread_state_(jvm.structs.Offset({"JavaThread"}, "_thread_state").value_or(0)) {}

void HotspotStops::Maintain(JNIEnv* env) {
  if (has_sought_critical_count_ || CollectorWantsCriticalsEnded()) return;
  has_sought_critical_count_ = true;
  critical_count_ = FindCriticalCountOffset(jvm_, env);
}

LatestSafepoint HotspotStops::Latest() const {
  const ForeignMemory memory = Memory();
  const SafepointVariables::Times times = variables_.ReadTimes(memory);
  LatestSafepoint latest{.id = times.start,
                         .phase = variables_.ReadPhase(memory),
                         .ended_count = variables_.CountEnded(memory)};
  const Clock& clock = target_.clock;
  const auto in_ticks = [&](uint64_t nanos) {
    return clock.ToTicks(std::chrono::nanoseconds(nanos));
  };
  latest.total_time_to_stop = in_ticks(variables_.TotalTimeToStop(memory));
  const Clock::Reading now = clock.ReadBeside(CLOCK_MONOTONIC);
  const auto on_clock = [&](uint64_t nanos) -> uint64_t {
    if (nanos == 0) return 0;
    return now.ticks - std::min(in_ticks(now.nanos - std::min(nanos, now.nanos)), now.ticks - 1);
  };
  latest.start = on_clock(times.start);
  latest.all_stopped = on_clock(times.all_stopped);
  latest.end = on_clock(times.end);
  latest.end_before = on_clock(times.end_before);
  return latest;
}

const ThreadRecord* HotspotStops::Asker() const {
  const ForeignMemory memory = Memory();
  const uintptr_t asker = variables_.Asker(memory);
  // A collector's thread has no JNIEnv, and its pauses may be shorter than the search.
  if (asker == 0 || memory.Read<uintptr_t>(asker + jvm_.threads.env_offset) != jni_functions_)
    return nullptr;
  for (const ThreadRecord& thread : target_.threads.used()) {
    if (thread.java_thread == asker && thread.tid != 0 && !thread.watch.ending) return &thread;
  }
  return nullptr;
}

int32_t HotspotStops::ReadInt(const ThreadRecord& thread, uintptr_t offset) const {
  const uintptr_t java_thread = thread.java_thread;
  if (java_thread == 0 || offset == 0 || thread.tid == 0 || thread.watch.ending) return 0;
  return static_cast<int32_t>(Memory().Read<uint32_t>(java_thread + offset));
}

bool HotspotStops::HasYetToStop(const ThreadRecord& thread) const {
  // Of HotSpot's JavaThreadState.
  constexpr int32_t kInVm = 6;
  constexpr int32_t kInJava = 8;
  const int32_t state = ReadInt(thread, thread_state_);
  return state == kInVm || state == kInJava;
}

bool HotspotStops::IsInSystemGc(const ThreadRecord& thread) const {
  constexpr int32_t kBlockedInVm = 10;
  if (walker_ == nullptr || ReadInt(thread, thread_state_) != kBlockedInVm) return false;
  std::array<Frame, 2> innermost{};
  walker_->WalkBlocked({thread.java_thread, false}, innermost);
  return walker_->Runs(innermost[0], "java/lang/Runtime", "gc");
}

KeptStack HotspotStops::StackOf(const ThreadRecord& thread) const {
  return KeepStack(max_depth_, [&](std::span<Frame> room) {
    return target_.walker.WalkBlocked(ToWalk(thread), room);
  });
}

std::optional<KeptStack> HotspotStops::StackIfFaulted(const ThreadRecord& thread) const {
  const std::optional<FaultSite> fault = walker_ == nullptr ? std::nullopt : FindFault(thread.tid);
  if (!fault) return std::nullopt;
  return KeepStack(max_depth_, [&](std::span<Frame> room) {
    return walker_->WalkFaulted(ToWalk(thread), fault->pc, fault->sp, room);
  });
}

}  // namespace spanprof::agent
