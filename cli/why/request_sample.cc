#include "cli/why/request_sample.h"

#include <algorithm>
#include <random>
#include <ranges>
#include <tuple>

namespace spanprof {
namespace {

// In (0, 1], and the same in every run.
double LotOf(const Span& request) {
  std::minstd_rand mixer(
      (static_cast<uint64_t>(request.start ^ (request.end << 20)) * 0x9E3779B97F4A7C15) >> 33);
  return static_cast<double>(mixer()) / std::minstd_rand::max();
}

}  // namespace

[[gnu::flatten]] void RequestSample::Add(const Span& request, double size) {
  Add({request, size, size / LotOf(request)});
}

// Priority sampling: the highest are kept, and one more, which sets their weights.
void RequestSample::Add(const Entry& entry) {
  if (entry.priority <= least_priority_) return;
  entries_.push_back(entry);
  if (entries_.size() < 2 * most_picks_) return;
  KeepHighest(entries_);
  least_priority_ = entries_.back().priority;
}

void RequestSample::KeepHighest(std::vector<Entry>& entries) const {
  if (entries.size() <= most_picks_) return;
  std::ranges::nth_element(entries, entries.begin() + static_cast<ptrdiff_t>(most_picks_),
                           std::greater(), &Entry::priority);
  entries.resize(most_picks_ + 1);
}

void RequestSample::Merge(const RequestSample& other) {
  for (const Entry& entry : other.entries_) Add(entry);
}

std::vector<RequestSample::Pick> RequestSample::Picks() const {
  std::vector<Entry> highest = entries_;
  KeepHighest(highest);
  const double bar = highest.size() > most_picks_ ? highest.back().priority : 0;
  std::vector<Pick> picks;
  for (const Entry& entry : highest | std::views::take(most_picks_))
    picks.push_back({entry.request, std::max(bar / entry.size, 1.0)});
  std::ranges::sort(picks, {}, [](const Pick& pick) {
    return std::tuple(pick.request.start, pick.request.end, pick.request.thread);
  });
  return picks;
}

}  // namespace spanprof
