#include "cli/why/gain.h"

#include <algorithm>
#include <initializer_list>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "cli/jfr/huge_pages.h"
#include "cli/profile/parallel.h"
#include "cli/why/remainders.h"
#include "common/duration_bins.h"

namespace spanprof {
namespace {

// Some of a request's time. Sums of integers do not depend on their order.
struct SeenTime {
  int64_t duration = 0;  // of the request
  int64_t timed = 0;
  int64_t sampled = 0;
  // The parts of those in which it waited its turn.
  int64_t queued = 0;
  int64_t starved = 0;
  int64_t usual = 0;  // the sampled part in work that undelayed requests do too
};

// By request. In a busy server each has some time in a queue, and few have any other.
class SeenTimes {
 public:
  explicit SeenTimes(size_t requests) : places_(requests) {}

  // For those that are about to get a time.
  void Reserve(size_t count) { ReserveInHugePages(times_, 1 + std::min(count, places_.size())); }
  SeenTime& Edit(size_t request) {
    if (places_[request] == 0) {
      places_[request] = times_.size();
      times_.emplace_back();
    }
    return times_[places_[request]];
  }

  [[nodiscard]] bool Has(size_t request) const { return places_[request] != 0; }
  const SeenTime& operator[](size_t request) const { return times_[places_[request]]; }
  [[nodiscard]] size_t size() const { return places_.size(); }

 private:
  std::vector<uint32_t> places_;
  std::vector<SeenTime> times_{1};  // the first is for all that have none
};

// Causes that one fix removes. The first is the one that is asked about.
using CauseGroup = std::span<const Cause* const>;

using UsualWork = absl::flat_hash_set<std::pair<TimeKind, StackId>>;

UsualWork UsualWorkOf(const TimeBreakdown& normal) {
  UsualWork work;
  for (const auto& [key, entry] : normal.entries()) {
    if (entry.baseline && BlamesCode(key.kind)) work.emplace(key.kind, key.stack);
  }
  return work;
}

// With no `causes`, all time counts. The requests of each group are numbered on from the last's.
SeenTimes SeenTimesOf(std::initializer_list<const TimeBreakdown*> groups, CauseGroup causes,
                      const UsualWork& usual) {
  struct Source {
    const TimeBreakdown::Key* key;
    const TimeBreakdown::Entry* entry;
    size_t first_request;
  };
  std::vector<Source> sources;
  size_t requests = 0;
  size_t parts = 0;
  for (const TimeBreakdown* group : groups) {
    for (const auto& [key, entry] : group->entries()) {
      const Slice like{.samples = key.exact ? 0U : 1U, .stack = key.stack, .kind = key.kind};
      const auto holds = [&](const Cause* cause) { return cause->slices.Holds(like); };
      if (!causes.empty() && std::ranges::none_of(causes, holds)) continue;
      sources.push_back({&key, &entry, requests});
      parts += entry.by_request.size();
    }
    requests += group->ends().size();
  }
  SeenTimes times(requests);
  times.Reserve(parts);
  for (const auto& [key, entry, first_request] : sources) {
    const bool is_usual = usual.contains(std::pair(key->kind, key->stack));
    const bool is_timed = key->exact && !key->thinned;
    for (const TimeBreakdown::RequestTime& part : entry->by_request) {
      SeenTime& time = times.Edit(first_request + part.request);
      time.duration = jfr::ClampNanos(part.duration);
      const auto add = [&](int64_t& sum) {
        sum = std::min(sum + jfr::ClampNanos(part.time), jfr::kMaxNanos);
      };
      add(is_timed ? time.timed : time.sampled);
      if (is_timed && key->kind == TimeKind::kQueue) add(time.queued);
      if (!is_timed && key->kind == TimeKind::kRunnable) add(time.starved);
      if (!is_timed && is_usual) add(time.usual);
    }
  }
  return times;
}

struct SeenRequest {
  int64_t start;
  uint32_t number;  // in SeenTimes
};

// Requests that a cause holds up are set free together, and then they and those that come next wait
// for threads and CPUs. That goes with the cause.
class PileUps {
 public:
  // If `is_shared`, the cause befalls whichever requests are under way.
  PileUps(int64_t usual, int64_t normal_below, bool is_shared)
      : usual_(usual), normal_below_(normal_below), is_shared_(is_shared) {}

