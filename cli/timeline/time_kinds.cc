#include "cli/timeline/time_kinds.h"

#include <algorithm>
#include <span>

#include "cli/text/prefixes.h"
#include "cli/timeline/frame_roles.h"
#include "common/lock_classes.h"

namespace spanprof {
namespace {

constexpr auto kIoPackages =
    std::to_array<std::string_view>({"sun.nio.ch.", "sun.nio.fs.", "java.net.", "java.io.",
                                     "jdk.internal.net.http.", "io.netty.channel."});
constexpr auto kBlockingMethods =
    std::to_array<std::string_view>({"park", "sleep", "wait", "await", "yield", "poll"});
// Only other profilers' wall-clock stacks end in the JVM's own frames.
constexpr auto kMonitorFunctions =
    std::to_array<std::string_view>({"ObjectMonitor::enter", "ObjectMonitor::Enter"});
constexpr auto kSafepointFunctions = std::to_array<std::string_view>(
    {"SafepointSynchronize::block", "SafepointMechanism::process", "VMThread::execute"});

// What a thread that is off the CPU with this stack waits for.
TimeKind KindOfWait(const StackTable& table, StackId stack) {
  for (const FrameId frame : table.stacks[stack].frames) {
    const Method& method = table.methods[table.frames[frame].method];
    const std::string_view type = table.texts[method.class_name];
    const std::string_view name = table.texts[method.name];
    if (StartsWithAny(name, kMonitorFunctions) || IsLockClass(type)) return TimeKind::kLock;
    if (StartsWithAny(name, kSafepointFunctions)) return TimeKind::kGc;
    if (StartsWithAny(type, kIoPackages)) return TimeKind::kIo;
    if (type == "java.lang.Thread" && name == "yield") return TimeKind::kRunnable;
    if (type.ends_with("$ConditionObject") || OwnerOf(table, frame) >= Owner::kLibrary) break;
  }
  return TimeKind::kWait;
}

// Only the JVM takes a thread off the CPU in plain Java code. Recordings without STATE_STOPPED show
// a stop in no other way.
bool IsInPlainJava(const StackTable& table, StackId stack) {
  bool in_java = false;
  for (const FrameId frame : table.stacks[stack].frames) {
    const std::string_view method = table.texts[table.methods[table.frames[frame].method].name];
    const Owner owner = OwnerOf(table, frame);
    // Native code that only called the Java code, as to load a class, is no blocking call.
    if (owner == Owner::kNative && in_java) continue;
    in_java |= IsJava(table, frame);
    if (method == "unpark") return true;
    if (owner == Owner::kNative || table.texts[table.frames[frame].type] == "Native") return false;
    if (owner >= Owner::kLibrary) return true;
    if (StartsWithAny(method, kBlockingMethods)) return false;
  }
  return false;
}

}  // namespace

std::string_view KindName(TimeKind kind) {
  constexpr std::array<std::string_view, kTimeKindCount> kNames = {
      "cpu", "lock", "io", "wait", "gc", "runnable", "queue", "inactive", "unexplained"};
  return kNames[static_cast<size_t>(kind)];
}

std::string_view StopFrame(TimeKind kind, bool timed_exactly) {
  if (kind == TimeKind::kGc) return timed_exactly ? kGcPauseFrame : kSafepointFrame;
  return kind == TimeKind::kRunnable && timed_exactly ? kFrozenFrame : "";
}

Classification Classify(ObservedState seen, const StackTable& table, StackId stack) {
  switch (seen) {
    case ObservedState::kOnCpu:
    case ObservedState::kRunning:
      return {TimeKind::kCpu, false};
    case ObservedState::kWaitingForCpu:
      return {TimeKind::kRunnable, false};
    case ObservedState::kStopped:
      return {TimeKind::kGc, false};
    case ObservedState::kBlocked:
    case ObservedState::kLockWait:
      return {TimeKind::kLock, true};
    case ObservedState::kPageFault:
      return {TimeKind::kIo, true};
    case ObservedState::kSleeping:
    case ObservedState::kPark:
      break;
  }
  const TimeKind kind = KindOfWait(table, stack);
  return {kind, BlamesCode(kind) && (seen == ObservedState::kPark || !IsInPlainJava(table, stack)),
          kind == TimeKind::kWait && !IsAsleep(table, stack)};
}

Classification Classifier::Of(ObservedState seen, StackId stack) {
  leaf_of_.resize(table_.stacks.size());
  uint32_t& leaf = leaf_of_[stack];
  if (leaf == 0) {
    const Frames frames = table_.stacks[stack].frames;
    const auto last = std::ranges::find_if(
        frames, [&](FrameId frame) { return OwnerOf(table_, frame) >= Owner::kLibrary; });
    leaf = leaves_.Intern({frames.begin(), last == frames.end() ? last : last + 1}, false);
  }
  const auto [known, added] = by_leaf_.try_emplace({seen, leaf});
  if (added) known->second = Classify(seen, table_, stack);
  return known->second;
}

}  // namespace spanprof
