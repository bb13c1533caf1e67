#include "cli/timeline/critical_path.h"

#include <algorithm>
#include <map>
#include <span>
#include <tuple>

namespace spanprof {
namespace {

// In the order in which they claim time.
enum class Rank : uint8_t { kOwnThread, kTask, kQueue, kUnfinishedTask, kUnfinishedQueue };

struct RankedWork : Segment {
  Rank rank;
};
using RankedWorks = absl::InlinedVector<RankedWork, 4>;

// Joins neighbours in one place that meet or overlap.
void JoinNeighbours(auto& items, const auto& place_of) {
  size_t kept = 0;
  for (const auto& next : items) {
    if (kept != 0 && place_of(items[kept - 1]) == place_of(next) &&
        items[kept - 1].end >= next.start) {
      items[kept - 1].end = std::max(items[kept - 1].end, next.end);
    } else if (auto& place = items[kept++]; &place != &next) {
      place = next;  // Copying a new item onto itself would stall on the stores that made it.
    }
  }
  items.erase(items.begin() + static_cast<ptrdiff_t>(kept), items.end());
}

// Gives each moment of a request to the first that claims it.
class Claims {
 public:
  explicit Claims(const Span& request) : bounds_{request.start, request.end} {
    if (request.duration() > 0) free_[request.end] = request.start;
  }

  void Claim(Interval wanted, const Segment& by) {
    if (wanted.start >= wanted.end) return;
    for (auto gap = free_.upper_bound(wanted.start);
         gap != free_.end() && gap->second < wanted.end;) {
      const auto [end, start] = *gap;
      segments_.push_back(
          {std::max(start, wanted.start), std::min(end, wanted.end), by.thread, by.queued});
      gap = free_.erase(gap);
      if (start < wanted.start) free_[wanted.start] = start;
      if (end > wanted.end) free_[end] = wanted.end;
    }
  }

  // `holes` are in order.
  void ClaimAround(std::span<const Interval> holes, const Segment& by) {
    int64_t from = by.start;
    for (const Interval& hole : holes) {
      Claim({from, hole.start}, by);
      from = std::max(from, hole.end);
    }
    Claim({from, by.end}, by);
  }

  CriticalPath Finish() && {
    ClaimAround({}, {bounds_.start, bounds_.end});
    std::ranges::sort(segments_, {}, &Segment::start);
    JoinNeighbours(segments_, [](const Segment& one) { return std::pair(one.thread, one.queued); });
    return std::move(segments_);
  }

