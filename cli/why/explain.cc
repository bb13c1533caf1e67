#include "cli/why/explain.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <tuple>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "cli/analysis/outermost.h"
#include "cli/profile/parallel.h"
#include "cli/text/format.h"
#include "cli/timeline/open_requests.h"
#include "cli/why/advice.h"
#include "cli/why/comparison.h"
#include "cli/why/gain.h"
#include "cli/why/overdue.h"
#include "cli/why/tag_verdict.h"
#include "cli/why/trace_patterns.h"
#include "cli/why/trails.h"
#include "cli/why/unread_requests.h"

namespace spanprof {
namespace {

// Of the tags that have too few requests to judge: how many get a finding, and how many are worth
// reading one by one.
constexpr size_t kMostListedTags = 100;
constexpr size_t kMostNamedTags = 3;

class Explainer {
 public:
  Explainer(const ActivitySelection& selection, const Timeline& timeline, const Census* census)
      : selection_(selection),
        census_(census),
        profile_(selection.profile()),
        timeline_(timeline),
        outermost_(selection.every_span(), profile_,
                   [this](size_t worker, std::span<const Span> batch) {
                     if (selection_.KeepsEverySpan()) histograms_.Add(worker, batch);
                   }),
        snapshots_(timeline) {}

  Explanation Run() && {
    const bool by_tag = !selection_.filter().tags.empty();
    const SpanSource requests = by_tag ? selection_.spans_of_any_latency()
                                       : outermost_.Of(selection_.spans_of_any_latency());
    const OpenRequests open = FindOpenRequests(selection_, outermost_, timeline_);
    Survey(requests, open.requests);
    BreakDownEnded(requests);
    BreakDownBacklogs(requests);
    BreakDownHung();
    AddCallPaths();
    JudgeTags();
    result_.deadlocks = DescribeDeadlocks(snapshots_, selection_, timeline_);
    if (!by_tag) result_.stuck = FindStuckThreads(snapshots_, open.requests, selection_, timeline_);
    SumUpRareTags();
    Rank();
    FollowCausesOf(result_,
                   {requests, outermost_.Of(selection_.every_span()), open.requests,
                    [this](const Span& span) { return ClassOf(span); }},
                   timeline_);
    CountUnreadRequests(by_tag);
    PredictAllGains();
    if (!selection_.HasSpans()) {
      result_.trace_patterns = SuggestTracePatterns(timeline_);
      if (result_.HasStuckThreads()) {
        result_.notes.emplace_back(
            "A request that began before the recording is not seen as one. So if the stuck threads "
            "are a server's, it hung earlier, and they show where.");
      }
      std::string note = DescribeNoRequests(profile_, result_.trace_patterns);
      note[0] = absl::ascii_toupper(note[0]);
      result_.notes.push_back(std::move(note));
    }
    if (!by_tag) AddNotes(AdviseOnParts(selection_.tags(), outermost_));
    AddCaveats(open.abandoned_count);
    return std::move(result_);
  }

 private:
  void Survey(const SpanSource& requests, std::span<const Span> open) {
    std::map<TagId, std::vector<Span>> open_by_tag;
    for (const Span& span : open) open_by_tag[span.tag].push_back(span);
    std::map<int64_t, uint64_t> of_all_tags;
    // As a rule each span is a request, and the search for nested ones has already counted them.
    if (!selection_.KeepsEverySpan() || !outermost_.nested_counts().empty()) {
      histograms_ = Histograms(requests);
    }
    std::move(histograms_).ForEach([&](TagId tag, std::span<const DurationBin> bins) {
      for (const DurationBin& bin : bins) of_all_tags[bin.least] += bin.count;
      const auto own = open_by_tag.extract(tag);
      AddTag(tag, bins, own ? own.mapped() : std::span<const Span>(), bins);
    });
    std::vector<DurationBin> all_bins;
    for (const auto& [least, count] : of_all_tags) all_bins.push_back({least, count});
    for (const auto& [tag, spans] : open_by_tag) AddTag(tag, {}, spans, all_bins);
  }

