#include "cli/timeline/frame_roles.h"

#include <re2/re2.h>

#include <optional>

namespace spanprof {

bool AwaitsPoolTask(const StackTable& table, FrameId frame) {
  const Method& method = table.methods[table.frames[frame].method];
  const std::string_view type = table.texts[method.class_name];
  const std::string_view name = table.texts[method.name];
  return (name == "getTask" && type.ends_with("ThreadPoolExecutor")) ||
         (name == "awaitWork" && type.ends_with(".ForkJoinPool"));
}

bool IsAsleep(const StackTable& table, StackId stack) {
  bool calls_park = false;
  for (const FrameId frame : table.stacks[stack].frames) {
    const Owner owner = OwnerOf(table, frame);
    // A library that parks has a future or a lock of its own.
    if (owner >= Owner::kLibrary) return owner == Owner::kApplication && calls_park;
    const Method& method = table.methods[table.frames[frame].method];
    const std::string_view type = table.texts[method.class_name];
    const std::string_view name = table.texts[method.name];
    if (type == "java.lang.Thread" && name.starts_with("sleep")) return true;
    calls_park = name == "parkNanos" && type.ends_with(".LockSupport");
  }
  return false;
}

bool IsSleepHelper(std::string_view method_name) {
  static const RE2 names(
      "(?i)(do|safe|quiet|unchecked|uninterruptible)?(sleep|nap|pause|delay|snooze|park|spin|busy)"
      "(for|until|wait|loop|quietly|safely|unchecked|uninterruptibly)?"
      "(ms|millis|micros|nanos|seconds)?");
  return RE2::FullMatch(std::string(method_name.substr(method_name.rfind('.') + 1)), names);
}

MethodId OwnMethodOf(const StackTable& table, StackId stack) {
  std::optional<Owner> best;
  FrameId own = 0;
  for (const FrameId frame : table.stacks[stack].frames) {
    if (const Owner owner = OwnerOf(table, frame); owner > best) {
      best = owner;
      own = frame;
    }
    if (best == Owner::kApplication) break;
  }
  return table.frames[own].method;
}

std::string OwnFrameName(const StackTable& table, StackId stack) {
  return table.stacks[stack].frames.empty() ? "" : table.MethodName(OwnMethodOf(table, stack));
}

}  // namespace spanprof
