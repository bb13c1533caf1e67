#include "cli/why/explain.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "cli/render/format.h"
#include "cli/why/advice.h"
#include "cli/why/comparison.h"
#include "cli/why/threshold.h"

namespace spanprof {
namespace {

// Of the difference between slow and normal requests; see Compare().
constexpr double kLeastShare = 0.1;
// Fewer slow requests are incidents, and no pattern.
constexpr uint64_t kLeastSlowRequests = 3;
constexpr uint64_t kLeastRequests = 10;
// Of the tags that have too few requests to judge: how many get a finding, and how many are worth
// reading one by one.
constexpr size_t kMostListedTags = 100;
constexpr size_t kMostNamedTags = 3;

class Explainer {
 public:
  Explainer(const Selection& selection, const Timeline& timeline)
      : selection_(selection), timeline_(timeline), chosen_(selection.filter().latency) {}

  Explanation Run() && {
    const SpanSource spans = selection_.spans_of_any_latency();
    ForEachHistogram(spans, [this](TagId tag, auto bins) { Survey(tag, bins); });
    const auto ledgers =
        KeepLedgers(spans, timeline_, [this](const Span& span) { return PaceOf(span); });
    for (const auto& [tag, pair] : ledgers) {
      for (const RequestGroup& group : GroupsOf(pair)) AddStacks(group, paths_);
    }
    for (TagFinding& finding : result_.tags) {
      if (const auto found = ledgers.find(finding.tag); found != ledgers.end())
        Judge(found->second, finding);
    }
    Rank();
    AddNotes();
    return std::move(result_);
  }

 private:
  void Survey(TagId tag, std::span<const DurationBin> bins) {
    TagFinding finding;
    finding.tag = tag;
    finding.count = CountOf(bins);
    if (finding.count < kRareBelow) rare_tags_.push_back(tag);
    if (finding.count < (chosen_ ? 2 : kLeastRequests)) {
      if (++unjudged_ > kMostListedTags) return;
      finding.verdict = Verdict::kTooFewRequests;
      finding.note = "Too few requests to tell slow from normal; `spanprof show` takes one apart.";
    } else {
      Split split = SplitDurations(bins);
      if (chosen_) split.slow_from = selection_.LeastDuration(tag);
      splits_[tag] = split;
    }
    result_.tags.push_back(std::move(finding));
  }

  [[nodiscard]] Pace PaceOf(const Span& span) const {
    const auto found = splits_.find(span.tag);
    if (found == splits_.end()) return Pace::kIgnored;
    const Split& split = found->second;
    if (split.slow_from && span.duration() >= *split.slow_from) return Pace::kSlow;
    return span.duration() < split.typical_below ? Pace::kTypical : Pace::kNormal;
  }

  [[nodiscard]] std::array<RequestGroup, 2> GroupsOf(const TagLedgers& ledgers) const {
    return {{{&ledgers.normal, &selection_.profile()}, {&ledgers.slow, &selection_.profile()}}};
  }

  void Judge(const TagLedgers& ledgers, TagFinding& finding) {
    finding.threshold = splits_[finding.tag].slow_from;
    finding.slow_count = ledgers.slow.count();
    finding.slow_mean = jfr::ClampNanos(ledgers.slow.mean());
    finding.normal_mean = jfr::ClampNanos(ledgers.normal.mean());
    if (finding.slow_count == 0) {
      finding.note =
          chosen_ ? "No request is as slow as --latency asks." : "No request stands out as slow.";
    } else if (ledgers.normal.count() == 0) {
      finding.verdict = Verdict::kNoNormal;
      finding.note = "All requests are slow, so none is left to compare with; raise --latency.";
    } else if (!chosen_ && finding.slow_count < kLeastSlowRequests) {
      finding.verdict = Verdict::kTooFewRequests;
      finding.note = "Too few slow requests for a pattern; `spanprof show` takes one apart.";
    } else if (FindCauses(ledgers, finding)) {
      finding.verdict = Verdict::kExplained;
    } else {
      finding.verdict = Verdict::kTooFewSamples;
      finding.note = "Too few samples to name a cause; record for longer, or sample more often.";
    }
  }