  // The `open` requests are measured against `peers`.
  void AddTag(TagId id, std::span<const DurationBin> bins, std::span<const Span> open,
              std::span<const DurationBin> peers) {
    TagRequests tag;
    tag.tag = id;
    tag.ended_count = CountOf(bins);
    tag.open_count = open.size();
    tag.has_inferred_tags = std::ranges::any_of(
        open, [&](const Span& span) { return HasInferredTag(span, selection_.traces()); });
    const std::optional<int64_t> given = GivenThreshold(id, bins);
    tag.has_latency_option = given.has_value();
    tag.is_watched = given && !selection_.filter().latency;
    tag.has_enough = tag.is_watched || tag.ended_count >= (given ? 2 : kLeastRequests);
    if (!bins.empty()) tag.split = SplitDurations(bins);
    tag.split.slow_from = given.value_or(tag.split.slow_from);
    const size_t overdue = CountOverdue(open, peers, profile_.end - profile_.start);
    for (size_t index = 0; index < open.size(); ++index) {
      if ((index < overdue && open[index].duration() >= tag.split.slow_from) ||
          snapshots_.IsDeadlocked(open[index].thread))
        tag.hung.push_back(open[index]);
    }
    if (bins.empty() && tag.hung.empty()) return;
    if (!bins.empty() && tag.ended_count < kRareBelow) rare_tags_.push_back(id);
    if (!tag.has_enough && tag.hung.empty() && ++unjudged_ > kMostListedTags) return;
    tag.totals = TagTotals(bins, tag.hung, tag.split.slow_from);
    tag.bins.assign(bins.begin(), bins.end());
    result_.hung.insert(result_.hung.end(), tag.hung.begin(), tag.hung.end());
    tags_.emplace(id, std::move(tag));
  }

  // By --latency; or by `slow=`, if files were saved for requests of this tag.
  [[nodiscard]] std::optional<int64_t> GivenThreshold(TagId tag,
                                                      std::span<const DurationBin> bins) const {
    if (selection_.filter().latency) return selection_.LeastDuration(tag);
    const std::optional<int64_t> saved_from = profile_.tallies.ThresholdOf(tag);
    return saved_from && !bins.empty() && bins.back().least >= RoundToBin(*saved_from)
               ? saved_from
               : std::nullopt;
  }

  void CountUnreadRequests(bool by_tag) {
    for (TagFinding& finding : result_.tags) {
      TagRequests& tag = tags_.at(finding.tag);
      BinCounts unread;
      if (census_ != nullptr) {
        const auto all = census_->find(std::optional<std::string>(selection_.tags().Text(tag.tag)));
        if (all != census_->end()) Subtract(BinsOf(tag), unread = all->second);
      } else if (const auto& unsaved = selection_.unsaved_of_any_latency();
                 unsaved.contains(tag.tag) && (by_tag || !outermost_.IsEverNested(tag.tag))) {
        unread = unsaved.at(tag.tag);
      }
      CountUnread(unread, tag, finding);
    }
  }

  [[nodiscard]] LatencyClass ClassOf(const Span& span) const {
    const auto found = tags_.find(span.tag);
    if (found == tags_.end() || !span.joinable()) return LatencyClass::kIgnored;
    const Split& split = found->second.split;
    if (span.duration() >= split.slow_from) return LatencyClass::kSlow;
    return span.duration() < split.baseline_below ? LatencyClass::kBaseline : LatencyClass::kNormal;
  }

