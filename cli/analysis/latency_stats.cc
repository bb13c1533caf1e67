#include "cli/analysis/latency_stats.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "cli/profile/parallel.h"

namespace spanprof {
namespace {

// A tag and a range of durations about 1.5% wide. Orders by tag, then by duration.
using Bucket = uint64_t;

Bucket BucketOf(const Span& span) {
  return uint64_t{span.tag} << 32 |
         std::bit_cast<uint64_t>(static_cast<double>(span.duration())) >> 46;
}

TagId TagOf(Bucket bucket) { return static_cast<TagId>(bucket >> 32); }

struct SpanSum {
  uint64_t count = 0;
  double nanos = 0;
};

// The spans that were not saved come last, to worker 0.
template <typename Visit>
void ForEachSpan(const SpanSource& spans, std::span<const LikeSpans> unsaved, const Visit& visit) {
  spans([&](size_t worker, std::span<const Span> batch) {
    for (const Span& span : batch) visit(worker, span, 1);
  });
  for (const auto& [tag, duration, count] : unsaved)
    visit(0, Span{.start = 0, .end = duration, .thread = 0, .tag = tag}, count);
}

// Sorted; a bucket may occur repeatedly.
std::vector<std::pair<Bucket, SpanSum>> TallyBuckets(const SpanSource& spans,
                                                     std::span<const LikeSpans> unsaved) {
  PerWorker<absl::flat_hash_map<Bucket, SpanSum>> tallies;
  ForEachSpan(spans, unsaved, [&](size_t worker, const Span& span, uint64_t count) {
    SpanSum& tally = tallies[worker][BucketOf(span)];
    tally.count += count;
    tally.nanos += static_cast<double>(count) * static_cast<double>(span.duration());
  });
  std::vector<std::pair<Bucket, SpanSum>> all;
  for (size_t worker = 0; worker < WorkerCount(); ++worker) {
    all.insert(all.end(), tallies[worker].begin(), tallies[worker].end());
    tallies[worker] = {};
  }
  std::ranges::sort(all, {}, &std::pair<Bucket, SpanSum>::first);
  return all;
}

// Those of one bucket. They take no more room than twice their distinct values.
class ExactDurations {
 public:
  void Add(int64_t duration, uint64_t count) {
    counts_.emplace_back(duration, count);
    if (counts_.size() >= limit_) JoinEqual();
  }
  void Add(const ExactDurations& other) {
    for (const auto& [duration, count] : other.counts_) Add(duration, count);
  }

  // 0 beyond the last, which is asked for only if a file changed between the passes.
  int64_t AtRank(uint64_t rank) {
    for (std::span<Count> rest = counts_; !rest.empty();) {
      const size_t middle = rest.size() / 2;
      std::ranges::nth_element(rest, rest.begin() + static_cast<ptrdiff_t>(middle), {},
                               &Count::first);
      uint64_t below = 0;
      for (const Count& one : rest.first(middle)) below += one.second;
      if (rank <= below) {
        rest = rest.first(middle);
        continue;
      }
      if (rank - below <= rest[middle].second) return rest[middle].first;
      rank -= below + rest[middle].second;
      rest = rest.subspan(middle + 1);
    }
    return 0;
  }

 private:
  using Count = std::pair<int64_t, uint64_t>;

  void JoinEqual() {
    std::ranges::sort(counts_, {}, &Count::first);
    size_t kept = 0;
    for (const Count& one : counts_) {
      if (kept != 0 && counts_[kept - 1].first == one.first) {
        counts_[kept - 1].second += one.second;
      } else {
        counts_[kept++] = one;
      }
    }
    counts_.resize(kept);
    limit_ = std::max(limit_, 2 * kept);
  }

  std::vector<Count> counts_;
  size_t limit_ = 4096;
};

// `wanted` numbers the buckets from 0.
std::vector<ExactDurations> ReadBuckets(const SpanSource& spans, std::span<const LikeSpans> unsaved,
                                        const absl::flat_hash_map<Bucket, size_t>& wanted) {
  PerWorker<absl::flat_hash_map<size_t, ExactDurations>> parts;
  ForEachSpan(spans, unsaved, [&](size_t worker, const Span& span, uint64_t count) {
    if (const auto found = wanted.find(BucketOf(span)); found != wanted.end())
      parts[worker][found->second].Add(span.duration(), count);
  });
  std::vector<ExactDurations> all(wanted.size());
  ParallelFor(all.size(), [&](size_t, size_t index) {
    for (size_t worker = 0; worker < WorkerCount(); ++worker) {
      if (const auto found = parts[worker].find(index); found != parts[worker].end())
        all[index].Add(std::exchange(found->second, {}));
    }
  });
  return all;
}

// From 1. The tolerance keeps 99% of 100 from rounding up to 100.
uint64_t NearestRank(double percentile, uint64_t count) {
  const double rank = std::ceil((percentile * static_cast<double>(count) / 100) - 1e-6);
  return std::clamp<uint64_t>(static_cast<uint64_t>(std::max(rank, 1.0)), 1, count);
}

struct Place {
  Bucket bucket;
  uint64_t rank;  // within the bucket, from 1
};

using Histogram = std::span<const std::pair<Bucket, SpanSum>>;

Place Locate(Histogram histogram, uint64_t rank) {
  Place place{.bucket = histogram.front().first, .rank = 0};
  for (const auto& [bucket, tally] : histogram) {
    if (bucket != place.bucket) place = {.bucket = bucket, .rank = 0};
    const uint64_t taken = std::min(rank, tally.count);
    place.rank += taken;
    rank -= taken;
    if (rank == 0) break;
  }
  return place;
}

}  // namespace

std::vector<LatencyStats> MeasureLatencies(const SpanSource& spans,
                                           std::span<const double> percentiles,
                                           std::span<const LikeSpans> unsaved) {
  std::vector<LatencyStats> stats;
  std::vector<Place> places;
  absl::flat_hash_map<Bucket, size_t> wanted;
  {
    const auto buckets = TallyBuckets(spans, unsaved);
    for (auto first = buckets.begin(), last = first; first != buckets.end(); first = last) {
      LatencyStats& tag =
          stats.emplace_back(LatencyStats{.tag = TagOf(first->first), .percentiles = {}});
      for (; last != buckets.end() && TagOf(last->first) == tag.tag; ++last) {
        tag.count += last->second.count;
        tag.total_nanos += last->second.nanos;
      }
      for (const double percentile : percentiles) {
        places.push_back(Locate({first, last}, NearestRank(percentile, tag.count)));
        wanted.try_emplace(places.back().bucket, wanted.size());
      }
    }
  }

  std::vector<ExactDurations> exact = ReadBuckets(spans, unsaved, wanted);
  // No two tags share a bucket.
  ParallelFor(stats.size(), [&](size_t, size_t index) {
    for (const Place& place :
         std::span(places).subspan(index * percentiles.size(), percentiles.size()))
      stats[index].percentiles.push_back(exact[wanted.at(place.bucket)].AtRank(place.rank));
  });
  return stats;
}

}  // namespace spanprof
