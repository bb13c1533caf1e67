#include "cli/report/page_spans.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_join.h"
#include "cli/render/culprit_wording.h"
#include "cli/report/page_encounters.h"
#include "cli/report/page_sites.h"
#include "cli/report/span_details.h"
#include "cli/report/span_sample.h"
#include "cli/why/advice.h"

namespace spanprof {
namespace {

// The place in `notes` of what `show` says about a span that is open or cannot be joined.
size_t NoteOn(const Span& span, const Traces& traces, std::vector<std::string>& notes) {
  const std::string note = absl::StrJoin(AdviseOnSpan(span, traces), " ");
  const size_t place = std::ranges::find(notes, note) - notes.begin();
  if (place == notes.size()) notes.push_back(note);
  return place;
}

// The tables may fill up, so the slowest spans and then the heaviest stacks go in first.
void ReserveNames(const SpanSample& sample, const std::vector<SpanDetail>& details,
                  PageData& page) {
  constexpr size_t kSpansServedFirst = 200;
  for (size_t kind = 0; kind < kTimeKindCount; ++kind)
    page.StackOf({.kind = static_cast<TimeKind>(kind)});
  page.stacks.AddMarker(std::string(kSafepointFrame));
  std::vector<std::pair<double, StackId>> weights(page.profile.stacks.stacks.size());
  for (size_t i = 0; i < details.size(); ++i) {
    if (i < kSpansServedFirst) {
      page.NameOfThread(sample.spans[i].thread);
      page.names.Add(page.profile.spans->tags.Name(sample.spans[i].tag));
    }
    for (const Slice& cost : details[i].costs) {
      weights[cost.stack].first -= sample.weights[i] * static_cast<double>(cost.weight);
      weights[cost.stack].second = cost.stack;
    }
  }
  std::ranges::sort(weights);
  for (const auto& [weight, stack] : weights) page.stacks.Add(stack);
}

// The table of the pieces' trails. Its entry 0 is empty, and serves once the table is full.
class PageTrails {
 public:
  explicit PageTrails(PageData& page) : page_(page) { Add({}); }

  size_t PlaceOf(const Slice& piece, const SpanDetail& detail) {
    constexpr size_t kMaxBytes = 4 << 20;
    const auto trail = detail.trails.find(piece.start);
    if (trail == detail.trails.end() || bytes_ > kMaxBytes) return 0;
    return Add(WordPieceTrail(piece, trail->second, detail.parts.span, page_.profile));
  }

 private:
  size_t Add(const WordedTrail& trail) {
    nlohmann::json data = TrailData(trail, page_.names);
    const auto [known, added] = places_.try_emplace(
        data.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace), places_.size());
    if (added) {
      bytes_ += known->first.size();
      page_.json["trails"].push_back(std::move(data));
    }
    return known->second;
  }

  PageData& page_;
  absl::flat_hash_map<std::string, size_t> places_;
  size_t bytes_ = 0;
};

}  // namespace

void AddSpans(const SpanSource& spans, const SpanSource& every_span, const PageTags& tags,
              const Timeline& timeline, PageData& page) {
  const SpanSample sample = SampleSpans(spans, tags, timeline);
  const std::vector<SpanDetail> details =
      DetailSpans(sample.spans, spans, every_span, tags, timeline);
  ReserveNames(sample, details, page);
  const auto name_of = [&](const Span& span) {
    return page.names.Add(page.profile.spans->tags.Name(span.tag));
  };

  std::vector<std::string> notes;
  page.json["heldByThread"] = kHeldByThread;
  page.json["slowestKept"] = sample.slowest_kept;
  PageTable& rows =
      page.AddTable("spans", {"start", "duration", "tag", "name", "thread", "weight", "role",
                              "nesting", "kinds", "thinned", "followed", "note", "childCount",
                              "costsEnd", "piecesEnd", "childrenEnd"});
  PageTable& costs = page.AddTable("costs", {"kind", "stack", "amount"});
  PageTable& pieces = page.AddTable(
      "pieces", {"kind", "stack", "frame", "duration", "holder", "holderStack", "trail"});
  PageTrails trails(page);
  PageTable& children = page.AddTable("children", {"start", "duration", "depth", "name"});
  for (size_t i = 0; i < details.size(); ++i) {
    const Span& span = sample.spans[i];
    const SpanTimeline& parts = details[i].parts;
    for (const Slice& cost : details[i].costs)
      costs.AddRow(cost.kind, page.StackOf(cost), cost.weight);
    for (const Slice& piece : parts.pieces) {
      const uint32_t stack = page.StackOf(piece);
      const TextId frame = page.OwnFrameOf(piece);
      const TextId holder = piece.holder == 0 ? 0 : page.NameOfThread(piece.holder);
      pieces.AddRow(piece.kind, stack, frame, piece.weight, holder,
                    piece.holder_stack == 0 ? 0 : page.stacks.Add(piece.holder_stack),
                    trails.PlaceOf(piece, details[i]));
    }
    for (const auto& [inner, depth] : parts.nested)
      children.AddRow(inner.start - span.start, inner.duration(), depth, name_of(inner));
    for (const Encounter& encounter : details[i].encounters) {
      const Culprit& culprit = details[i].trails.at(encounter.wait.start).culprits[0];
      nlohmann::json data = EncounterData(encounter, culprit, page);
      data.update({{"span", i}, {"trail", trails.PlaceOf(encounter.wait, details[i])}});
      page.json["encounters"].push_back(std::move(data));
    }
    const TextId name = name_of(span);
    rows.AddRow(span.start - page.profile.start, span.duration(), tags.PlaceOf(span.tag), name,
                span.thread != 0 ? page.NameOfThread(span.thread) : 0, sample.weights[i],
                tags.RoleOf(span), details[i].nesting, parts.kinds, int{details[i].thinned},
                int{details[i].followed}, NoteOn(span, page.profile.spans->traces(), notes),
                parts.nested_count, costs.size(), pieces.size(), children.size());
  }
  page.json["spanNotes"] = notes;
}

}  // namespace spanprof