  // Whether the request is in one. Ask for each, in order of start.
  bool Include(int64_t start, const SeenTime& all, const SeenTime& cause) {
    const int64_t end = start + all.duration;
    const int64_t in_line = (all.queued - cause.queued) + (all.starved - cause.starved);
    const auto is_delayed_by = [&](int64_t time) {
      return time > 0 && all.duration >= normal_below_ && time >= (all.duration - usual_) / 2;
    };
    if (is_delayed_by(cause.timed + cause.sampled)) {
      until_ = std::max(until_, end);
      // Beyond that, a queue is taken to have a reason of its own.
      latest_ = std::max(latest_, end + all.duration);
      return true;
    }
    if ((in_line == 0 && !is_shared_) || start >= until_) return false;
    if (is_delayed_by(in_line)) until_ = std::max(until_, std::min(end, latest_));
    return true;
  }

 private:
  int64_t usual_;
  int64_t normal_below_;
  bool is_shared_;
  int64_t until_ = -jfr::kMaxNanos;
  int64_t latest_ = -jfr::kMaxNanos;
};

// Rounded to bins, so that a crowd of requests has few of these.
struct RequestShape {
  using Bin = uint16_t;

  static RequestShape Of(const SeenTime& all, const SeenTime& cause, bool piled_up) {
    const auto bin = [](int64_t time) { return static_cast<Bin>(BinOf(time)); };
    const int64_t timed = std::min(all.timed, all.duration);
    const int64_t timed_cause = std::min(cause.timed, timed);
    const int64_t queued = std::min(all.queued - cause.queued, timed - timed_cause);
    return {.duration = bin(all.duration),
            .timed_cause = bin(timed_cause),
            .queued = bin(queued),
            .timed_other = bin(timed - timed_cause - queued),
            .untimed = bin(all.duration - timed),
            .cause_samples = bin(cause.sampled),
            .other_samples = bin(all.sampled - cause.sampled),
            .starved = bin(all.starved - cause.starved),
            .piled_up = piled_up};
  }

  auto operator<=>(const RequestShape&) const = default;
  template <typename H>
  friend H AbslHashValue(H hash, const RequestShape& shape) {
    const auto pack = [](uint64_t a, uint64_t b, uint64_t c, uint64_t d) {
      return a << 48 | b << 32 | c << 16 | d;
    };
    return H::combine(std::move(hash),
                      pack(shape.duration, shape.timed_cause, shape.queued, shape.timed_other),
                      pack(shape.untimed, shape.cause_samples, shape.other_samples, shape.starved));
  }

  Bin duration;
  Bin timed_cause;
  Bin queued;
  Bin timed_other;
  Bin untimed;
  Bin cause_samples;
  Bin other_samples;
  Bin starved;
  bool piled_up;
};
using ShapeCounts = absl::flat_hash_map<RequestShape, uint64_t>;

// Bins are 1.6% to 3.1% wide.
double MiddleOfBin(RequestShape::Bin bin) { return static_cast<double>(LeastOfBin(bin)) * 1.01; }

// Whether even the quickest quarter of the requests spend a tenth of their time in the cause.
bool IsUsualWork(std::span<const LikeRequests> requests) {
  double left = 0;
  for (const LikeRequests& like : requests) left += like.count / 4;
  double cause = 0;
  double all = 0;
  for (size_t index = 0; index < requests.size(); ++index) {
    const LikeRequests& like = requests[index];
    if (left <= 0 && like.duration > requests[index - 1].duration) break;
    left -= like.count;
    cause += like.count * (like.timed_cause + like.cause_samples);
    all += like.count * like.duration;
  }
  return cause >= all / 10;
}

// The method that most of a cause is blamed on; null if there is none.
const Culprit* ChiefCulprit(const Cause& cause) {
  if (cause.trail.culprits.empty()) return nullptr;
  const Culprit& first = cause.trail.culprits[0];
  return first.share >= 0.5 && !first.frame.empty() && !first.frame.starts_with('[') ? &first
                                                                                     : nullptr;
}

// Whether it comes from outside the requests that it delays.
bool IsSharedCause(const Cause& cause) {
  const Culprit* const culprit = ChiefCulprit(cause);
  return cause.kind == TimeKind::kGc || (culprit != nullptr && culprit->role != Role::kRanTask);
}

// Hung requests and those that ended have a cause each, for one thing. And a wait in a monitor ends
// with a wait for its lock.
bool AreOneCause(const Cause& cause, const Cause& other) {
  const auto kind_of = [](const Cause& one) {
    return one.kind == TimeKind::kLock && !one.stack.names().empty() &&
                   one.stack.names()[0].starts_with("java.lang.Object.wait")
               ? TimeKind::kWait
               : one.kind;
  };
  return cause.frame == other.frame && kind_of(cause) == kind_of(other);
}

// Also if `other` is the culprit's own work, as when one request loads what the others wait for.
bool HasCulpritOf(const Cause& cause, const Cause& other) {
  const Culprit* const culprit = ChiefCulprit(cause);
  if (culprit == nullptr) return false;
  if (const Culprit* const others = ChiefCulprit(other)) return others->frame == culprit->frame;
  return !other.trail.sought && other.kind == culprit->kind &&
         std::ranges::count(other.stack.names(), culprit->frame) != 0;
}

class GainPredictor {
 public:
  GainPredictor(const TagRequests& tag, const TagFinding& finding)
      : tag_(tag),
        finding_(finding),
        normal_below_(std::min(tag.split.baseline_below, tag.split.slow_from)),
        usual_work_(UsualWorkOf(tag.breakdowns.normal)),
        times_(PartsOf({})),
        hung_times_(SeenTimesOf({&tag.hung_breakdown}, {}, {})) {
    std::vector<uint64_t> seen_by_bin(BinOf(UINT64_MAX) + 1);
    seen_.reserve(times_.size());
    uint32_t number = 0;
    for (const TimeBreakdown* group : {&tag.breakdowns.normal, &tag.breakdowns.slow}) {
      for (const int64_t end : group->ends()) {
        if (times_.Has(number)) {
          seen_.push_back({end - times_[number].duration, number});
          ++seen_by_bin[BinOf(times_[number].duration)];
        }
        ++number;
      }
    }
    const auto tie_breaker = [&](const SeenRequest& request) {
      const SeenTime& time = times_[request.number];
      return std::tuple(time.duration, time.timed, time.sampled);
    };
    std::ranges::stable_sort(seen_, [&](const SeenRequest& left, const SeenRequest& right) {
      return left.start != right.start ? left.start < right.start
                                       : tie_breaker(left) < tie_breaker(right);
    });
    for (const auto& [least, count] : tag.bins) {
      if (const uint64_t seen = seen_by_bin[BinOf(least)]; count > seen)
        unseen_[RequestShape::Of({.duration = least}, {}, false)] = count - seen;
    }
  }

