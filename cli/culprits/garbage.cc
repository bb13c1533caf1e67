#include "cli/culprits/garbage.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "cli/culprits/work_log.h"
#include "cli/profile/cpu_facts.h"
#include "cli/profile/garbage_facts.h"

namespace spanprof {
namespace {

// How hard the collector was pressed. All programs allocate, so the less it was, the more unusual
// an allocation has to be to get the blame.
enum class Pressure : uint8_t { kNormal, kRaised, kSevere, kNever };

constexpr double kMegabyte = 1 << 20;

}  // namespace

// Tells the garbage of a job or of a heavy request from that of ordinary requests.
class GarbageSuspects {
 public:
  explicit GarbageSuspects(const ActivityProfile& profile)
      : facts_(*profile.garbage), log_(profile, facts_.allocations) {
    for (const Work& work : log_.works()) {
      if (work.kind == Work::Kind::kRequests) bytes_of_requests_ += work.amount;
    }
    FindConcurrentCollector(profile);
  }

  [[nodiscard]] const WorkLog& log() const { return log_; }

  // Whether a stop outside the pauses was a wait for memory. A short one may be any safepoint,
  // unless the collector was hard at work.
  [[nodiscard]] bool IsStall(const Delay& delay, int64_t interval) const {
    constexpr int64_t kBefore = 200'000'000;
    const auto found = collecting_.find(delay.process);
    if (found == collecting_.end()) return false;
    const int64_t samples = std::ranges::upper_bound(found->second, delay.time.end) -
                            std::ranges::lower_bound(found->second, delay.time.start - kBefore);
    const bool is_long = delay.time.end - delay.time.start >= 2 * interval;
    return is_long ? samples != 0 : samples > kBefore / 10 / std::max<int64_t>(interval, 1);
  }

  // 0 unless the sampled object itself is large.
  [[nodiscard]] double LargeSize(const Sample& sample) const {
    const auto found = facts_.large_objects.find(std::pair(sample.thread, sample.time));
    return found == facts_.large_objects.end() ? 0 : static_cast<double>(found->second);
  }

  [[nodiscard]] Pressure SuspectFrom(const WorkSample& sample) const {
    const Work& work = log_.works()[sample.work];
    if (work.kind == Work::Kind::kJob) return Pressure::kRaised;
    if (work.kind == Work::Kind::kRequests) return RequestSuspectFrom(sample, work);
    // A server also allocates for each request before and after it.
    const bool is_ordinary = work.amount < kOrdinary * static_cast<double>(log_.request_count());
    return is_ordinary && LargeSize(sample) == 0 ? Pressure::kNever : Pressure::kRaised;
  }

 private:
  // For one request.
  static constexpr double kOrdinary = kMegabyte / 4;
  static constexpr double kAlwaysHeavy = 16 * kMegabyte;

  void FindConcurrentCollector(const ActivityProfile& profile) {
    ThreadId thread = 0;
    bool collects = false;
    for (const Observation& one : profile.activity.observations) {
      if (one.seen != ObservedState::kOnCpu) continue;
      if (std::exchange(thread, one.thread) != one.thread)
        collects = IsOfConcurrentCollector(profile.threads[thread].name);
      if (collects) collecting_[profile.threads.ProcessOf(thread)].push_back(one.start);
    }
    for (auto& [process, times] : collecting_) std::ranges::sort(times);
  }

  static bool IsHeavy(double bytes, double usual) {
    return bytes >= std::clamp(10 * usual, kOrdinary, kAlwaysHeavy);
  }

  [[nodiscard]] Pressure RequestSuspectFrom(const WorkSample& sample, const Work& work) const {
    // A few samples may stand for the bytes of many light requests.
    constexpr uint32_t kSamplesToTrust = 5;
    const auto mean = [](double bytes, uint64_t requests) {
      return requests == 0 ? kAlwaysHeavy : bytes / static_cast<double>(requests);
    };
    const double own = std::max(
        LargeSize(sample), sample.request_samples >= kSamplesToTrust ? sample.request_amount : 0);
    if (IsHeavy(own, mean(work.amount, work.requests))) return Pressure::kRaised;
    const double of_tag = work.requests == 0 ? 0 : mean(work.amount, work.requests);
    const double of_others =
        mean(bytes_of_requests_ - work.amount, log_.request_count() - work.requests);
    if (IsHeavy(of_tag, of_others)) return Pressure::kRaised;
    return of_tag >= kMegabyte || LargeSize(sample) != 0 ? Pressure::kSevere : Pressure::kNever;
  }

