#include "cli/why/span_trails.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "cli/culprits/search.h"
#include "cli/why/cases.h"
#include "cli/why/tag_verdict.h"

namespace spanprof {
namespace {

std::vector<size_t> PiecesWorthFollowing(const SpanTimeline& request, int64_t interval) {
  constexpr size_t kMostPieces = 8;
  std::vector<size_t> pieces(request.pieces.size());
  std::iota(pieces.begin(), pieces.end(), 0);
  const auto weight = [&](size_t piece) { return request.pieces[piece].weight; };
  std::erase_if(pieces, [&](size_t piece) {
    return weight(piece) < std::max(interval / 2, request.span.duration() / 20);
  });
  std::ranges::stable_sort(pieces, std::greater(), weight);
  pieces.resize(std::min(pieces.size(), kMostPieces));
  return pieces;
}

std::string_view MarkerOfPiece(const Slice& piece, const StackTable& table) {
  if (piece.kind == TimeKind::kQueue) return QueueFrame(table, piece.stack);
  return piece.kind == TimeKind::kRunnable && piece.samples != 0 ? kWaitingForCpuFrame
                                                                 : piece.stop();
}

// Outside a trace, a request that computes or reads a socket is its own answer.
bool MayHaveCulprit(const Case& piece) {
  return piece.delays[0].request.traced() ||
         (piece.kind != TimeKind::kCpu && piece.kind != TimeKind::kIo &&
          piece.kind != TimeKind::kUnexplained);
}

// Then they are no measure.
bool AreBacklogged(std::span<const Span> normal, const Timeline& timeline) {
  double all = 0;
  double queued = 0;
  std::vector<Slice> slices;
  for (const Span& request : normal) {
    all += static_cast<double>(request.duration());
    timeline.Within(request, slices);
    for (const Slice& slice : slices)
      queued += slice.kind == TimeKind::kQueue ? static_cast<double>(slice.weight) : 0;
  }
  const auto count = static_cast<double>(std::max<size_t>(normal.size(), 1));
  return queued / count >= LeastBacklog((all - queued) / count);
}

// The sample is split as `why` splits all requests, which saves a pass. Each of hundreds of pieces
// is compared with the result, so that is small.
std::vector<Span> FewNormalOf(const RequestSample& sample, const Timeline& timeline) {
  constexpr size_t kMostNormal = 64;
  std::vector<Span> requests;
  std::map<int64_t, uint64_t> counts;
  for (const RequestSample::Pick& pick : sample.Picks()) {
    requests.push_back(pick.request);
    ++counts[RoundToBin(pick.request.duration())];
  }
  if (requests.size() < kLeastRequests) return {};
  std::vector<DurationBin> bins;
  for (const auto& [least, count] : counts) bins.push_back({least, count});
  const int64_t below = SplitDurations(bins).baseline_below;
  std::erase_if(requests, [&](const Span& one) { return one.duration() >= below; });
  const size_t count = std::min(requests.size(), kMostNormal);
  std::vector<Span> normal(count);
  for (size_t index = 0; index < count; ++index)
    normal[index] = requests[index * requests.size() / count];
  return AreBacklogged(normal, timeline) ? std::vector<Span>() : normal;
}

void AddNormalRequests(std::span<Case> cases, const SpanSource& every_span,
                       const Timeline& timeline) {
  const auto tag_of = [](const Case& one) { return one.delays[0].request.tag; };
  absl::flat_hash_map<TagId, std::vector<Span>> normal;
  for (const Case& one : cases) {
    if (MayHaveCulprit(one)) normal[tag_of(one)];
  }
  if (normal.empty()) return;
  const auto class_of = [&](const Span& span) {
    return normal.contains(span.tag) && span.joinable() && !span.open ? LatencyClass::kBaseline
                                                                      : LatencyClass::kIgnored;
  };
  for (const auto& [tag, sample] : SampleRequests(every_span, normal.size(), class_of))
    normal[tag] = FewNormalOf(sample.normal, timeline);
  for (Case& one : cases) one.normal = normal[tag_of(one)];
}

}  // namespace

std::vector<std::vector<Trail>> FollowPieces(std::span<const SpanTimeline> requests,
                                             const Timeline& timeline,
                                             const SpanSource& every_span) {
  std::vector<std::vector<Trail>> trails(requests.size());
  std::vector<Case> cases;
  std::vector<Trail*> places;
  for (size_t index = 0; index < requests.size(); ++index) {
    const SpanTimeline& request = requests[index];
    trails[index].resize(request.pieces.size());
    for (const size_t place : PiecesWorthFollowing(request, timeline.interval())) {
      const Slice& piece = request.pieces[place];
      Delay delay = DelayOf(piece, request.span, timeline);
      delay.time = {piece.start, piece.end};
      delay.weight = 1;
      cases.push_back(
          {piece.kind, MarkerOfPiece(piece, timeline.profile().stacks), {delay}, {}, true});
      places.push_back(&trails[index][place]);
    }
  }
  AddNormalRequests(cases, every_span, timeline);
  std::vector<Trail> found = FollowCauses(cases, timeline, every_span);
  for (size_t index = 0; index < found.size(); ++index) *places[index] = std::move(found[index]);
  return trails;
}

}  // namespace spanprof
