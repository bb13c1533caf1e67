#include "cli/timeline/open_requests.h"

#include <algorithm>
#include <tuple>

#include "cli/analysis/span_summary.h"
#include "cli/profile/parallel.h"
#include "cli/timeline/final_snapshots.h"
#include "cli/timeline/frame_roles.h"
#include "cli/timeline/idleness.h"
#include "cli/timeline/likely_tag.h"
#include "cli/timeline/open_operations.h"

namespace spanprof {
namespace {

// The requests that ended on the thread of an open span.
struct EndedOnThread {
  LikelyTags::Counts outside;
  LikelyTags::Counts inside;
  bool has_ended = false;  // it did end, and only its end event was lost
};

struct History {
  absl::flat_hash_map<TagId, TagSamples> by_tag;          // without the spans in open ones
  absl::flat_hash_map<size_t, EndedOnThread> neighbours;  // by index in Activity::open_spans
};

void Merge(const History& part, History& all) {
  for (const auto& [tag, by_tag] : part.by_tag) all.by_tag[tag].Merge(by_tag);
  for (const auto& [index, found] : part.neighbours) {
    EndedOnThread& sum = all.neighbours[index];
    for (const auto& [tag, count] : found.outside) sum.outside[tag] += count;
    for (const auto& [tag, count] : found.inside) sum.inside[tag] += count;
    sum.has_ended |= found.has_ended;
  }
}

History ReadHistory(const SpanSource& requests, const Timeline& timeline) {
  const std::vector<UnfinishedSpan>& open = timeline.profile().activity.open_spans;
  const ThreadIndex by_thread(open);
  PerWorker<History> parts;
  requests([&](size_t worker, std::span<const Span> batch) {
    History& history = parts[worker];
    std::vector<Slice> slices;
    for (const Span& span : batch) {
      bool is_inside = false;
      for (auto [index, limit] = by_thread.RangeOf(span.thread); index < limit; ++index) {
        const Interval& time = open[index].time;
        const bool inside = span.start >= time.start && span.start < time.end;
        EndedOnThread& neighbours = history.neighbours[index];
        ++(inside ? neighbours.inside : neighbours.outside)[span.tag];
        neighbours.has_ended |= span.start == time.start && !span.traced();
        is_inside |= inside;
      }
      if (is_inside) continue;
      TagSamples& by_tag = history.by_tag[span.tag];
      ++by_tag.count;
      timeline.Within(span, slices);
      for (const Slice& slice : slices) by_tag.samples[slice.stack] += std::max(slice.samples, 1U);
    }
  });
  for (size_t worker = 1; worker < WorkerCount(); ++worker) Merge(parts[worker], parts[0]);
  return std::move(parts[0]);
}

// Whether its thread has served other requests since. Then an exception skipped the span's end, or
// it is one around a whole job.
bool HoldsRequests(const EndedOnThread& neighbours, const History& history,
                   const Outermost& outermost) {
  return std::ranges::any_of(neighbours.inside, [&](const auto& item) {
    const auto& [tag, count] = item;
    return !outermost.IsEverNested(tag) &&
           (count >= kLeastRequests || history.by_tag.contains(tag));
  });
}

bool IsBackInPool(const std::optional<ThreadSnapshot>& snapshot, const StackTable& table) {
  return snapshot && snapshot->kind != TimeKind::kCpu && snapshot->holder == 0 &&
         AwaitsWork(table, snapshot->stack);
}

// Then the task that began the span is over, wherever the thread was seen last.
bool WasBetweenTasks(const UnfinishedSpan& span, const Timeline& timeline) {
  const StackTable& table = timeline.profile().stacks;
  return std::ranges::any_of(
      timeline.Near(span.thread, span.time.start, span.time.end), [&](const Slice& slice) {
        return slice.start > span.time.start &&
               std::ranges::any_of(table.stacks[slice.stack].frames,
                                   [&](FrameId frame) { return AwaitsPoolTask(table, frame); });
      });
}

OpenRequests FindOnThreads(const ActivitySelection& selection, const Outermost& outermost,
                           const Timeline& timeline) {
  const ActivityProfile& profile = selection.profile();
  const std::vector<UnfinishedSpan>& open = profile.activity.open_spans;
  OpenRequests found;
  const std::vector<bool> in_request = FindOpenSpansInRequests(profile);
  if (std::ranges::count(in_request, false) == 0) return found;
  History history = ReadHistory(outermost.Of(selection.every_span()), timeline);
  LikelyTags likely(profile, history.by_tag);
  for (size_t index = 0; index < open.size(); ++index) {
    const auto& [start, end] = open[index].time;
    const ThreadId thread = open[index].thread;
    const EndedOnThread& neighbours = history.neighbours[index];
    if (in_request[index] || neighbours.has_ended || !selection.KeepsTime(thread, start, end))
      continue;
    const std::optional<ThreadSnapshot> snapshot = LastSeen(timeline, thread, {start, end});
    if (open[index].handed_off || HoldsRequests(neighbours, history, outermost) ||
        IsBackInPool(snapshot, profile.stacks) || WasBetweenTasks(open[index], timeline)) {
      found.abandoned_count += end - start >= kLongOpen ? 1 : 0;
      continue;
    }
    std::optional<TagId> tag = likely.Find(snapshot ? snapshot->stack : 0, neighbours.outside);
    if (!tag) tag = profile.spans->tags.Intern(std::string(kUnknownTagName));
    found.requests.push_back(
        {.start = start, .end = end, .thread = thread, .tag = *tag, .open = true});
  }
  return found;
}

}  // namespace

bool HasInferredTag(const Span& span, const Traces& traces) {
  return span.open && (!span.traced() || traces[span.operation].origin != Origin::kFound);
}

OpenRequests FindOpenRequests(const ActivitySelection& selection, const Outermost& outermost,
                              const Timeline& timeline) {
  OpenRequests found = FindOnThreads(selection, outermost, timeline);
  JoinOpenOperations(selection, outermost, timeline, found.requests);
  std::erase_if(found.requests, [&](const Span& span) {
    return !selection.KeepsTag(span.tag) || (selection.trace() && !span.traced());
  });
  std::ranges::sort(found.requests, {}, [](const Span& span) {
    return std::tuple(-span.duration(), span.thread, span.operation);
  });
  return found;
}

std::vector<Span> FindSlowestWithOpen(const ActivitySelection& selection, const Timeline& timeline,
                                      size_t count) {
  std::vector<Span> open;
  if (!selection.profile().activity.open_spans.empty() || selection.traces().size() != 0) {
    const Outermost outermost(selection.every_span(), selection.profile());
    open = FindOpenRequests(selection, outermost, timeline).requests;
  }
  std::erase_if(open, [&](const Span& span) {
    return span.duration() < std::max(kLongOpen, selection.LeastDuration(span.tag).value_or(0));
  });
  return FindSlowest(
      [&](SpanStore::Visitor visit) {
        selection.spans()(visit);
        visit(0, open);
      },
      count);
}

}  // namespace spanprof
