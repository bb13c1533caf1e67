#include "cli/why/durations.h"

#include <algorithm>
#include <cmath>

namespace spanprof {

void Durations::Add(double duration, double stopped, double weight) {
  requests_ += weight;
  total_ += weight * duration;
  squares_ += weight * duration * duration;
  stopped_ += weight * stopped;
  stopped_squares_ += weight * stopped * stopped;
  products_ += weight * duration * stopped;
}

void Durations::AddUnstopped(double duration, double weight) {
  unstopped_ += weight;
  unstopped_logs_ += weight * std::log(1 + std::max(duration, 0.0));
}

void Durations::Merge(const Durations& other) {
  requests_ += other.requests_;
  total_ += other.total_;
  squares_ += other.squares_;
  stopped_ += other.stopped_;
  stopped_squares_ += other.stopped_squares_;
  products_ += other.products_;
  unstopped_ += other.unstopped_;
  unstopped_logs_ += other.unstopped_logs_;
}

double Durations::Dispersion() const {
  return total_ > 0 ? std::max((squares_ / total_) - (total_ / requests_), 0.0) : 0;
}

// The slope of a regression. Stops that are all alike tell nothing, and count in full.
double Durations::CostOfStops() const {
  if (requests_ == 0) return 1;
  const double variance = stopped_squares_ - (stopped_ * stopped_ / requests_);
  const double covariance = products_ - (total_ * stopped_ / requests_);
  return variance > stopped_squares_ / 1e6 ? std::clamp(covariance / variance, 0.0, 1.0) : 1;
}

// If enough requests met no stop, their geometric mean, which a long tail hardly moves.
std::optional<double> Durations::Unstopped() const {
  if (requests_ == 0) return std::nullopt;
  if (unstopped_ >= requests_ / 10) return std::expm1(unstopped_logs_ / unstopped_);
  return (total_ - (CostOfStops() * stopped_)) / requests_;
}

}  // namespace spanprof