  bool FindCauses(const TagLedgers& ledgers, const TagFinding& finding) {
    const double gap = ledgers.slow.mean() - ledgers.normal.mean();
    const std::array<RequestGroup, 2> groups = GroupsOf(ledgers);
    std::vector<Difference> differences = Compare(groups, paths_, gap * kLeastShare);
    std::erase_if(differences, [](const Difference& one) { return one.change() <= 0; });
    DropTickEchoes(differences);
    if (const double left = LeftUnexplained(groups, gap * kLeastShare); left > 0) {
      differences.push_back(Unexplained(left));
    }
    for (Difference& difference : differences) {
      const double excess = difference.change();
      result_.causes.push_back(
          {.tag = finding.tag,
           .kind = difference.kind,
           .excess = jfr::ClampNanos(excess),
           .total_excess = jfr::ClampNanos(excess * static_cast<double>(finding.slow_count)),
           .normal = jfr::ClampNanos(difference.time[0]),
           .share = std::min(excess / gap, 1.0),
           .requests = difference.slow_requests,
           .samples = static_cast<uint64_t>(std::llround(difference.samples[1])),
           .frame = std::move(difference.frame),
           .stack = std::move(difference.stack),
           .holder_thread = std::move(difference.holder_thread),
           .holder_frame = std::move(difference.holder_frame),
           .holder = std::move(difference.holder)});
    }
    return !differences.empty();
  }

  // The kernel fires CPU timers and preempts threads at the same tick. So a request that was merely
  // preempted is likely to hold a CPU sample, in its usual code, for time that others used.
  void DropTickEchoes(std::vector<Difference>& differences) const {
    const Activity& activity = selection_.profile().activity;
    const bool may_be_preempted =
        !activity.records_cpu_waits ||
        std::ranges::count(differences, TimeKind::kRunnable, &Difference::kind) != 0;
    std::erase_if(differences, [&](const Difference& one) {
      return may_be_preempted && one.kind == TimeKind::kCpu && one.time[0] > 0 &&
             one.change() <= static_cast<double>(activity.cpu_interval);
    });
  }

  void Rank() {
    const TagTable& tags = selection_.tags();
    std::ranges::sort(result_.causes, {}, [&](const Cause& cause) {
      return std::tuple(-cause.excess, tags.Name(cause.tag), cause.kind,
                        std::string_view(cause.frame));
    });
    absl::flat_hash_map<TagId, int64_t> largest;
    for (const Cause& cause : result_.causes) largest.try_emplace(cause.tag, cause.excess);
    std::ranges::sort(result_.tags, {}, [&](const TagFinding& finding) {
      const auto found = largest.find(finding.tag);
      return std::tuple(found == largest.end() ? 1 : -found->second, ~finding.count,
                        tags.Name(finding.tag));
    });
  }

  void AddNotes() {
    std::vector<std::string>& notes = result_.notes;
    if (unjudged_ > kMostNamedTags) {
      for (TagFinding& finding : result_.tags) finding.summed_up = !splits_.contains(finding.tag);
      notes.push_back(absl::StrCat(FormatCount(unjudged_, "tag"),
                                   " have too few requests to tell slow from normal; `spanprof "
                                   "spans` lists them, and `spanprof show` takes one apart."));
    }
    for (std::string& note : AdviseOnGroups(selection_.tags(), rare_tags_))
      notes.push_back(std::move(note));
    for (std::string& note : AdviseOnCapture(selection_)) notes.push_back(std::move(note));
    if (selection_.profile().activity.records_gc &&
        std::ranges::count(result_.causes, kSafepointFrame, &Cause::frame) != 0) {
      notes.emplace_back(
          "The JVM stopped requests outside its GC pauses: for a thread that was slow to stop, a "
          "thread dump, an allocation stall or the like. -Xlog:safepoint,gc tells which.");
    }
    if (std::ranges::any_of(result_.tags, [&](const TagFinding& finding) {
          return selection_.profile().sampled_tags.contains(finding.tag);
        })) {
      notes.emplace_back(
          "Some tags' spans were kept only if they held a sample (IfProfiled). Their normal "
          "requests lean slow, so slow ones seem more common, and their excess smaller.");
    }
  }

  const Selection& selection_;
  const Timeline& timeline_;
  const bool chosen_;  // by --latency
  absl::flat_hash_map<TagId, Split> splits_;
  std::vector<TagId> rare_tags_;
  size_t unjudged_ = 0;
  CallPaths paths_;
  Explanation result_;
};

}  // namespace

Explanation Explain(const Selection& selection, const Timeline& timeline) {
  return Explainer(selection, timeline).Run();
}

}  // namespace spanprof
