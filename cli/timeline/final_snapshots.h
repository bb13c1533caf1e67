// Where threads were when the recording ended, and which of them wait for each other.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "cli/timeline/timeline.h"

namespace spanprof {

struct ThreadSnapshot {
  ThreadId thread = 0;
  StackId stack = 0;
  TimeKind kind = TimeKind::kUnexplained;
  Interval seen{};      // for how long it was seen there without a break
  ThreadId holder = 0;  // of the lock that it waits for, if known
};

// Where it last was within `time`; none if it has no sample there, or is known to have moved on.
std::optional<ThreadSnapshot> LastSeen(const Timeline& timeline, ThreadId thread, Interval time);

class FinalSnapshots {
 public:
  explicit FinalSnapshots(const Timeline& timeline);

  // Of the threads that have an open span or are reported as stuck, and of the holders that they
  // wait for.
  [[nodiscard]] const std::map<ThreadId, ThreadSnapshot>& all() const { return snapshots_; }
  // 0 if unknown.
  [[nodiscard]] StackId StackOf(ThreadId thread) const;

  // In each, a thread waits for a lock of the next, and the last for one of the first.
  [[nodiscard]] const std::vector<std::vector<ThreadId>>& deadlocks() const { return deadlocks_; }
  // Whether it is in a deadlock, or waits for a thread that is, directly or through others.
  [[nodiscard]] bool IsDeadlocked(ThreadId thread) const;

 private:
  void FindDeadlocks();
  [[nodiscard]] bool Persists(std::span<const ThreadId> cycle) const;

  std::map<ThreadId, ThreadSnapshot> snapshots_;
  std::vector<std::vector<ThreadId>> deadlocks_;
  std::map<ThreadId, bool> deadlocked_;
};

}  // namespace spanprof
