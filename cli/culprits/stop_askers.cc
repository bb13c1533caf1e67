#include "cli/culprits/stop_askers.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>
#include <string>

#include "cli/text/prefixes.h"
#include "events/safepoints.h"

namespace spanprof {
namespace {

// The names are HotSpot's, from JDK 8 to 25.
constexpr auto kCausesOnDemand = std::to_array<std::string_view>(
    {events::kExplicitGcCause, "Diagnostic Command", "JvmtiEnv ForceGarbageCollection",
     "Heap Inspection Initiated GC", "Heap Dump Initiated GC"});
constexpr auto kOtherCausesThanMemory =
    std::to_array<std::string_view>({"Metadata GC", "CodeCache GC", "G1 Periodic", "WhiteBox"});
constexpr auto kHeapOperations =
    std::to_array<std::string_view>({"HeapDumper", "GC_HeapInspection"});
// The collector's, and the JVM's housekeeping. They fall to whichever thread comes by.
constexpr auto kInvoluntaryOperations = std::to_array<std::string_view>(
    {"G1", "GenCollect", "Parallel", "Serial", "CollectFor", "CGC", "CMS", "Shenandoah",
     "ICBufferFull", "Force", "Cleanup", "Rehash", "Scavenge"});
constexpr std::string_view kAttachThreadName = "Attach Listener";

}  // namespace

bool HasJavaFrame(const StackTable& table, StackId stack) {
  return std::ranges::any_of(table.stacks[stack].frames, [&](FrameId frame) {
    return table.IsJavaMethod(table.methods[table.frames[frame].method]);
  });
}

bool StopAskers::IsForMemory(const GcReason& reason) const {
  const std::string& cause = texts_[reason.cause];
  return !StartsWithAny(cause, kCausesOnDemand) && !StartsWithAny(cause, kOtherCausesThanMemory) &&
         !OfCollection(reason);
}

std::optional<Blame> StopAskers::OfCollection(const GcReason& reason) const {
  const std::string& cause = texts_[reason.cause];
  const std::string& operation = texts_[reason.asker.operation];
  // Any JVM has a few such collections as it warms up.
  constexpr size_t kLeastForChurn = 6;
  const bool is_churn = cause == kMetaspaceGcCause && jvm_.metaspace_pauses >= kLeastForChurn;
  // Without the JVM's counters there is no cause, but that thread allocates next to nothing.
  const bool is_by_tool =
      cause.empty() && profile_.threads[reason.asker.thread].name == kAttachThreadName;
  if (!StartsWithAny(cause, kCausesOnDemand) && !is_churn && !is_by_tool) return std::nullopt;
  std::optional<Blame> blame = Name(reason.asker, reason.time);
  if (!blame) return std::nullopt;
  if (StartsWithAny(operation, kHeapOperations)) return blame;
  blame->role = Role::kAskedForGc;
  blame->detail = cause;
  // It defined the last class that fitted, which is a fair sample of those that do.
  if (is_churn) blame->proof = Proof::kCoincided;
  return blame;
}

std::optional<Blame> StopAskers::OfOperation(const Safepoint& safepoint) const {
  const std::string& operation = texts_[safepoint.asker.operation];
  if (!StartsWithAny(operation, kHeapOperations)) {
    const std::span<const GcReason> pauses = FactsWithin(jvm_.gc_reasons, safepoint.time);
    if (!pauses.empty()) return OfCollection(pauses.front());
  }
  if (operation.empty() || StartsWithAny(operation, kInvoluntaryOperations)) return std::nullopt;
  if (safepoint.asker.thread != 0) return Name(safepoint.asker, safepoint.time);
  const Safepoint* like = FindLike(safepoint);
  std::optional<Blame> blame = like == nullptr ? std::nullopt : Name(like->asker, like->time);
  if (blame) blame->proof = Proof::kCoincided;
  return blame;
}

std::optional<Blame> StopAskers::Name(const Asker& asker, Interval time) const {
  if (asker.thread == 0) return std::nullopt;
  Blame blame{.role = Role::kAskedForStop,
              .proof = Proof::kHeld,
              .thread = asker.thread,
              .kind = TimeKind::kGc,
              .at = std::midpoint(time.start, time.end),
              .detail = texts_[asker.operation]};
  const std::string name = profile_.threads[asker.thread].name;
  if (name == "spanprof-writer" || name == "spanprof-wall") {
    blame.marker = kProfilerFrame;
  } else if (name == kAttachThreadName) {
    blame.marker = kAttachedToolFrame;
  } else if (name == "Signal Dispatcher") {
    blame.marker = kQuitSignalFrame;
  } else if (HasJavaFrame(profile_.stacks, asker.stack)) {
    blame.stack = asker.stack;
  } else {
    return std::nullopt;
  }
  return blame;
}

// The agent learns who asked only if it looks while the safepoint lasts.
const Safepoint* StopAskers::FindLike(const Safepoint& safepoint) const {
  constexpr int64_t kFurthest = 10'000'000'000;
  const auto found = jvm_.asked_by_operation.find(safepoint.asker.operation);
  if (found == jvm_.asked_by_operation.end()) return nullptr;
  const std::vector<size_t>& asked = found->second;
  const auto start_of = [&](size_t place) { return jvm_.safepoints[place].time.start; };
  const auto distance = [&](size_t place) {
    return std::abs(start_of(place) - safepoint.time.start);
  };
  auto nearest = std::ranges::lower_bound(asked, safepoint.time.start, {}, start_of);
  if (nearest == asked.end() ||
      (nearest != asked.begin() && distance(nearest[-1]) < distance(*nearest)))
    --nearest;
  return distance(*nearest) <= kFurthest ? &jvm_.safepoints[*nearest] : nullptr;
}

}  // namespace spanprof
