#include "cli/report/span_sample.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <tuple>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "cli/profile/parallel.h"
#include "cli/report/thinning.h"

namespace spanprof {
namespace {

constexpr size_t kSlowestOverall = 2000;
constexpr size_t kSlowestOfTag = 50;
constexpr size_t kSampledSpans = 30'000;

// Finds the duration that at most `count` spans exceed.
class SlowestBound {
 public:
  explicit SlowestBound(size_t count = kSlowestOfTag) : count_(count) {}

  void Add(int64_t duration) {
    if (duration <= bound_) return;
    longest_.push_back(duration);
    if (longest_.size() > 2 * count_) Settle();
  }
  void Add(const SlowestBound& other) {
    for (const int64_t duration : other.longest_) Add(duration);
  }

  int64_t Settle() {
    if (longest_.size() > count_) {
      std::ranges::nth_element(longest_, longest_.begin() + static_cast<ptrdiff_t>(count_),
                               std::greater());
      longest_.resize(count_ + 1);
      bound_ = longest_.back();
    }
    return bound_;
  }

 private:
  size_t count_;
  int64_t bound_ = -1;
  std::vector<int64_t> longest_;
};

struct SlowestBounds {
  SlowestBound overall{kSlowestOverall};
  std::vector<SlowestBound> by_tag{PageTags::kMaxListed + 1};
};

SlowestBounds FindSlowestBounds(const SpanSource& spans, const PageTags& tags) {
  PerWorker<SlowestBounds> found;
  spans([&](size_t worker, std::span<const Span> batch) {
    for (const Span& span : batch) {
      found[worker].overall.Add(span.duration());
      found[worker].by_tag[tags.PlaceOf(span.tag)].Add(span.duration());
    }
  });
  SlowestBounds all;
  for (size_t worker = 0; worker < WorkerCount(); ++worker) {
    all.overall.Add(found[worker].overall);
    for (size_t tag = 0; tag < all.by_tag.size(); ++tag)
      all.by_tag[tag].Add(found[worker].by_tag[tag]);
  }
  return all;
}

// Keeps the spans with the lowest random keys in each stratum. The share of a stratum only ever
// falls as spans are added, so none that is dropped would be wanted later.
class StratifiedSampler {
 public:
  void Add(uint32_t key, const Span& span) {
    Stratum& members = strata_[key];
    ++members.count;
    const uint64_t lot = RandomKey(span);
    if (lot >= members.cutoff) return;
    members.kept.push_back({lot, span});
    if (++added_ > kSampledSpans) Trim();
  }

  void Add(const StratifiedSampler& other) {
    for (const auto& [key, theirs] : other.strata_) {
      Stratum& members = strata_[key];
      members.count += theirs.count;
      members.kept.insert(members.kept.end(), theirs.kept.begin(), theirs.kept.end());
    }
  }

  void Finish(std::vector<std::pair<Span, double>>& out) {
    Trim();
    for (const auto& [key, members] : strata_) {
      const double weight =
          static_cast<double>(members.count) / static_cast<double>(members.kept.size());
      for (const Member& one : members.kept) out.emplace_back(one.span, weight);
    }
  }

 private:
  struct Member {
    uint64_t lot;
    Span span;
  };
  struct Stratum {
    size_t count = 0;
    uint64_t cutoff = ~uint64_t{0};
    std::vector<Member> kept;
  };

  void Trim() {
    std::vector<size_t> counts;
    for (const auto& [key, members] : strata_) counts.push_back(members.count);
    const size_t share = FairShare(std::move(counts), kSampledSpans);
    for (auto& [key, members] : strata_) {
      if (members.kept.size() <= share) continue;
      const auto end = members.kept.begin() + static_cast<ptrdiff_t>(share);
      std::ranges::nth_element(members.kept, end, {}, &Member::lot);
      members.cutoff = end->lot;
      members.kept = {members.kept.begin(), end};
    }
    added_ = 0;
  }

  absl::flat_hash_map<uint32_t, Stratum> strata_;
  size_t added_ = 0;
};

uint32_t StratumOf(const Span& span, uint32_t place, SpanRole role, bool sampled) {
  const auto magnitude =
      static_cast<uint32_t>(std::bit_width(static_cast<uint64_t>(span.duration())));
  return place << 10 | magnitude << 3 | static_cast<uint32_t>(role) << 1 | uint32_t{sampled};
}

}  // namespace

SpanSample SampleSpans(const SpanSource& spans, const PageTags& tags, const Timeline& timeline) {
  SlowestBounds slowest = FindSlowestBounds(spans, tags);
  const int64_t overall_bound = slowest.overall.Settle();
  std::vector<int64_t> bounds;
  for (SlowestBound& bound : slowest.by_tag)
    bounds.push_back(std::min(overall_bound, bound.Settle()));

  PerWorker<std::vector<std::pair<Span, double>>> certain;
  PerWorker<StratifiedSampler> samplers;
  spans([&](size_t worker, std::span<const Span> batch) {
    std::vector<Slice> slices;
    for (const Span& span : batch) {
      const uint32_t place = tags.PlaceOf(span.tag);
      if (span.duration() > bounds[place]) {
        certain[worker].emplace_back(span, 1);
        continue;
      }
      timeline.Within(span, slices);
      samplers[worker].Add(StratumOf(span, place, tags.RoleOf(span), !slices.empty()), span);
    }
  });
  std::vector<std::pair<Span, double>> kept = std::move(certain).Concatenate();
  for (size_t worker = 1; worker < WorkerCount(); ++worker) samplers[0].Add(samplers[worker]);
  samplers[0].Finish(kept);

  // Not by the tags' ids, which depend on the order in which workers met them.
  std::ranges::sort(kept, [&](const auto& left, const auto& right) {
    const auto order = [&](const Span& span) {
      return std::tuple(span.start, span.thread, tags.PlaceOf(span.tag));
    };
    const auto longer = left.first.duration() <=> right.first.duration();
    return longer != 0 ? longer > 0 : order(left.first) < order(right.first);
  });
  SpanSample sample;
  for (const auto& [span, weight] : kept) {
    sample.spans.push_back(span);
    sample.weights.push_back(weight);
    if (span.duration() >= overall_bound) ++sample.slowest_kept;
  }
  return sample;
}

}  // namespace spanprof
