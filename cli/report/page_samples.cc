#include "cli/report/page_samples.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "cli/analysis/call_tree.h"
#include "cli/profile/garbage_facts.h"
#include "cli/report/page_heading.h"
#include "cli/timeline/idleness.h"

namespace spanprof {
namespace {

// The tables may fill up, so the heaviest go in first.
template <typename Key>
std::vector<std::pair<Key, int64_t>> HeaviestFirst(const std::map<Key, int64_t>& sums) {
  std::vector<std::pair<Key, int64_t>> rows(sums.begin(), sums.end());
  std::ranges::stable_sort(rows, std::greater(), &std::pair<Key, int64_t>::second);
  return rows;
}

void AddUpTo(int64_t& sum, int64_t amount) { sum = std::min(sum + amount, jfr::kMaxNanos); }

// Many of a profile's stacks may share one of the page's.
class SampleRows {
 public:
  void Add(uint32_t stack, TimeKind kind, bool idle, int64_t amount) {
    AddUpTo(sums_[{stack, kind, idle}], amount);
  }

  void WriteTo(PageData& page, bool timed) const {
    page.json["countsSamples"] = !timed;
    PageTable& rows = page.AddTable("samples", {"stack", "kind", "idle", "amount"});
    for (const auto& [key, amount] : sums_)
      rows.AddRow(std::get<0>(key), std::get<1>(key), int{std::get<2>(key)}, amount);
  }

 private:
  std::map<std::tuple<uint32_t, TimeKind, bool>, int64_t> sums_;
};

}  // namespace

void AddThreadTimes(const ActivitySelection& selection, const Timeline& timeline, PageData& page) {
  const Interval window = WindowOf(selection);
  std::map<std::pair<TimeKind, StackId>, int64_t> sums;
  for (const Slice& whole : timeline.slices()) {
    const std::optional<Slice> slice = Cut(whole, window.start, window.end, true);
    if (slice && selection.KeepsTime(slice->thread, slice->start, slice->end))
      AddUpTo(sums[{slice->kind, slice->stack}], slice->weight);
  }
  SampleRows rows;
  for (const auto& [key, time] : HeaviestFirst(sums)) {
    const auto [kind, stack] = key;
    const bool idle =
        kind != TimeKind::kCpu && BlamesCode(kind) && LooksIdle(page.profile.stacks, stack, kind);
    rows.Add(page.stacks.Add(stack), kind, idle, time);
  }
  rows.WriteTo(page, true);
}

void AddSamples(const SampleSelection& selection, PageData& page) {
  const SampleProfile& profile = selection.profile();
  const Unit unit = profile.unit == Unit::kNanoseconds ? Unit::kNanoseconds : Unit::kNone;
  const std::vector<Weight> weights = WeighStacks(profile);
  std::map<StackId, int64_t> sums;
  for (StackId stack = 0; stack < weights.size(); ++stack) {
    if (weights[stack].count != 0) sums[stack] = weights[stack].amount(unit);
  }
  page.json["kinds"] = nlohmann::json::array({PageText(selection.event())});
  SampleRows rows;
  for (const auto& [stack, amount] : HeaviestFirst(sums))
    rows.Add(page.stacks.Add(stack), {}, false, amount);
  rows.WriteTo(page, unit == Unit::kNanoseconds);
}

void AddAllocations(const ActivitySelection& selection, const PageTags* tags, PageData& page) {
  constexpr int kAllThreads = -1;
  std::vector<Sample> samples = selection.profile().garbage->allocations;
  std::erase_if(samples, [&](const Sample& sample) {
    return !selection.KeepsTime(sample.thread, sample.time, sample.time) ||
           !selection.KeepsStack(sample.stack);
  });
  if (samples.empty()) return;
  const Coverage coverage =
      tags == nullptr ? Coverage()
                      : Join(selection.spans_of_any_latency(), selection.traces(), samples);
  const bool needs_span = !selection.filter().tags.empty() || selection.trace();
  std::map<std::pair<int, StackId>, int64_t> sums;
  ForEachWithTags(coverage, samples.size(), [&](size_t index, std::span<const TagId> around) {
    std::set<int> places;
    for (const TagId tag : around) places.insert(static_cast<int>(tags->PlaceOf(tag)));
    if (!needs_span || !places.empty()) places.insert(kAllThreads);
    for (const int place : places)
      AddUpTo(sums[{place, samples[index].stack}], samples[index].value);
  });
  std::map<std::pair<int, uint32_t>, int64_t> on_page;
  for (const auto& [key, bytes] : HeaviestFirst(sums))
    AddUpTo(on_page[{key.first, page.stacks.Add(key.second)}], bytes);
  if (on_page.empty()) return;
  PageTable& rows = page.AddTable("allocations", {"tag", "stack", "amount"});
  for (const auto& [key, bytes] : on_page) rows.AddRow(key.first, key.second, bytes);
}

}  // namespace spanprof