  const GarbageFacts& facts_;
  WorkLog log_;
  double bytes_of_requests_ = 0;
  // By process, the times of the CPU samples of a collector that makes threads wait for memory.
  std::map<size_t, std::vector<int64_t>> collecting_;
};

namespace {

// A pause or a stall, with the allocations that brought it on.
struct Shortage {
  std::span<const WorkSample> samples;
  Pressure pressure = Pressure::kNormal;
  bool is_proof_alone = false;  // or else a culprit must be behind another one too
  double weight = 0;
};

Pressure PressureOfPause(double pause, double stopped_share) {
  if (stopped_share >= 0.1 || pause >= 100'000'000) return Pressure::kSevere;
  const bool is_raised = stopped_share >= 0.05 || pause >= 50'000'000 ||
                         (stopped_share >= 0.01 && pause >= 10'000'000);
  return is_raised ? Pressure::kRaised : Pressure::kNormal;
}

class ShortageFinder {
 public:
  ShortageFinder(const GarbageSuspects& suspects, const ActivityProfile& profile)
      : suspects_(suspects), activity_(profile.activity), cpu_(*profile.cpu) {}

  void AddPause(const Delay& delay) {
    const auto found = activity_.gc_pauses_by_process.find(delay.process);
    if (found == activity_.gc_pauses_by_process.end()) return;
    const std::span<const Interval> pauses = found->second;
    const auto pause = std::ranges::upper_bound(pauses, delay.time.start, {}, &Interval::end);
    if (pause == pauses.end() || pause->start > delay.time.end) return;
    const auto [entry, added] = found_.try_emplace({delay.process, pause->start});
    if (added) entry->second = OfLastPause(delay.process, {pauses.begin(), pause + 1});
    entry->second.weight += delay.weight;
  }

  // A concurrent collection has no pause to tell when it began.
  void AddConcurrent(const Delay& delay, Pressure pressure) {
    constexpr int64_t kStep = 100'000'000;
    constexpr int64_t kLookBack = 1'000'000'000;
    const int64_t from = delay.time.start / kStep * kStep;
    Shortage& shortage = found_[{delay.process, from}];
    shortage.samples = AtLeastAFew(delay.process, {from - kLookBack, from + kStep});
    shortage.pressure = pressure;
    shortage.is_proof_alone = true;
    shortage.weight += delay.weight;
  }

  [[nodiscard]] const auto& found() const { return found_; }

 private:
  // Collections may follow one another with no allocation between them.
  [[nodiscard]] std::span<const WorkSample> AtLeastAFew(size_t process, Interval time) const {
    constexpr ptrdiff_t kFew = 16;
    const std::span<const WorkSample> all = suspects_.log().Of(process);
    const std::span<const WorkSample> within = suspects_.log().Within(process, time);
    const ptrdiff_t end = within.data() + within.size() - all.data();
    const ptrdiff_t count = std::clamp(kFew, std::ssize(within), end);
    return all.subspan(end - count, count);
  }

  // The object that did not fit is sampled only after the pause, once it is filled with zeros.
  [[nodiscard]] int64_t EndOfFailedAllocation(size_t process, const Interval& pause) const {
    constexpr int64_t kLongest = 500'000'000;
    constexpr double kNanosPerByte = 2;
    int64_t end = pause.end;
    for (const WorkSample& one : suspects_.log().Within(process, {end, end + kLongest})) {
      if (static_cast<double>(one.time - pause.end) < kNanosPerByte * suspects_.LargeSize(one))
        end = one.time;
    }
    return end;
  }

