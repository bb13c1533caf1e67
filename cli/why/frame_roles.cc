#include "cli/why/frame_roles.h"

#include <algorithm>
#include <array>
#include <optional>

#include "absl/strings/match.h"
#include "cli/profile/event_kinds.h"

namespace spanprof {
namespace {

constexpr auto kIoPackages =
    std::to_array<std::string_view>({"sun.nio.ch.", "sun.nio.fs.", "java.net.", "java.io.",
                                     "jdk.internal.net.http.", "io.netty.channel."});
// Only other profilers' wall-clock stacks end in the JVM's own frames.
constexpr auto kMonitorFunctions =
    std::to_array<std::string_view>({"ObjectMonitor::enter", "ObjectMonitor::Enter"});
constexpr auto kSafepointFunctions = std::to_array<std::string_view>(
    {"SafepointSynchronize::block", "SafepointMechanism::process", "VMThread::execute"});

bool StartsWithAny(std::string_view text, std::span<const std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return text.starts_with(prefix); });
}

std::optional<TimeKind> WaitIn(std::string_view class_name, std::string_view method) {
  if (StartsWithAny(method, kMonitorFunctions)) return TimeKind::kLock;
  if (StartsWithAny(method, kSafepointFunctions)) return TimeKind::kGc;
  if (StartsWithAny(class_name, kIoPackages)) return TimeKind::kIo;
  if (class_name == "java.lang.Thread" && method == "yield") return TimeKind::kRunnable;
  if (class_name.ends_with("$ConditionObject")) return TimeKind::kWait;
  // Latches and futures are built on these too, so the class that calls them decides.
  const bool is_plumbing =
      class_name.ends_with(".LockSupport") || absl::StrContains(class_name, ".AbstractQueued");
  if (IsLockClass(class_name) && !is_plumbing) return TimeKind::kLock;
  return std::nullopt;
}

}  // namespace

bool IsJava(const StackTable& table, FrameId frame) {
  const Method& method = table.methods[table.frames[frame].method];
  const std::string_view type = table.texts[table.frames[frame].type];
  return table.IsJavaMethod(method) && type != "C++" && type != "Kernel";
}

Owner OwnerOf(const StackTable& table, FrameId frame) {
  const Method& method = table.methods[table.frames[frame].method];
  const std::string_view class_name = table.texts[method.class_name];
  const std::string_view type = table.texts[table.frames[frame].type];
  if (table.texts[method.name].starts_with('[') || absl::StrContains(class_name, "$$Lambda"))
    return Owner::kNobody;
  if (!IsJava(table, frame)) return Owner::kNative;
  const Owner owner = table.owners[method.class_name];
  return type == "Native" ? std::min(owner, Owner::kLibrary) : owner;
}

TimeKind KindOfWait(const StackTable& table, StackId stack) {
  for (const FrameId frame : table.stacks[stack].frames) {
    const Method& method = table.methods[table.frames[frame].method];
    if (const auto kind = WaitIn(table.texts[method.class_name], table.texts[method.name]))
      return *kind;
    if (OwnerOf(table, frame) >= Owner::kLibrary) break;
  }
  return TimeKind::kWait;
}

bool IsStoppedByJvm(const StackTable& table, StackId stack) {
  constexpr auto kBlockingMethods =
      std::to_array<std::string_view>({"park", "sleep", "wait", "await", "yield", "poll"});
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

std::string OwnFrameName(const StackTable& table, StackId stack) {
  const std::vector<FrameId>& frames = table.stacks[stack].frames;
  if (frames.empty()) return "";
  return table.FrameName(
      *std::ranges::max_element(frames, {}, [&](FrameId frame) { return OwnerOf(table, frame); }));
}

}  // namespace spanprof