  void BreakDownEnded(const SpanSource& requests) {
    PerWorker<absl::flat_hash_map<TagId, TagTotals>> totals;
    const SpanSource counted = [&](SpanStore::Visitor visit) {
      requests([&](size_t worker, std::span<const Span> batch) {
        for (const Span& span : batch) {
          const auto found = tags_.find(span.tag);
          if (found != tags_.end() && found->second.totals.Needs(span))
            totals[worker].try_emplace(span.tag, found->second.totals).first->second.Add(span);
        }
        visit(worker, batch);
      });
    };
    for (auto& [tag, breakdowns] :
         BreakDownByTag(counted, timeline_, [this](const Span& span) { return ClassOf(span); }))
      tags_.at(tag).breakdowns = std::move(breakdowns);
    for (size_t worker = 0; worker < WorkerCount(); ++worker) {
      for (const auto& [tag, part] : totals[worker]) tags_.at(tag).totals.Merge(part);
    }
  }

  void BreakDownBacklogs(const SpanSource& requests) {
    bool has_any = false;
    for (TagRequests& tag : tags_ | std::views::values) {
      tag.backlog_from = FindBacklogThreshold(tag);
      has_any |= tag.backlog_from.has_value();
    }
    if (!has_any) return;
    const auto class_of = [this](const Span& span) {
      const auto found = tags_.find(span.tag);
      return found != tags_.end() && span.joinable() &&
                     span.duration() >= found->second.backlog_from.value_or(jfr::kMaxNanos)
                 ? LatencyClass::kSlow
                 : LatencyClass::kIgnored;
    };
    for (auto& [tag, breakdowns] : BreakDownByTag(requests, timeline_, class_of))
      tags_.at(tag).backlog = std::move(breakdowns.slow);
  }

  // One may have begun before the first file, and a kill may have cut its last samples off. What
  // was recorded of it stands for the whole.
  void BreakDownHung() {
    std::vector<Span> recorded;
    for (Span span : result_.hung) {
      const auto snapshot = LastSeen(timeline_, span.thread, {span.start, span.end});
      if (!snapshot && !span.traced()) continue;
      if (snapshot) span.end = std::min(span.end, snapshot->seen.end + timeline_.interval());
      span.start = std::min(std::max(span.start, profile_.start), span.end);
      recorded.push_back(span);
    }
    for (auto& [tag, breakdowns] :
         BreakDownByTag([&](SpanStore::Visitor visit) { visit(0, recorded); }, timeline_,
                        [](const Span&) { return LatencyClass::kSlow; }))
      tags_.at(tag).hung_breakdown = std::move(breakdowns.slow);
  }

  void AddCallPaths() {
    std::vector<RequestGroup> groups;
    for (const TagRequests& tag : tags_ | std::views::values) {
      for (const TimeBreakdown* breakdown :
           {&tag.breakdowns.normal, &tag.breakdowns.slow, &tag.backlog, &tag.hung_breakdown})
        groups.push_back({breakdown, &profile_});
    }
    AddStacks(groups, paths_);
  }

  void JudgeTags() {
    std::vector<const TagRequests*> tags;
    for (const TagRequests& tag : tags_ | std::views::values) tags.push_back(&tag);
    result_.tags.resize(tags.size());
    PerWorker<std::vector<Cause>> causes;
    ParallelFor(tags.size(), [&](size_t worker, size_t index) {
      result_.tags[index] = JudgeTag(*tags[index], {timeline_, paths_, snapshots_}, causes[worker]);
    });
    result_.causes = std::move(causes).Concatenate();
  }

  void SumUpRareTags() {
    if (unjudged_ <= kMostNamedTags) return;
    for (TagFinding& finding : result_.tags)
      finding.summed_up = !tags_.at(finding.tag).has_enough && finding.hung_count == 0;
    result_.notes.push_back(
        absl::StrCat(FormatCount(unjudged_, "tag"),
                     " have too few requests to tell slow from normal; `spanprof spans` lists "
                     "them, and `spanprof show` takes one apart."));
  }

