// Sums over the durations of a group of requests, and over the time that they spent in stops:
// GC pauses and freezes of the process (cli/timeline/stops.h).
#pragma once

#include <optional>

namespace spanprof {

class Durations {
 public:
  // The request stands for `weight` like it.
  void Add(double duration, double stopped, double weight);
  // Also for each request that met no stop, if Unstopped() will be asked for.
  void AddUnstopped(double duration, double weight);
  void Merge(const Durations& other);

  [[nodiscard]] double requests() const { return requests_; }
  [[nodiscard]] double total() const { return total_; }
  // Their variance over their mean.
  [[nodiscard]] double Dispersion() const;
  // How much longer a request took for each moment of its stops, from 0 to 1.
  [[nodiscard]] double CostOfStops() const;
  // What a request would typically take without stops. None without requests.
  [[nodiscard]] std::optional<double> Unstopped() const;

 private:
  double requests_ = 0;
  double total_ = 0;
  double squares_ = 0;
  double stopped_ = 0;
  double stopped_squares_ = 0;
  double products_ = 0;
  // Of those that met no stop.
  double unstopped_ = 0;
  double unstopped_logs_ = 0;
};

}  // namespace spanprof
