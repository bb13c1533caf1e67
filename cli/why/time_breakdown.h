// The time of a group of requests, added up by kind and stack.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "cli/analysis/span_source.h"
#include "cli/timeline/timeline.h"
#include "cli/why/durations.h"

namespace spanprof {

// Fewer samples than this prove nothing.
inline constexpr double kLeastSamples = 5;

// A request is slow or normal. The baseline is those normal ones that are not even a little
// delayed. What output calls a usual request is a normal one, unless all are slow.
enum class LatencyClass : uint8_t { kIgnored, kBaseline, kNormal, kSlow };

class TimeBreakdown {
 public:
  struct Key {
    TimeKind kind;
    StackId stack;
    ThreadId holder;
    StackId holder_stack;
    MethodId holder_method;
    bool exact;
    bool thinned;
    bool last_stop;  // one that the request ended soon after

    auto operator<=>(const Key&) const = default;
    template <typename H>
    friend H AbslHashValue(H hash, const Key& key) {
      return H::combine(std::move(hash), key.kind, key.stack, key.holder, key.holder_stack,
                        key.exact, key.thinned);
    }
  };
  // What one request has of an entry.
  struct RequestTime {
    uint32_t request;  // its place in ends()
    float time;
    float duration;  // of the request
  };
  struct Entry {
    double time = 0;
    double samples = 0;
    bool baseline = false;                // seen in a baseline request
    std::vector<RequestTime> by_request;  // in order
  };
  struct Request {
    int64_t duration;
    int64_t end;
    LatencyClass latency;
    bool thinned;           // see Timeline::is_thinned()
    double stands_for = 1;  // more where others like it were not recorded
  };

  // `slices` may come from several threads.
  void Add(const Request& request, std::span<const Slice> slices);
  void Merge(const TimeBreakdown& other);
  // Fits the samples to the time that the requests took, and counts exact waits as the samples that
  // they are worth. `unstopped` is Durations::Unstopped() of the tag's normal requests, if the
  // samples were thinned.
  void FitToDurations(const Timeline& timeline, std::optional<double> unstopped);

  [[nodiscard]] uint64_t count() const { return count_; }
  // With those that the recorded ones stand for.
  [[nodiscard]] double requests() const { return durations_.requests(); }
  [[nodiscard]] const Durations& durations() const { return durations_; }
  [[nodiscard]] bool is_slow() const { return is_slow_; }
  [[nodiscard]] double mean() const { return PerRequest(durations_.total()); }
  [[nodiscard]] double PerRequest(double time) const { return count_ == 0 ? 0 : time / requests(); }
  // Per request.
  [[nodiscard]] double MeanOf(TimeKind kind) const;
  // Per request, the time that no entry accounts for.
  [[nodiscard]] double Unaccounted() const;
  // Per request, the part of that which thinning explains.
  [[nodiscard]] double skipped() const { return skipped_; }
  // The thinned time of all requests, if it makes up their durations; or else 0.
  [[nodiscard]] double fitted() const { return fitted_; }
  // The time that one sample of a thread typically stands for. Only waits are thinned.
  [[nodiscard]] double SamplePeriod(TimeKind kind) const {
    return kind == TimeKind::kCpu ? interval_ : wait_period_;
  }
  // How much of their variance thinned samples of this much time keep once they are fitted to the
  // durations, from 0 to 1. If they are all that was thinned, the durations fix their sum.
  [[nodiscard]] double VarianceKept(double thinned) const;
  [[nodiscard]] const absl::flat_hash_map<Key, Entry>& entries() const { return entries_; }
  // Of the requests that have any entry.
  [[nodiscard]] std::span<const int64_t> ends() const { return ends_; }

 private:
  double BoundStops(double unstopped);
  void MakeUpForStarvation();

  uint64_t count_ = 0;
  Durations durations_;
  bool is_slow_ = false;
  double fitted_ = 0;
  double skipped_ = 0;
  double thinned_variance_ = 0;
  double interval_ = 0;
  double wait_period_ = 0;
  absl::flat_hash_map<Key, Entry> entries_;
  std::vector<int64_t> ends_;
};

struct TagBreakdowns {
  TimeBreakdown normal;  // the baseline requests too
  TimeBreakdown slow;
};

// Each span is a request. `class_of` is called from several threads.
absl::flat_hash_map<TagId, TagBreakdowns> BreakDownByTag(
    const SpanSource& spans, const Timeline& timeline,
    absl::FunctionRef<LatencyClass(const Span&)> class_of);

}  // namespace spanprof
