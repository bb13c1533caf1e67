#include "cli/why/evidence.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace spanprof {
namespace {

// Fewer requests are incidents, and no pattern.
constexpr size_t kLeastWitnesses = 3;
// For the chance in which requests were recorded: once in 1,000 times. Once in 100 will do for time
// that the other group has none of.
constexpr double kRequestDeviations = 3.09;
constexpr double kNoveltyDeviations = 2.33;

// A group's time, as a count of independent lumps.
struct Lumps {
  double requests;
  double time;
  double size;
};

// The size of a lump is the variance between requests over their mean, and at least `grain`.
Lumps LumpsOf(std::span<const double> times, double cap, double requests, double grain) {
  double sum = 0;
  double squares = 0;
  for (const double whole : times) {
    const double time = std::min(whole, cap);
    sum += time;
    squares += time * time;
  }
  if (sum <= 0) return {requests, 0, grain};
  const double spread = requests < kLeastWitnesses
                            ? squares
                            : (squares - (sum * sum / requests)) / (1 - 1 / requests);
  return {requests, sum, std::max(spread / sum, grain)};
}

// Of the likelihood-ratio test of two Poisson counts. It is fair to groups that were sampled
// differently, since each expects its share of lumps at its own size.
double Deviance(const Lumps& more, const Lumps& less) {
  if (more.time / more.requests <= less.time / less.requests) return 0;
  const double rate = ((more.time / more.size) + (less.time / less.size)) /
                      ((more.requests / more.size) + (less.requests / less.size));
  double deviance = 0;
  for (const Lumps& one : {more, less}) {
    if (one.time > 0)
      deviance += 2 * one.time / one.size * std::log(one.time / one.requests / rate);
  }
  return deviance;
}

bool RequestsDiffer(const Lumps& more, Lumps less) {
  // If the groups were alike, so would their lumps be; a few small ones do not prove otherwise.
  less.size = std::max(less.size, more.size);
  // As in Student's test, since the sizes are themselves estimated.
  const double freedom = std::max(more.requests + less.requests - 2, 1.0);
  const double deviations = std::sqrt(freedom * std::log1p(Deviance(more, less) / freedom));
  return deviations >= (less.time > 0 ? kRequestDeviations : kNoveltyDeviations);
}

double ThinnedTime(Charges charges, size_t side) {
  double time = 0;
  for (const Charge* charge : charges)
    time += charge->side == side && charge->account.thinned ? charge->entry->time : 0;
  return time;
}

std::vector<double> LongestFirst(const RequestTimes& by_request) {
  std::vector<double> times;
  times.reserve(by_request.size());
  for (const auto& [request, time] : by_request) times.push_back(time);
  std::ranges::sort(times, std::greater());
  return times;
}

}  // namespace

RequestTimes TimesOf(Charges charges, size_t side) {
  RequestTimes times;
  for (const Charge* charge : charges) {
    if (charge->side != side) continue;
    for (const Ledger::Share& share : charge->entry->shares) times[share.request] += share.time;
  }
  return times;
}

std::array<double, 2> Evidence::PerRequest(Charges charges) const {
  std::array<double, 2> time{};
  for (const Charge* charge : charges) time[charge->side] += charge->entry->time;
  for (size_t side = 0; side < 2; ++side) {
    const Ledger& ledger = *groups_[side].ledger;
    time[side] = ledger.PerRequest(time[side]);
    // Time that thinning left without samples is taken to be like the other group's.
    if (const double fitted = groups_[1 - side].ledger->fitted();
        ledger.skipped() > 0 && fitted > 0)
      time[side] += ledger.skipped() * ThinnedTime(charges, 1 - side) / fitted;
  }
  return time;
}

double Evidence::Change(Charges charges) const {
  const std::array<double, 2> time = PerRequest(charges);
  return time[1] - time[0];
}

