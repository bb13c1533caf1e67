// The kinds of a request's time, and the one place that says of which kind an observation is.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "cli/profile/activity.h"
#include "cli/profile/stacks.h"

namespace spanprof {

enum class TimeKind : uint8_t {
  kCpu,
  kLock,
  kIo,
  kWait,
  kGc,
  kRunnable,
  kQueue,
  kInactive,
  kUnexplained
};
inline constexpr size_t kTimeKindCount = 9;
using TimeByKind = std::array<int64_t, kTimeKindCount>;

std::string_view KindName(TimeKind kind);  // "cpu", as in JSON

// False for time that befalls whichever code happens to run.
inline bool BlamesCode(TimeKind kind) {
  return kind != TimeKind::kGc && kind != TimeKind::kRunnable && kind != TimeKind::kQueue;
}

// The frames of causes that befall all code alike. A safepoint is any stop by the JVM outside the
// known pauses.
inline constexpr std::string_view kGcPauseFrame = "[gc_pause]";
inline constexpr std::string_view kSafepointFrame = "[safepoint]";
inline constexpr std::string_view kFrozenFrame = "[process_frozen]";
inline constexpr std::string_view kWaitingForCpuFrame = "[waiting_for_cpu]";
std::string_view StopFrame(TimeKind kind, bool timed_exactly);

struct Classification {
  TimeKind kind;
  // The thread waits of its own accord, so a stop of the JVM need not have held it up.
  bool in_blocking_call;
  // It waits for what another thread does, and not for a lock, a socket or the time to pass.
  bool awaits_thread = false;
};

// By the recorded state where that tells, and otherwise by the stack, up to its first frame of a
// library or the application.
Classification Classify(ObservedState seen, const StackTable& table, StackId stack);

// The same for many stacks. Their callers may all differ, but they wait in few ways.
class Classifier {
 public:
  // `table` outlives this.
  explicit Classifier(const StackTable& table) : table_(table) {}

  Classification Of(ObservedState seen, StackId stack);

 private:
  const StackTable& table_;
  ListSet leaves_;                 // as much of a stack as Classify() looks at
  std::vector<uint32_t> leaf_of_;  // by stack; 0 until it is needed
  absl::flat_hash_map<std::pair<ObservedState, uint32_t>, Classification> by_leaf_;
};

}  // namespace spanprof