 private:
  Interval bounds_;
  std::map<int64_t, int64_t> free_;  // each gap's start, by its end
  CriticalPath segments_;
};

// Calls `visit` with those of the request and its descendants that it can have time of. What was
// unfinished when an open request was last reported goes on.
template <typename Visit>
void ForEachActivation(const Span& request, const Traces& traces, const Visit& visit) {
  for (OperationId id = request.operation; id < traces[request.operation].tree_end;) {
    // A task that schedules itself again makes a chain of descendants without end.
    if (traces[id].first_active >= request.end) {
      id = traces[id].tree_end;
      continue;
    }
    for (Activation one : traces.OwnActivations(id)) {
      if (one.unfinished && traces[id].open && one.end < request.end) {
        if (one.thread == 0) {
          one.queued += request.end - one.start;
          one.start = request.end;
        }
        one.end = request.end;
      }
      if (one.submitted() < request.end && one.end > request.start) visit(one);
    }
    ++id;
  }
}

// A task that queued the request's last step, while nothing else ran, is no background job. It only
// had not returned yet when that step was done.
void PromoteLastSubmitter(RankedWorks& works) {
  const RankedWork* last = nullptr;
  for (const RankedWork& work : works) {
    if (work.rank == Rank::kQueue && (last == nullptr || work.end > last->end)) last = &work;
  }
  if (last == nullptr) return;
  const auto runs_then = [&](const RankedWork& work) {
    return !work.queued && work.start <= last->start && last->start <= work.end;
  };
  if (std::ranges::any_of(
          works, [&](const RankedWork& one) { return one.rank <= Rank::kTask && runs_then(one); }))
    return;
  for (RankedWork& work : works) {
    if (!runs_then(work)) continue;
    work.rank = Rank::kTask;
    work.end = last->start;
  }
}

// In order of start.
RankedWorks WorkOf(const Span& request, const Traces& traces) {
  const ThreadId own = traces[request.operation].thread;
  RankedWorks works;
  ForEachActivation(request, traces, [&](const Activation& one) {
    const auto add = [&](int64_t start, int64_t end, bool queued, Rank rank) {
      const Segment part{std::max(start, request.start), std::min(end, request.end), one.thread,
                         queued};
      if (part.start < part.end) works.push_back({part, rank});
    };
    add(one.submitted(), one.start, true, one.unfinished ? Rank::kUnfinishedQueue : Rank::kQueue);
    add(one.start, one.end, false,
        one.thread == own ? Rank::kOwnThread
        : one.unfinished  ? Rank::kUnfinishedTask
                          : Rank::kTask);
  });
  std::ranges::sort(works, {}, &RankedWork::start);
  return works;
}

// Where two or more overlap, in order. `works` are in order of start.
std::vector<Interval> FindOverlaps(std::span<const RankedWork> works) {
  std::vector<Interval> overlaps;
  int64_t reach = 0;
  for (const RankedWork& work : works) {
    if (work.start < reach) overlaps.push_back({work.start, std::min(reach, work.end)});
    reach = std::max(reach, work.end);
  }
  JoinNeighbours(overlaps, [](const Interval&) { return 0; });
  return overlaps;
}

// The parts of a stretch, within `overlaps`, where its thread is seen waiting, or seen not to.
std::vector<Interval> SeenRuns(const Segment& stretch, bool waiting,
                               std::span<const Interval> overlaps, const Timeline& timeline) {
  std::vector<Interval> runs;
  std::vector<Slice> slices;
  for (auto overlap = std::ranges::upper_bound(overlaps, stretch.start, {}, &Interval::end);
       overlap != overlaps.end() && overlap->start < stretch.end; ++overlap) {
    const Span part{std::max(stretch.start, overlap->start), std::min(stretch.end, overlap->end),
                    stretch.thread, 0};
    timeline.Within(part, slices);
    // Stops befall all threads alike.
    std::erase_if(slices, [](const Slice& slice) { return !slice.stop().empty(); });
    bool running = false;
    for (const Slice& slice : slices) {
      if (slice.awaits_thread != waiting) {
        running = false;
        continue;
      }
      // A gap of less than one sample is no more than the jitter of sampling.
      const int64_t half = slice.samples == 0 ? 0 : slice.period() / 2;
      const Interval run{
          std::max(slice.start - (&slice == &slices.front() ? 2 * half : half), part.start),
          std::min(slice.end + (&slice == &slices.back() ? 2 * half : half), part.end)};
      if (!running || run.start - runs.back().end > 2 * half) runs.push_back(run);
      runs.back().end = std::max(runs.back().end, run.end);
      running = true;
    }
  }
  return runs;
}

CriticalPath FillGaps(const Span& request, std::span<const RankedWork> works) {
  CriticalPath segments;
  int64_t now = request.start;
  for (const RankedWork& work : works) {
    if (work.start > now) segments.push_back({now, work.start});
    segments.push_back(work);
    now = work.end;
  }
  if (request.end > now) segments.push_back({now, request.end});
  JoinNeighbours(segments, [](const Segment& one) { return std::pair(one.thread, one.queued); });
  return segments;
}

// Among threads that all wait.
auto AwaitedFirst(const RankedWork& one) {
  return std::tuple(one.rank == Rank::kOwnThread, -one.start, one.end, one.thread);
}

// Leaves to unfinished work only the waits that the request ends with, or gives up with. Had an
// earlier one been for that work, the work would be over.
void ClaimAllButLastWaits(RankedWorks finished, const Span& request,
                          std::span<const Interval> overlaps, const Timeline& timeline,
                          Claims& claims) {
  std::ranges::sort(finished, {}, AwaitedFirst);
  for (const RankedWork& work : finished) {
    if (work.queued) continue;
    std::vector<Interval> waits = SeenRuns(work, true, overlaps, timeline);
    std::erase_if(waits, [&](const Interval& wait) {
      return wait.end < request.end - (2 * timeline.interval());
    });
    claims.ClaimAround(waits, work);
  }
}

}  // namespace

std::vector<Span> StretchesOf(const Span& request, const Traces& traces) {
  if (!request.traced()) return {request};
  std::vector<Span> stretches;
  ForEachActivation(request, traces, [&](const Activation& one) {
    const Span part{std::max(one.start, request.start), std::min(one.end, request.end), one.thread,
                    request.tag};
    if (part.duration() > 0) stretches.push_back(part);
  });
  std::ranges::sort(stretches, {}, [](const Span& one) { return std::tie(one.thread, one.start); });
  JoinNeighbours(stretches, [](const Span& one) { return one.thread; });
  return stretches;
}

// The burden of proof differs, since a short stretch seldom holds a sample: without one, the
// request's own thread is taken to wait, and any other to work.
CriticalPath CriticalPathOf(const Span& request, const Timeline& timeline) {
  RankedWorks works = WorkOf(request, timeline.profile().spans->traces());
  if (FindOverlaps(works).empty()) return FillGaps(request, works);
  PromoteLastSubmitter(works);
  const auto place_of = [](const RankedWork& one) { return std::pair(one.rank, one.thread); };
  std::ranges::stable_sort(works, {}, place_of);
  JoinNeighbours(works, place_of);
  std::ranges::sort(works, {}, &RankedWork::start);
  const std::vector<Interval> overlaps = FindOverlaps(works);

  Claims claims(request);
  std::ranges::sort(works, {}, [](const RankedWork& one) {
    return std::tuple(one.rank, -one.end, one.start, one.thread);
  });
  const auto unfinished =
      std::ranges::lower_bound(works, Rank::kUnfinishedTask, {}, &RankedWork::rank);
  for (auto work = works.begin(); work != works.end(); ++work) {
    if (work == unfinished)
      ClaimAllButLastWaits({works.begin(), work}, request, overlaps, timeline, claims);
    if (work->rank == Rank::kOwnThread) {
      for (const Interval& run : SeenRuns(*work, false, overlaps, timeline))
        claims.Claim(run, *work);
    } else if (work->queued) {
      claims.ClaimAround({}, *work);
    } else {
      claims.ClaimAround(SeenRuns(*work, true, overlaps, timeline), *work);
    }
  }
  std::ranges::sort(works, {}, AwaitedFirst);
  for (const RankedWork& work : works) claims.ClaimAround({}, work);
  return std::move(claims).Finish();
}

}  // namespace spanprof
