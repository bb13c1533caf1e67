#include "cli/why/evidence.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace spanprof {
namespace {

// Fewer requests are incidents, and no pattern.
constexpr size_t kLeastAffected = 3;
// For the chance in which requests were recorded: once in 1,000 times. Once in 100 will do for time
// that the other group has none of.
constexpr double kRequestZScore = 3.09;
constexpr double kNewTimeZScore = 2.33;

// A group's time as a quasi-Poisson count: of independent events, each as long as `dispersion`.
struct ScaledCount {
  double requests;
  double time;
  double dispersion;
};

// The dispersion is the variance between requests over their mean, and at least `period`.
ScaledCount ScaledCountOf(std::span<const double> times, double cap, double requests,
                          double period) {
  double sum = 0;
  double squares = 0;
  for (const double whole : times) {
    const double time = std::min(whole, cap);
    sum += time;
    squares += time * time;
  }
  if (sum <= 0) return {requests, 0, period};
  const double spread =
      requests < kLeastAffected ? squares : (squares - (sum * sum / requests)) / (1 - 1 / requests);
  return {requests, sum, std::max(spread / sum, period)};
}

// Of the likelihood-ratio test of two Poisson counts. It is fair to groups that were sampled
// differently, since each expects its share of events at its own dispersion.
double Deviance(const ScaledCount& more, const ScaledCount& less) {
  if (more.time / more.requests <= less.time / less.requests) return 0;
  const double rate = ((more.time / more.dispersion) + (less.time / less.dispersion)) /
                      ((more.requests / more.dispersion) + (less.requests / less.dispersion));
  double deviance = 0;
  for (const ScaledCount& one : {more, less}) {
    if (one.time > 0)
      deviance += 2 * one.time / one.dispersion * std::log(one.time / one.requests / rate);
  }
  return deviance;
}

bool RequestsDiffer(const ScaledCount& more, ScaledCount less) {
  // If the groups were alike, so would their dispersions be; a few short times do not prove
  // otherwise.
  less.dispersion = std::max(less.dispersion, more.dispersion);
  // As in Student's test, since the dispersions are themselves estimated.
  const double freedom = std::max(more.requests + less.requests - 2, 1.0);
  const double deviations = std::sqrt(freedom * std::log1p(Deviance(more, less) / freedom));
  return deviations >= (less.time > 0 ? kRequestZScore : kNewTimeZScore);
}

double ThinnedTime(StackTimes stacks, size_t side) {
  double time = 0;
  for (const StackTime* stack : stacks)
    time += stack->side == side && stack->key.thinned ? stack->entry->time : 0;
  return time;
}

std::vector<double> BareTimesOf(StackTimes stacks, size_t side) {
  const std::vector<RequestSum> totals = TimesOf(stacks, side);
  std::vector<double> times(totals.size());
  std::ranges::transform(totals, times.begin(), &RequestSum::time);
  return times;
}

}  // namespace

std::vector<RequestSum> TimesOf(StackTimes stacks, size_t side) {
  size_t count = 0;
  for (const StackTime* stack : stacks)
    count += stack->side == side ? stack->entry->by_request.size() : 0;
  std::vector<RequestSum> totals;
  totals.reserve(count);
  for (const StackTime* stack : stacks) {
    if (stack->side != side) continue;
    for (const TimeBreakdown::RequestTime& one : stack->entry->by_request)
      totals.push_back({one.request, one.duration, one.time});
  }
  if (!std::ranges::is_sorted(totals, {}, &RequestSum::request))
    std::ranges::stable_sort(totals, {}, &RequestSum::request);
  size_t kept = 0;
  for (const RequestSum& next : totals) {
    if (kept != 0 && totals[kept - 1].request == next.request) {
      totals[kept - 1].time += next.time;
    } else {
      totals[kept++] = next;
    }
  }
  totals.resize(kept);
  return totals;
}

std::string_view Evidence::MarkerOf(const StackTime& time) const {
  const TimeBreakdown::Key& key = time.key;
  return key.kind == TimeKind::kQueue ? QueueFrame(groups_[time.side].profile->stacks, key.stack)
                                      : StopFrame(key.kind, key.exact);
}

