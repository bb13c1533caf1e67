// What each thread was doing, from all kinds of events, with no time counted twice.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "cli/profile/profile.h"
#include "cli/profile/thread_index.h"
#include "cli/why/stops.h"

namespace spanprof {

enum class TimeKind : uint8_t { kCpu, kLock, kIo, kWait, kGc, kRunnable, kInactive, kUnexplained };
inline constexpr size_t kTimeKindCount = 8;
using TimeByKind = std::array<int64_t, kTimeKindCount>;

std::string_view KindName(TimeKind kind);     // "cpu", as in JSON
std::string_view KindMeaning(TimeKind kind);  // "running on a CPU"

// The frames of causes that befall all code alike. A safepoint is any stop by the JVM outside the
// known pauses.
inline constexpr std::string_view kGcPauseFrame = "[gc_pause]";
inline constexpr std::string_view kSafepointFrame = "[safepoint]";
inline constexpr std::string_view kFrozenFrame = "[process_frozen]";
std::string_view StopFrame(TimeKind kind, bool timed_exactly);
std::string_view CauseMeaning(TimeKind kind, std::string_view frame);

// Samples of one stack, evenly spread over [start, end], or a wait that was timed exactly.
struct Slice {
  // One of the frames above, or empty.
  [[nodiscard]] std::string_view stop() const { return StopFrame(kind, samples == 0); }

  int64_t start = 0;
  int64_t end = 0;       // the same as `start` for a single sample
  int64_t weight = 0;    // the time that it stands for
  uint32_t samples = 0;  // 0 if it was timed exactly
  ThreadId thread = 0;
  StackId stack = 0;  // 0 for a Stop
  // For a lock, who held it and what they were doing; 0 if unknown.
  ThreadId holder = 0;
  StackId holder_stack = 0;
  TimeKind kind = TimeKind::kUnexplained;
  bool stopped = false;  // by the JVM, and in no blocking call
};

// Safe to use from several threads.
class Timeline {
 public:
  // `profile` was read with kAllTime, and outlives this. Stacks that `keeps` refuses are left out.
  Timeline(const Profile& profile, absl::FunctionRef<bool(StackId)> keeps);

  // Replaces `out` with the span's time, cut to its bounds and in order of start. Stops are
  // there if they held the thread up, in place of the samples taken during them. Each sample
  // stands for a whole interval, so the weights match the duration only on average. For a
  // traced request, each moment is that of one thread; see LegsOf().
  void Within(const Span& span, std::vector<Slice>& out) const;

  // By thread, then by start; in spans or not. Stops are not taken out of these.
  [[nodiscard]] std::span<const Slice> slices() const { return slices_; }
  // In order, and never overlapping.
  [[nodiscard]] std::span<const Interval> pauses() const { return profile_.activity.gc_pauses; }
  [[nodiscard]] const Profile& profile() const { return profile_; }
  // The longest sampling interval; the usual one if the recording names none.
  [[nodiscard]] int64_t interval() const { return interval_; }

 private:
  // From the first that reaches `from` to the last that starts by `to`.
  [[nodiscard]] std::span<const Slice> Near(ThreadId thread, int64_t from, int64_t to) const;
  void AppendOfThread(const Span& span, std::vector<Slice>& out) const;
  void AddThread(std::span<const Slice> slices);
  void Index();
  void FindHolder(Slice& wait) const;

  const Profile& profile_;
  const std::map<size_t, std::vector<Stop>> stops_;
  int64_t interval_ = 0;
  std::vector<Slice> slices_;
  std::vector<int64_t> reach_;  // by slice: the latest end so far on its thread
  ThreadIndex by_thread_;
};

}  // namespace spanprof