std::array<double, 2> Evidence::Samples(Charges charges) {
  std::array<double, 2> samples{};
  for (const Charge* charge : charges) samples[charge->side] += charge->entry->samples;
  return samples;
}

bool Evidence::Matters(Charges charges, double least) const {
  const std::array<double, 2> time = PerRequest(charges);
  if (Samples(charges)[time[1] > time[0] ? 1 : 0] < kLeastSamples) return false;
  const bool is_large = std::abs(time[1] - time[0]) >= least;
  if (!has_base()) return is_large;
  return (is_large || (time[1] > time[0] && DelaysMany(charges, time[0]))) &&
         ProvingCap(charges).has_value();
}

// The mean would hide the cause of many slow requests behind that of a few far slower ones.
bool Evidence::DelaysMany(Charges charges, double usual) const {
  const Ledger& slow = *groups_[1].ledger;
  if (!slow.is_slow()) return false;
  const size_t many = std::max<size_t>(kLeastWitnesses, slow.count() / 5);
  size_t shares = 0;
  for (const Charge* charge : charges) shares += charge->side * charge->entry->shares.size();
  if (shares < many) return false;
  RequestTimes times = TimesOf(charges, 1);
  size_t delayed = 0;
  for (const Charge* charge : charges) {
    if (charge->side == 0) continue;
    for (const Ledger::Share& share : charge->entry->shares) {
      const double delay = share.duration - groups_[0].ledger->mean();
      if (const auto time = times.extract(share.request))
        delayed += time.mapped() - usual >= delay / 2 ? 1 : 0;
    }
  }
  return delayed >= many;
}

// Caps keep a few extreme requests from making a case alone, or from drowning that of the others.
// Only the group that has more time is capped, so a cap never makes a difference where none is.
std::optional<double> Evidence::ProvingCap(Charges charges) const {
  const size_t side = Change(charges) > 0 ? 1 : 0;
  const std::vector<double> times = LongestFirst(TimesOf(charges, side));
  const Ledger& more = *groups_[side].ledger;
  const Ledger& less = *groups_[1 - side].ledger;
  const size_t witnesses = std::min<size_t>(kLeastWitnesses, more.count());
  if (times.empty() || (has_base() && times.size() < witnesses)) return std::nullopt;
  if (!has_base()) return times[times.size() / 2];
  const TimeKind kind = charges[0]->account.kind;
  const bool all_exact =
      std::ranges::all_of(charges, [](const Charge* one) { return one->account.exact; });
  const auto grain_of = [&](const Ledger& ledger) {
    return ledger.Grain(all_exact ? TimeKind::kCpu : kind);
  };
  const std::vector<double> other_times = LongestFirst(TimesOf(charges, 1 - side));
  const auto fitted = [&](Lumps lumps, size_t of) {
    const Ledger& ledger = *groups_[of].ledger;
    const double kept = ledger.VarianceKept(ThinnedTime(charges, of));
    const double floor = std::max(ledger.durations().Dispersion(), ledger.Grain(TimeKind::kCpu));
    lumps.size = std::min(lumps.size, (lumps.size * kept) + floor);
    return lumps;
  };
  const Lumps base = LumpsOf(other_times, HUGE_VAL, less.requests(), grain_of(less));
  const Lumps samples{more.requests(), std::reduce(times.begin(), times.end()), grain_of(more)};
  if (Deviance(fitted(samples, side), fitted({base.requests, base.time, grain_of(less)},
                                             1 - side)) < kLeastDeviations * kLeastDeviations)
    return std::nullopt;
  for (const size_t capped : {times.size() / 2, times.size() / 10, size_t{0}}) {
    const double cap = times[std::max(capped, witnesses - 1)];
    const Lumps lumps = LumpsOf(times, cap, more.requests(), more.Grain(TimeKind::kCpu));
    if (RequestsDiffer(fitted(lumps, side), fitted(base, 1 - side))) return cap;
  }
  return std::nullopt;
}

}  // namespace spanprof