std::array<double, 2> Evidence::PerRequest(StackTimes stacks) const {
  std::array<double, 2> time{};
  for (const StackTime* stack : stacks) time[stack->side] += stack->entry->time;
  for (size_t side = 0; side < 2; ++side) {
    const TimeBreakdown& breakdown = *groups_[side].breakdown;
    time[side] = breakdown.PerRequest(time[side]);
    // Time that thinning left without samples is taken to be like the other group's.
    if (const double fitted = groups_[1 - side].breakdown->fitted();
        breakdown.skipped() > 0 && fitted > 0)
      time[side] += breakdown.skipped() * ThinnedTime(stacks, 1 - side) / fitted;
  }
  return time;
}

double Evidence::Change(StackTimes stacks) const {
  const std::array<double, 2> time = PerRequest(stacks);
  return time[1] - time[0];
}

std::array<double, 2> Evidence::Samples(StackTimes stacks) {
  std::array<double, 2> samples{};
  for (const StackTime* stack : stacks) samples[stack->side] += stack->entry->samples;
  return samples;
}

bool Evidence::IsSignificant(StackTimes stacks, double min_change) const {
  const std::array<double, 2> time = PerRequest(stacks);
  if (Samples(stacks)[time[1] > time[0] ? 1 : 0] < kLeastSamples) return false;
  const bool is_large = std::abs(time[1] - time[0]) >= min_change;
  if (!has_base()) return is_large;
  return (is_large || (time[1] > time[0] && DelaysManyRequests(stacks, time[0]))) &&
         SignificantCap(stacks).has_value();
}

// The mean would hide the cause of many slow requests behind that of a few far slower ones.
bool Evidence::DelaysManyRequests(StackTimes stacks, double usual) const {
  const TimeBreakdown& slow = *groups_[1].breakdown;
  if (!slow.is_slow()) return false;
  const size_t many = std::max<size_t>(kLeastAffected, slow.count() / 5);
  size_t seen_in = 0;
  for (const StackTime* stack : stacks) seen_in += stack->side * stack->entry->by_request.size();
  if (seen_in < many) return false;
  size_t delayed = 0;
  for (const RequestSum& one : TimesOf(stacks, 1))
    delayed += one.time - usual >= (one.duration - groups_[0].breakdown->mean()) / 2 ? 1 : 0;
  return delayed >= many;
}

// Caps keep a few extreme requests from making a case alone, or from drowning that of the others.
// Only the group that has more time is capped, so a cap never makes a difference where none is.
std::optional<double> Evidence::SignificantCap(StackTimes stacks) const {
  const size_t side = Change(stacks) > 0 ? 1 : 0;
  std::vector<double> times = BareTimesOf(stacks, side);
  std::ranges::sort(times, std::greater());
  const TimeBreakdown& more = *groups_[side].breakdown;
  const TimeBreakdown& less = *groups_[1 - side].breakdown;
  const size_t least_affected = std::min<size_t>(kLeastAffected, more.count());
  if (times.empty() || (has_base() && times.size() < least_affected)) return std::nullopt;
  if (!has_base()) return times[times.size() / 2];
  const TimeKind kind = stacks[0]->key.kind;
  const bool all_exact =
      std::ranges::all_of(stacks, [](const StackTime* one) { return one->key.exact; });
  const auto period_of = [&](const TimeBreakdown& breakdown) {
    return breakdown.SamplePeriod(all_exact ? TimeKind::kCpu : kind);
  };
  const std::vector<double> other_times = BareTimesOf(stacks, 1 - side);
  const auto fitted = [&](ScaledCount count, size_t of) {
    const TimeBreakdown& breakdown = *groups_[of].breakdown;
    const double kept = breakdown.VarianceKept(ThinnedTime(stacks, of));
    const double floor =
        std::max(breakdown.durations().Dispersion(), breakdown.SamplePeriod(TimeKind::kCpu));
    count.dispersion = std::min(count.dispersion, (count.dispersion * kept) + floor);
    return count;
  };
  const ScaledCount base = ScaledCountOf(other_times, HUGE_VAL, less.requests(), period_of(less));
  const ScaledCount samples{more.requests(), std::reduce(times.begin(), times.end()),
                            period_of(more)};
  if (Deviance(fitted(samples, side), fitted({base.requests, base.time, period_of(less)},
                                             1 - side)) < kSampleZScore * kSampleZScore)
    return std::nullopt;
  for (const size_t capped : {times.size() / 2, times.size() / 10, size_t{0}}) {
    const double cap = times[std::max(capped, least_affected - 1)];
    const ScaledCount count =
        ScaledCountOf(times, cap, more.requests(), more.SamplePeriod(TimeKind::kCpu));
    if (RequestsDiffer(fitted(count, side), fitted(base, 1 - side))) return cap;
  }
  return std::nullopt;
}

}  // namespace spanprof
