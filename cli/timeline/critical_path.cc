#include "cli/timeline/critical_path.h"

#include <algorithm>
#include <functional>
#include <map>
#include <span>
#include <tuple>

namespace spanprof {
namespace {

// Gives each moment of a request to the first thread that claims it.
class Claims {
 public:
  explicit Claims(const Span& request) : request_(request) {
    if (request.duration() > 0) free_[request.end] = request.start;
  }

  void Claim(Interval wanted, ThreadId thread) {
    if (wanted.start >= wanted.end) return;
    for (auto gap = free_.upper_bound(wanted.start);
         gap != free_.end() && gap->second < wanted.end;) {
      const auto [end, start] = *gap;
      segments_.push_back(
          {std::max(start, wanted.start), std::min(end, wanted.end), thread, request_.tag});
      gap = free_.erase(gap);
      if (start < wanted.start) free_[wanted.start] = start;
      if (end > wanted.end) free_[end] = wanted.end;
    }
  }

  std::vector<Span> Finish() && {
    Claim({request_.start, request_.end}, 0);
    std::ranges::sort(segments_, {}, &Span::start);
    return JoinStretches(segments_);
  }

  // Joins neighbours on one thread that meet or overlap.
  static std::vector<Span> JoinStretches(std::span<const Span> stretches) {
    std::vector<Span> joined;
    for (const Span& next : stretches) {
      if (joined.empty() || joined.back().thread != next.thread || joined.back().end < next.start)
        joined.push_back(next);
      joined.back().end = std::max(joined.back().end, next.end);
    }
    return joined;
  }

 private:
  Span request_;
  std::map<int64_t, int64_t> free_;  // each gap's start, by its end
  std::vector<Span> segments_;
};

// Where two or more stretches overlap, in order.
std::vector<Span> FindOverlaps(std::vector<Span> stretches) {
  std::ranges::sort(stretches, {}, &Span::start);
  std::vector<Span> overlaps;
  int64_t reach = 0;
  for (const Span& stretch : stretches) {
    if (stretch.start < reach)
      overlaps.push_back({stretch.start, std::min(reach, stretch.end), 0, 0});
    reach = std::max(reach, stretch.end);
  }
  return Claims::JoinStretches(overlaps);
}

// The parts of a stretch, within `overlaps`, where its thread is seen waiting, or seen not to.
std::vector<Interval> SeenRuns(const Span& stretch, bool waiting, std::span<const Span> overlaps,
                               const Timeline& timeline) {
  std::vector<Interval> runs;
  std::vector<Slice> slices;
  for (auto overlap = std::ranges::upper_bound(overlaps, stretch.start, {}, &Span::end);
       overlap != overlaps.end() && overlap->start < stretch.end; ++overlap) {
    const Span part{std::max(stretch.start, overlap->start), std::min(stretch.end, overlap->end),
                    stretch.thread, stretch.tag};
    timeline.Within(part, slices);
    bool running = false;
    for (const Slice& slice : slices) {
      if (!slice.stop().empty()) continue;  // which befalls all threads alike
      if ((slice.kind == TimeKind::kWait) != waiting) {
        running = false;
        continue;
      }
      const int64_t half = slice.samples == 0 ? 0 : slice.weight / slice.samples / 2;
      const Interval run{std::max(slice.start - half, part.start),
                         std::min(slice.end + half, part.end)};
      // A gap of less than one sample is no more than the jitter of sampling.
      if (!running || run.start - runs.back().end > 2 * half) runs.push_back(run);
      runs.back().end = std::max(runs.back().end, run.end);
      running = true;
    }
  }
  return runs;
}

}  // namespace

std::vector<Span> StretchesOf(const Span& request, const Traces& traces) {
  if (!request.traced()) return {request};
  std::vector<Span> stretches;
  for (OperationId id = request.operation; id < traces[request.operation].tree_end;) {
    // A task that schedules itself again makes a chain of descendants without end.
    if (traces[id].first_active >= request.end) {
      id = traces[id].tree_end;
      continue;
    }
    for (const Activation& one : traces.OwnActivations(id++)) {
      if (one.start >= request.end) break;
      const Span part{std::max(one.start, request.start), std::min(one.end, request.end),
                      one.thread, request.tag};
      if (part.duration() > 0) stretches.push_back(part);
    }
  }
  std::ranges::sort(stretches, {}, [](const Span& one) { return std::tie(one.thread, one.start); });
  return Claims::JoinStretches(stretches);
}

// The burden of proof differs, since a short stretch seldom holds a sample: without one, the
// request's own thread is taken to wait, and any other to work.
std::vector<Span> CriticalPathOf(const Span& request, const Timeline& timeline) {
  std::vector<Span> stretches = StretchesOf(request, timeline.profile().spans->traces());
  const std::vector<Span> overlaps = FindOverlaps(stretches);
  Claims claims(request);
  if (!overlaps.empty()) {
    std::ranges::sort(stretches, {}, [&](const Span& one) {
      return std::tuple(one.thread != request.thread, -one.end, one.start, one.thread);
    });
    for (const Span& stretch : stretches) {
      const bool own = stretch.thread == request.thread;
      int64_t from = stretch.start;
      for (const Interval& run : SeenRuns(stretch, !own, overlaps, timeline)) {
        claims.Claim(own ? run : Interval{from, run.start}, stretch.thread);
        from = std::max(from, run.end);
      }
      if (!own) claims.Claim({from, stretch.end}, stretch.thread);
    }
    std::ranges::sort(stretches, {}, [&](const Span& one) {
      return std::tuple(one.thread == request.thread, -one.start, one.end, one.thread);
    });
  }
  for (const Span& stretch : stretches) claims.Claim({stretch.start, stretch.end}, stretch.thread);
  return std::move(claims).Finish();
}

bool IsFullyTraced(const Span& request, const Timeline& timeline) {
  return timeline.profile().spans->traces()[request.operation].followed;
}

Slice InactiveSlice(const Span& segment) {
  return {.start = segment.start,
          .end = segment.end,
          .weight = segment.duration(),
          .kind = TimeKind::kInactive};
}

}  // namespace spanprof
