#pragma once

#include <vector>

#include "cli/profile/span.h"

namespace spanprof {

// A sample of bounded size, which does not depend on the order of the requests.
class RequestSample {
 public:
  struct Pick {
    Span request;
    double stands_for;
  };

  static constexpr size_t kMostPicks = 2000;

  explicit RequestSample(size_t most_picks = kMostPicks) : most_picks_(most_picks) {}

  // The chance of being picked grows with `size`.
  void Add(const Span& request, double size);
  void Merge(const RequestSample& other);
  // By start.
  [[nodiscard]] std::vector<Pick> Picks() const;

 private:
  struct Entry {
    Span request;
    double size;
    double priority;
  };

  void Add(const Entry& entry);
  // Leaves those to pick, and after them the one that sets their weights, if there are more.
  void KeepHighest(std::vector<Entry>& entries) const;

  size_t most_picks_;
  std::vector<Entry> entries_;
  double least_priority_ = 0;  // of any that may still be picked
};

}  // namespace spanprof