  [[nodiscard]] int64_t P99Without(CauseGroup causes) const {
    const std::vector<LikeRequests> requests = ListRequests(causes);
    const double freed = ShareOfHung(causes);
    std::vector<LikeRequests> hung;
    hung.reserve(tag_.hung.size());
    for (const Span& span : tag_.hung)
      hung.push_back({.count = 1 - freed, .duration = static_cast<double>(span.duration())});
    const bool is_backlog =
        finding_.backlogged && std::ranges::count(causes, TimeKind::kQueue, &Cause::kind) != 0;
    const int64_t p99 = P99OfRemainders({.requests = requests,
                                         .normal_below = static_cast<double>(normal_below_),
                                         .is_usual_work = !is_backlog && IsUsualWork(requests),
                                         .hung = hung,
                                         .freed = freed * static_cast<double>(hung.size())});
    // Less of a change is no more than the rounding.
    return p99 < finding_.p99 - (finding_.p99 / 25) ? p99 : finding_.p99;
  }

 private:
  [[nodiscard]] SeenTimes PartsOf(CauseGroup causes) const {
    return SeenTimesOf({&tag_.breakdowns.normal, &tag_.breakdowns.slow}, causes, usual_work_);
  }

  [[nodiscard]] ShapeCounts CountShapes(CauseGroup causes) const {
    const SeenTimes parts = PartsOf(causes);
    ShapeCounts counts = unseen_;
    const bool is_shared = IsSharedCause(*causes[0]);
    const int64_t usual = is_shared ? MeanUsualWork(parts) : jfr::kMaxNanos;
    PileUps pile_ups(finding_.normal_mean, normal_below_, is_shared);
    for (const auto& [start, number] : seen_) {
      SeenTime all = times_[number];
      const SeenTime& part = parts[number];
      // The crowd moves on together, and then also waits its turn at a database or another service.
      all.starved += std::max<int64_t>(all.usual - part.usual - usual, 0);
      ++counts[RequestShape::Of(all, part, pile_ups.Include(start, all, part))];
    }
    return counts;
  }

  // In a normal request, beside the cause's `parts`.
  [[nodiscard]] int64_t MeanUsualWork(const SeenTimes& parts) const {
    double time = 0;
    for (const auto& [start, number] : seen_) {
      if (times_[number].duration < normal_below_)
        time += static_cast<double>(times_[number].usual - parts[number].usual);
    }
    uint64_t count = 0;
    for (const DurationBin& bin : tag_.bins) count += bin.least < normal_below_ ? bin.count : 0;
    return jfr::ClampNanos(time / static_cast<double>(std::max<uint64_t>(count, 1)));
  }

