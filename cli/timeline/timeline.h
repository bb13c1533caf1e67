// What each thread was doing, from all kinds of events, with no time counted twice.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "cli/profile/profile.h"
#include "cli/profile/thread_index.h"
#include "cli/timeline/holder_frames.h"
#include "cli/timeline/stops.h"
#include "cli/timeline/time_kinds.h"

namespace spanprof {

// Samples of one stack, evenly spread over [start, end], or a wait that was timed exactly.
struct Slice {
  // See StopFrame().
  [[nodiscard]] std::string_view stop() const { return StopFrame(kind, samples == 0); }
  // The time that one sample of the thread stands for.
  [[nodiscard]] int64_t period() const { return samples == 0 ? weight : weight / samples * stride; }

  int64_t start = 0;
  int64_t end = 0;       // the same as `start` for a single sample
  int64_t weight = 0;    // the time that it stands for
  uint32_t samples = 0;  // 0 if it was timed exactly
  // Above 1 if it was thinned: it stands for that many times what was seen, also in other requests.
  uint32_t stride = 1;
  ThreadId thread = 0;
  StackId stack = 0;   // 0 for a Stop; for time in a queue, see Queues
  ThreadId taker = 0;  // of time in a queue, the thread that took the work up
  // For a lock, who held it and what they were doing; 0 if unknown.
  ThreadId holder = 0;
  StackId holder_stack = 0;
  MethodId holder_method = 0;
  TimeKind kind = TimeKind::kUnexplained;
  bool in_blocking_call = false;
  bool awaits_thread = false;  // see Classification
};

// The part of a slice in [from, to). Samples at `to` count too if `closed`.
std::optional<Slice> Cut(Slice slice, int64_t from, int64_t to, bool closed);

struct Segment;

// Safe to use from several threads.
class Timeline {
 public:
  // `profile` outlives this. Stacks that `keeps` refuses are left out.
  Timeline(const ActivityProfile& profile, absl::FunctionRef<bool(StackId)> keeps);

  // Replaces `out` with the span's time, cut to its bounds and in order of start. Stops are
  // there if they held the thread up, in place of the samples taken during them. Each sample
  // stands for an interval or more, so the weights match the duration only on average. For a
  // traced request, each moment is that of one thread; see CriticalPathOf().
  void Within(const Span& span, std::vector<Slice>& out) const;

  // Appends the same for one segment of a request's critical path.
  void AppendOfSegment(const Span& request, const Segment& segment, std::vector<Slice>& out) const;

  // By thread, then by start; in spans or not. Stops are not taken out of these.
  [[nodiscard]] std::span<const Slice> slices() const { return slices_; }
  // From the first that reaches `from` to the last that starts by `to`.
  [[nodiscard]] std::span<const Slice> Near(ThreadId thread, int64_t from, int64_t to) const;
  // In order, and never overlapping.
  [[nodiscard]] std::span<const Interval> pauses() const { return profile_.activity.gc_pauses; }
  [[nodiscard]] const ActivityProfile& profile() const { return profile_; }
  // The longest sampling interval; the usual one if the recording names none.
  [[nodiscard]] int64_t interval() const { return interval_; }
  // Whether much of the waiting is known only from thinned samples.
  [[nodiscard]] bool is_thinned() const { return is_thinned_; }
  // The time that one sample of a waiting thread stands for, on average over that time.
  [[nodiscard]] double wait_period() const { return wait_period_; }

  // The method of a holder's stack that has the lock which `waiter` waits for; empty if unknown.
  [[nodiscard]] std::string HolderFrameName(StackId holder, StackId waiter) const {
    return NameOrNone(profile_.stacks, holder_frames_->Find(holder, waiter));
  }

 private:
  void AppendOfThread(const Span& span, std::vector<Slice>& out) const;
  // From when on a stop held up a request that was on no thread; nothing if it did not.
  [[nodiscard]] std::optional<int64_t> HeldUpFrom(const Segment& segment, const Stop& stop) const;
  void AddObservations();
  void AddThread(std::span<const Slice> slices);
  void Index();
  void FindHolders();
  void MeasureThinning();

  const ActivityProfile& profile_;
  const std::map<size_t, std::vector<Stop>> stops_;
  std::unique_ptr<HolderFrames> holder_frames_;
  int64_t interval_ = 0;
  bool is_thinned_ = false;
  double wait_period_ = 0;
  std::vector<Slice> slices_;
  std::vector<int64_t> reach_;  // by slice: the latest end so far on its thread
  ThreadIndex by_thread_;
};

}  // namespace spanprof
