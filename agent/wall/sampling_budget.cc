#include "agent/wall/sampling_budget.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "agent/signal/fingerprint.h"

namespace spanprof::agent {
namespace {

// For each tick, so that a shorter interval buys more samples.
constexpr std::chrono::nanoseconds kLeastAllowance = std::chrono::microseconds(100);
constexpr double kShareOfCore = 0.01;
constexpr double kShareOfProcess = 0.0125;
// Full detail is worth more than the allowance, if that much more is enough for it.
constexpr int kFactorForFullDetail = 3;
// What is not spent is saved, and may pay for full detail in a burst.
constexpr int kTicksToSave = 192;
// Thinning a burst of long waits saves little, since only a wait's first sample is costly.
constexpr int kTicksInBurst = 4;
constexpr uint64_t kLongestStride = 1 << 24;
// More samples of one class would add little to what is known of it.
constexpr uint64_t kMostSamplesInClass = 16;
// Missed ticks are made up for within this many, by the threads that wait then.
constexpr uint64_t kTicksToMakeUp = 64;
constexpr size_t kRememberedTicks = kTicksToMakeUp + 1;
// Up to this stride, a crowd has so many samples that chance adds little to its total's error.
constexpr uint32_t kLongestStrideWithoutLots = 64;

}  // namespace

SamplingBudget::SamplingBudget(Nanos interval) : interval_(interval), missed_(kRememberedTicks) {
  SetProcessLoad(0);
  savings_ = kTicksToSave * allowance_;
}

uint8_t SamplingBudget::ClassOf(uint64_t age_in_intervals) {
  return std::min<size_t>(std::bit_width(age_in_intervals),
                          std::tuple_size_v<decltype(classes_)> - 1);
}

void SamplingBudget::SetProcessLoad(double cores) {
  const double share = std::max(kShareOfCore, kShareOfProcess * cores);
  allowance_ = std::max(kLeastAllowance, std::chrono::duration_cast<Nanos>(interval_ * share));
}

void SamplingBudget::BeginTick(uint64_t missed, bool disturbed, Nanos spent) {
  const Missed before = missed_[tick_ % kRememberedTicks];
  missed_[++tick_ % kRememberedTicks] = {
      .all = before.all + missed, .undisturbed = before.undisturbed + (disturbed ? 0 : missed)};
  if (disturbed && missed != 0) last_disturbance_ = missed;
  savings_ = std::clamp(savings_ + ((is_crowded_ ? 1 : kFactorForFullDetail) * allowance_) - spent,
                        -kTicksToSave * allowance_ / 2, kTicksToSave * allowance_);
  for (AgeClass& age_class : classes_) age_class.threads = 0;
}

void SamplingBudget::Plan() {
  const auto demand = [](const AgeClass& one) { return one.cost * one.threads; };
  std::array<AgeClass*, std::tuple_size_v<decltype(classes_)>> by_demand{};
  Nanos total{};
  for (size_t index = 0; index < classes_.size(); ++index) {
    by_demand[index] = &classes_[index];
    total += demand(classes_[index]);
  }
  is_crowded_ = total > kFactorForFullDetail * allowance_;
  if (total <= (kFactorForFullDetail * allowance_) + (savings_ / kTicksInBurst)) {
    for (AgeClass& one : classes_) one.stride = 1;
    return;
  }

  std::ranges::sort(by_demand, {}, [&](const AgeClass* one) { return demand(*one); });
  // Slowly, since a thread's odds must not depend on its own last sample. Debts do not count: with
  // cold caches a tick can cost its allowance before the first sample, and would then be for
  // nothing.
  Nanos left = allowance_ + (std::max(savings_, Nanos()) / kTicksToSave);
  int64_t sharing = std::ssize(by_demand);
  for (AgeClass* one : by_demand) {
    const Nanos share =
        std::clamp<Nanos>(left / sharing--, Nanos(1), one->cost * kMostSamplesInClass);
    one->AdaptStride(std::chrono::duration<double>(demand(*one)) / share);
    left -= demand(*one) / one->stride;
  }
}

// Each change adds error, so the stride follows the usual need unless the present one is far off.
void SamplingBudget::AgeClass::AdaptStride(double need) {
  constexpr double kSmoothing = 16;
  const bool is_far_off = need > 2.0 * stride || need < stride / 8.0 || need <= 1;
  usual_need = is_far_off ? need : usual_need + ((need - usual_need) / kSmoothing);
  if (is_far_off || usual_need > stride || usual_need < stride / 2.5)
    stride =
        std::bit_ceil(std::clamp<uint64_t>(std::llround(std::ceil(usual_need)), 1, kLongestStride));
}

uint32_t SamplingBudget::least_stride() const {
  uint32_t least = 0;
  for (const AgeClass& one : classes_) {
    if (one.threads != 0) least = least == 0 ? one.stride : std::min(least, one.stride);
  }
  return std::max<uint32_t>(least, 1);
}

// Strides are powers of two, so that a thread keeps its rhythm when they change.
uint32_t SamplingBudget::StrideIfDue(uint8_t age_class, uint32_t period, uint64_t phase) {
  AgeClass& own = classes_[age_class];
  const uint32_t stride = std::max(own.stride, period);
  // A span that is younger than its stride has no rhythm to keep.
  if (stride > std::max(kLongestStrideWithoutLots, uint32_t{1} << age_class))
    return own.lots.Draw(static_cast<double>(period) / stride, Fingerprint(phase, tick_)) ? stride
                                                                                          : 0;
  const int shift = std::countr_zero(period);
  return (((tick_ >> shift) + phase) & ((stride >> shift) - 1)) == 0 ? stride : 0;
}

bool SamplingBudget::Lots::Draw(double odds, uint64_t luck) {
  if (!winning_place_) winning_place_ = std::ldexp(static_cast<double>(luck), -64);
  place_ += odds;
  if (place_ < *winning_place_) return false;
  place_ -= 1;
  winning_place_.reset();
  return true;
}

void SamplingBudget::Charge(uint8_t age_class, Nanos cost) {
  constexpr int kSmoothing = 8;
  Nanos& usual = classes_[age_class].cost;
  // One odd look, as with a page fault, says little of the next.
  usual += (std::min<Nanos>(cost, (4 * usual) + kLeastAllowance / 4) - usual) / kSmoothing;
  usual = std::max(usual, Nanos(1));
}

uint64_t SamplingBudget::WeightOf(uint32_t stride, bool seen_before) const {
  const uint64_t window = std::min<uint64_t>(stride, kTicksToMakeUp);
  const Missed& now = missed_[tick_ % kRememberedTicks];
  const Missed& then = missed_[(tick_ - std::min(tick_, window)) % kRememberedTicks];
  const bool outlasts = seen_before || stride > last_disturbance_;
  const uint64_t missed = outlasts ? now.all - then.all : now.undisturbed - then.undisturbed;
  return stride + (missed * stride / window);
}

}  // namespace spanprof::agent