  [[nodiscard]] std::vector<LikeRequests> ListRequests(CauseGroup causes) const {
    const Cause& cause = *causes[0];
    const ShapeCounts counts = CountShapes(causes);
    uint64_t quiet = 0;
    for (const auto& [shape, count] : counts) quiet += shape.piled_up ? 0 : count;
    const bool has_quiet_times = quiet >= tag_.ended_count / 5;
    std::vector<std::pair<RequestShape, uint64_t>> sorted(counts.begin(), counts.end());
    std::ranges::sort(sorted);
    std::vector<LikeRequests> requests;
    requests.reserve(sorted.size());
    for (const auto& [shape, count] : sorted) {
      const double cause_samples =
          cause.kind == TimeKind::kUnexplained
              ? std::max(MiddleOfBin(shape.untimed) - MiddleOfBin(shape.other_samples), 0.0)
              : MiddleOfBin(shape.cause_samples);
      const bool is_slow = std::cmp_greater_equal(LeastOfBin(shape.duration), tag_.split.slow_from);
      const TimeBreakdown& group = is_slow ? tag_.breakdowns.slow : tag_.breakdowns.normal;
      const double period = std::max(group.SamplePeriod(cause.kind), 1.0);
      requests.push_back({.count = static_cast<double>(count),
                          .duration = MiddleOfBin(shape.duration),
                          .timed_cause = MiddleOfBin(shape.timed_cause),
                          .queued = MiddleOfBin(shape.queued),
                          .timed_other = MiddleOfBin(shape.timed_other),
                          .untimed = MiddleOfBin(shape.untimed),
                          .cause_samples = cause_samples,
                          .other_samples = MiddleOfBin(shape.other_samples),
                          .starved = MiddleOfBin(shape.starved),
                          .cause_period = period,
                          .other_period = group.SamplePeriod(TimeKind::kWait),
                          .is_thinned = period > 1.5 * group.SamplePeriod(TimeKind::kCpu),
                          .piled_up = shape.piled_up && has_quiet_times});
    }
    return requests;
  }

  // A hung request would have ended if most of what was seen of it is the cause.
  [[nodiscard]] double ShareOfHung(CauseGroup causes) const {
    const Cause& cause = *causes[0];
    if (cause.kind == TimeKind::kUnexplained) return cause.open ? 1 : 0;
    const SeenTimes parts = SeenTimesOf({&tag_.hung_breakdown}, causes, {});
    double seen = 0;
    double freed = 0;
    for (size_t number = 0; number < parts.size(); ++number) {
      const SeenTime& all = hung_times_[number];
      seen += hung_times_.Has(number) ? 1 : 0;
      freed += parts[number].timed + parts[number].sampled > (all.timed + all.sampled) / 2 ? 1 : 0;
    }
    return freed / std::max(seen, 1.0);
  }

  const TagRequests& tag_;
  const TagFinding& finding_;
  const int64_t normal_below_;
  const UsualWork usual_work_;
  const SeenTimes times_;
  const SeenTimes hung_times_;
  // The ended requests that have a sample or a timed wait, by start.
  std::vector<SeenRequest> seen_;
  ShapeCounts unseen_;  // the others
};

}  // namespace

void PredictGains(const TagRequests& tag, const TagFinding& finding,
                  std::span<Cause* const> causes) {
  // If no request has ever ended, nothing tells how long one takes.
  if (causes.empty() || tag.bins.empty()) return;
  const GainPredictor predictor(tag, finding);
  const auto predict = [&](size_t, size_t index) {
    Cause* const cause = causes[index];
    std::vector<const Cause*> group = {cause};
    for (const Cause* other : causes) {
      if (other == cause) continue;
      const bool is_twin = AreOneCause(*cause, *other);
      if (!is_twin && !HasCulpritOf(*cause, *other) && !HasCulpritOf(*other, *cause)) continue;
      group.push_back(other);
      cause->causes_along += is_twin ? 0 : 1;
    }
    cause->p99_without = predictor.P99Without(group);
  };
  // Tags are taken side by side already, but one may have nearly all requests.
  constexpr uint64_t kManyRequests = 100'000;
  if (tag.ended_count >= kManyRequests) return ParallelFor(causes.size(), predict);
  for (size_t index = 0; index < causes.size(); ++index) predict(0, index);
}

}  // namespace spanprof