  void Rank() {
    const TagTable& tags = selection_.tags();
    std::ranges::sort(result_.causes, {}, [&](const Cause& cause) {
      return std::tuple(-cause.excess, tags.Name(cause.tag), cause.kind,
                        std::string_view(cause.frame), cause.open);
    });
    absl::flat_hash_map<TagId, int64_t> largest;
    for (const Cause& cause : result_.causes) largest.try_emplace(cause.tag, cause.excess);
    std::ranges::sort(result_.tags, {}, [&](const TagFinding& finding) {
      const auto found = largest.find(finding.tag);
      const double time =
          static_cast<double>(finding.count) * static_cast<double>(finding.usual_mean);
      return std::tuple(finding.summed_up, found == largest.end() ? 1 : -found->second, -time,
                        ~finding.count, tags.Name(finding.tag));
    });
  }

  void PredictAllGains() {
    absl::flat_hash_map<TagId, std::vector<Cause*>> by_tag;
    for (Cause& cause : result_.causes) by_tag[cause.tag].push_back(&cause);
    ParallelFor(result_.tags.size(), [&](size_t, size_t index) {
      const TagFinding& finding = result_.tags[index];
      // Nothing tells what a fix would do for slow requests that were not read.
      if (finding.unread_slow_count > finding.slow_count / 10) return;
      if (const auto causes = by_tag.find(finding.tag); causes != by_tag.end())
        PredictGains(tags_.at(finding.tag), finding, causes->second);
    });
  }

  void AddNotes(const std::vector<std::string>& notes) {
    result_.notes.insert(result_.notes.end(), notes.begin(), notes.end());
  }

  void AddCaveats(size_t abandoned_count) {
    std::vector<std::string>& notes = result_.notes;
    if (abandoned_count != 0) {
      notes.push_back(absl::StrCat(
          "Not judged: ", FormatCount(abandoned_count, "span"),
          " still open on a thread that has moved on. Such a span was handed to another thread, "
          "lies around a whole job, or lost its Span.end to an exception."));
    }
    std::vector<std::string_view> queues;
    for (const Cause& cause : result_.causes) {
      if (cause.kind == TimeKind::kQueue && cause.trail.culprits.empty())
        queues.push_back(cause.frame);
    }
    AddNotes(AdviseOnQueues(queues));
    AddNotes(AdviseOnGroups(selection_.tags(), rare_tags_));
    AddNotes(AdviseOnCapture(selection_));
    if (std::string note = DescribeUnsaved(selection_); !note.empty())
      notes.push_back(std::move(note));
    if (profile_.rewriting.discarded_code && !result_.causes.empty()) {
      notes.emplace_back(
          "Attaching made this JVM compile its code anew, which slows requests for a few seconds. "
          "If the slow ones are the first, leave those out with --from 5s, or record again.");
    }
    if (profile_.activity.records_gc && std::ranges::any_of(result_.causes, [](const Cause& one) {
          return one.frame == kSafepointFrame && one.trail.culprits.empty();
        })) {
      notes.emplace_back(
          "The JVM stopped requests outside its GC pauses, and no culprit was found for that. On a "
          "busy machine, it waits for threads that need a CPU before they can stop. "
          "-Xlog:safepoint,gc lists each stop.");
    }
    if (std::ranges::any_of(result_.tags, [&](const TagFinding& finding) {
          return profile_.sampled_tags.contains(finding.tag);
        })) {
      notes.emplace_back(
          "Some tags' spans were kept only if they held a sample (IfProfiled). Means are weighted "
          "for that, but counts and percentiles are of the kept spans, and lean slow.");
    }
  }

  const ActivitySelection& selection_;
  const Census* census_;
  const ActivityProfile& profile_;
  const Timeline& timeline_;
  Histograms histograms_;
  const Outermost outermost_;
  const FinalSnapshots snapshots_;
  absl::flat_hash_map<TagId, TagRequests> tags_;
  std::vector<TagId> rare_tags_;
  size_t unjudged_ = 0;
  CallPaths paths_;
  Explanation result_;
};

}  // namespace

Explanation Explain(const ActivitySelection& selection, const Timeline& timeline,
                    const Census* census) {
  return Explainer(selection, timeline, census).Run();
}

}  // namespace spanprof
