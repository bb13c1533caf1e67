#include "cli/why/threshold.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "common/duration_bins.h"

namespace spanprof {
namespace {

int64_t BinWidth(int64_t nanos) {
  const uint32_t bin = BinOf(nanos);
  return static_cast<int64_t>(LeastOfBin(bin + 1) - LeastOfBin(bin));
}

int64_t AtRank(std::span<const DurationBin> bins, uint64_t rank) {
  for (const DurationBin& bin : bins) {
    if (rank < bin.count) return bin.least;
    rank -= bin.count;
  }
  return bins.back().least;
}

// Otsu's method: the cut that leaves the two groups furthest apart. Square roots, and a cap on the
// few slowest, keep a handful of extreme spans from forming the slow group by themselves.
// Gives the size of the faster group, and the duration midway between the two.
std::pair<uint64_t, int64_t> BestCut(std::span<const DurationBin> bins) {
  const uint64_t count = CountOf(bins);
  const int64_t cap =
      AtRank(bins, count - 1 - std::min(std::max<uint64_t>(count / 500, 2), count / 2));
  const auto sum_of = [&](const DurationBin& bin) {
    return std::sqrt(static_cast<double>(std::min(bin.least, cap))) *
           static_cast<double>(bin.count);
  };
  double total = 0;
  for (const DurationBin& bin : bins) total += sum_of(bin);
  std::pair<uint64_t, int64_t> best{count, 0};
  double best_score = 0;
  uint64_t below = 0;
  double sum_below = 0;
  for (const DurationBin& bin : bins.first(bins.size() - 1)) {
    below += bin.count;
    sum_below += sum_of(bin);
    const auto above = static_cast<double>(count - below);
    const double low = sum_below / static_cast<double>(below);
    const double high = (total - sum_below) / above;
    if (const double score = static_cast<double>(below) * above * (high - low) * (high - low);
        score > best_score) {
      best_score = score;
      best = {below, jfr::ClampNanos((low + high) * (low + high) / 4)};
    }
  }
  return best;
}

std::span<const DurationBin> Between(std::span<const DurationBin> bins, int64_t from, int64_t to) {
  return {std::ranges::lower_bound(bins, from, {}, &DurationBin::least),
          std::ranges::lower_bound(bins, std::max(from, to), {}, &DurationBin::least)};
}

double DelayOf(std::span<const DurationBin> bins, double usual) {
  double delay = 0;
  for (const DurationBin& bin : bins)
    delay += (static_cast<double>(bin.least) - usual) * static_cast<double>(bin.count);
  return delay;
}

// Where quick requests are delayed by a few milliseconds at most, those delays are the tail. Beside
// longer ones, or if they are rare, they are the noise of any machine.
int64_t LowerFloor(std::span<const DurationBin> bins, double usual, double fence, int64_t floor) {
  constexpr double kLeastShortDelay = 250e3;
  constexpr double kLeastInAll = 50e6;  // a few samples' worth
  const int64_t lower = jfr::ClampNanos(std::max({usual + kLeastShortDelay, usual * 3, fence}));
  const std::span<const DurationBin> delayed = Between(bins, lower, floor);
  const bool is_tail =
      CountOf(delayed) > CountOf(bins) / 200 &&
      DelayOf(delayed, usual) >
          std::max(kLeastInAll, 2 * DelayOf(Between(bins, floor, jfr::kMaxNanos), usual));
  return is_tail ? lower : floor;
}

// Long delays draw the cut up to them. It comes down for a second group that adds much to the
// whole.
int64_t LowerCut(std::span<const DurationBin> bins, double usual, int64_t floor, int64_t cut) {
  const std::span<const DurationBin> faster = Between(bins, 0, cut);
  if (faster.empty() || faster.size() == bins.size()) return cut;
  const int64_t second = std::max(floor, BestCut(faster).second);
  const bool matters =
      DelayOf(Between(bins, second, cut), usual) > DelayOf(bins.subspan(faster.size()), usual) / 5;
  return matters ? second : cut;
}

}  // namespace

int64_t RoundToBin(int64_t nanos) { return static_cast<int64_t>(LeastOfBin(BinOf(nanos))); }

uint64_t CountOf(std::span<const DurationBin> bins) {
  uint64_t count = 0;
  for (const DurationBin& bin : bins) count += bin.count;
  return count;
}

Histograms::Histograms(const SpanSource& spans) {
  spans([this](size_t worker, std::span<const Span> batch) { Add(worker, batch); });
}

void Histograms::Add(size_t worker, std::span<const Span> batch) {
  auto& counts = counts_[worker];
  for (const Span& span : batch) ++counts[{span.tag, RoundToBin(span.duration())}];
}

void Histograms::ForEach(absl::FunctionRef<void(TagId, std::span<const DurationBin>)> visit) && {
  std::vector<std::pair<Key, uint64_t>> all;
  for (size_t worker = 0; worker < WorkerCount(); ++worker) {
    const auto part = std::exchange(counts_[worker], {});
    all.insert(all.end(), part.begin(), part.end());
  }
  std::ranges::sort(all);
  std::vector<DurationBin> bins;
  for (size_t index = 0; index < all.size(); ++index) {
    const auto [tag, least] = all[index].first;
    if (bins.empty() || bins.back().least != least) bins.push_back({least, 0});
    bins.back().count += all[index].second;
    if (index + 1 == all.size() || all[index + 1].first.first != tag) {
      visit(tag, bins);
      bins.clear();
    }
  }
}

Split SplitDurations(std::span<const DurationBin> bins) {
  constexpr double kLeastDelay = 5e6;
  // A delay of this much, which also triples the duration, is slow wherever the best cut lies.
  constexpr double kClearDelay = 20e6;
  const auto [faster, cut] = BestCut(bins);
  const auto quartile = [&](uint64_t which) {
    return static_cast<double>(AtRank(bins, faster * which / 4));
  };
  const double usual = quartile(2);
  // Like Tukey's fence. Where the cut only halves an even spread, this lies beyond all of it.
  const double fence = quartile(3) + (4 * (quartile(3) - quartile(1)));
  const int64_t floor = jfr::ClampNanos(std::max({usual + kLeastDelay, usual * 1.25, fence}));
  const int64_t ceiling = jfr::ClampNanos(std::max(usual + kClearDelay, usual * 3));
  const int64_t baseline_below = LowerFloor(bins, usual, fence, floor);
  const int64_t least =
      LowerCut(bins, usual, floor, std::max(baseline_below, std::min(cut, ceiling)));
  return {.baseline_below = baseline_below, .slow_from = RoundToBin(least + BinWidth(least) - 1)};
}

}  // namespace spanprof
