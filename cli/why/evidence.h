// Whether two groups of requests differ in some of their time by more than chance.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "cli/why/time_breakdown.h"

namespace spanprof {

// Chance goes this many standard deviations one way once in 10,000 times.
inline constexpr double kSampleZScore = 3.72;

struct RequestGroup {
  const TimeBreakdown* breakdown;
  const Profile* profile;
};

// The time that one of the two groups spent in one stack.
struct StackTime {
  size_t side;
  TimeBreakdown::Key key;
  const TimeBreakdown::Entry* entry;
};
using StackTimes = std::span<const StackTime* const>;

// What one request has of several stacks.
struct RequestSum {
  uint32_t request;
  float duration;
  double time;
};
// In order of request.
std::vector<RequestSum> TimesOf(StackTimes stacks, size_t side);

// There are two sources of noise: where the samples fell, and which requests were recorded. For
// the second, the samples of one long wait are one piece of evidence, not many.
// Index 0 is the base group. If that is empty, any time with enough samples counts.
class Evidence {
 public:
  explicit Evidence(const std::array<RequestGroup, 2>& groups) : groups_(groups) {}

  [[nodiscard]] const RequestGroup& group(size_t side) const { return groups_[side]; }
  [[nodiscard]] bool has_base() const { return groups_[0].breakdown->count() != 0; }

  // The frame of a stop or of a queue; otherwise empty.
  [[nodiscard]] std::string_view MarkerOf(const StackTime& time) const;

  [[nodiscard]] std::array<double, 2> PerRequest(StackTimes stacks) const;
  [[nodiscard]] double Change(StackTimes stacks) const;
  [[nodiscard]] static std::array<double, 2> Samples(StackTimes stacks);

  // Whether the change is beyond chance, and either at least `min_change` per request or most of
  // the delay of many slow requests.
  [[nodiscard]] bool IsSignificant(StackTimes stacks, double min_change) const;

  // The lowest cap on each request's time under which the change still is beyond chance.
  [[nodiscard]] std::optional<double> SignificantCap(StackTimes stacks) const;

 private:
  [[nodiscard]] bool DelaysManyRequests(StackTimes stacks, double usual) const;

  std::array<RequestGroup, 2> groups_;
};

}  // namespace spanprof