  [[nodiscard]] Shortage OfLastPause(size_t process, std::span<const Interval> pauses) const {
    const Interval& pause = pauses.back();
    const int64_t previous_end = pauses.size() == 1 ? 0 : pauses[pauses.size() - 2].end;
    const std::span<const WorkSample> samples =
        AtLeastAFew(process, {previous_end, EndOfFailedAllocation(process, pause)});
    if (samples.empty()) return {};
    int64_t from = std::min(samples.front().time, pause.start);
    if (pauses.size() != 1) from = std::min(from, previous_end);
    int64_t stopped = 0;
    for (auto one = pauses.rbegin(); one != pauses.rend() && one->start >= from; ++one)
      stopped += one->end - one->start;
    // What other processes added to the pause is not the garbage's doing. They leave the share as
    // it is, since they slow the allocations too.
    const double own = 1 - cpu_.At(process, std::midpoint(pause.start, pause.end)).taken_by_others;
    const double length = own * static_cast<double>(pause.end - pause.start);
    const double share = static_cast<double>(stopped) / static_cast<double>(pause.end - from + 1);
    return {.samples = samples,
            .pressure = PressureOfPause(length, share),
            .is_proof_alone = length >= 200'000'000};
  }

  const GarbageSuspects& suspects_;
  const Activity& activity_;
  const CpuFacts& cpu_;
  std::map<std::pair<size_t, int64_t>, Shortage> found_;  // by process and time
};

struct GarbageCharge {
  const WorkSample* sample;
  double weight;
};

// Nothing unless suspects made most of the garbage.
std::vector<GarbageCharge> ChargesFor(const Shortage& shortage, const GarbageSuspects& suspects) {
  std::vector<GarbageCharge> charges;
  double all = 0;
  double suspect = 0;
  for (const WorkSample& sample : shortage.samples) {
    const auto bytes = static_cast<double>(sample.value);
    all += bytes;
    if (suspects.SuspectFrom(sample) > shortage.pressure) continue;
    suspect += bytes;
    charges.push_back({&sample, bytes});
  }
  if (2 * suspect <= all) return {};
  for (GarbageCharge& charge : charges) charge.weight *= shortage.weight / all;
  return charges;
}

}  // namespace

std::vector<Blame> BlameForGarbage(const Case& cause, const Timeline& timeline) {
  const ActivityProfile& profile = timeline.profile();
  if (profile.garbage->allocations.empty() || cause.delays.empty()) return {};
  const GarbageSuspects& suspects = profile.garbage->suspects.Get(profile);
  ShortageFinder shortages(suspects, profile);
  double whole = 0;
  for (const Delay& delay : cause.delays) {
    whole += delay.weight;
    if (cause.kind == TimeKind::kRunnable) {
      shortages.AddConcurrent(delay, Pressure::kRaised);
    } else if (cause.frame != kSafepointFrame) {
      shortages.AddPause(delay);
    } else if (suspects.IsStall(delay, timeline.interval())) {
      shortages.AddConcurrent(delay, Pressure::kSevere);
    }
  }

  struct Record {
    double weight = 0;
    const Shortage* first = nullptr;
    bool is_proven = false;
  };
  std::vector<Record> by_work(suspects.log().works().size());
  std::vector<GarbageCharge> charges;
  double explained = 0;
  for (const auto& [key, shortage] : shortages.found()) {
    const std::vector<GarbageCharge> more = ChargesFor(shortage, suspects);
    if (!more.empty()) explained += shortage.weight;
    for (const GarbageCharge& charge : more) {
      Record& record = by_work[charge.sample->work];
      record.weight += charge.weight;
      if (record.first == nullptr) record.first = &shortage;
      record.is_proven |= shortage.is_proof_alone || record.first != &shortage;
      charges.push_back(charge);
    }
  }
  // With so few samples, a minor suspect has the majority now and then by chance.
  if (3 * explained < whole) return {};
  SampleBlames blames(Role::kAllocated);
  for (const GarbageCharge& charge : charges) {
    const Record& record = by_work[charge.sample->work];
    if (record.is_proven && 4 * record.weight >= explained)
      blames.Add(*charge.sample, charge.weight);
  }
  return std::move(blames).Take();
}

}  // namespace spanprof
