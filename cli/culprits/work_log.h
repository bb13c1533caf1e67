// Samples of all threads, each with the work that it was part of. For blame that rests on timing.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "cli/culprits/blame.h"

namespace spanprof {

// Whether the thread is ZGC's or Shenandoah's.
bool IsOfConcurrentCollector(std::string_view thread_name);

// One tag's requests, or what runs outside requests under one outermost method of the application.
struct Work {
  enum class Kind : uint8_t {
    kRequests,
    kJob,
    kPlumbing,  // outside requests, and not the application's; by the thread's name without numbers
    kCollector,
    kCompiler,
  };

  Kind kind;
  TagId tag = kUnwantedTag;
  double amount = 0;      // of all its samples
  uint64_t requests = 0;  // 0 unless all were recorded
};

struct WorkSample : Sample {
  uint32_t work = 0;  // a place in WorkLog::works()
  // Of the whole request that it was part of.
  uint32_t request_samples = 0;
  double request_amount = 0;
};

class WorkLog {
 public:
  // `samples` are by thread, then by time. This takes a pass over all spans.
  WorkLog(const Profile& profile, std::span<const Sample> samples);

  [[nodiscard]] std::span<const Work> works() const { return works_; }
  [[nodiscard]] uint64_t request_count() const { return request_count_; }
  // In order of time. Both ends of `time` are included.
  [[nodiscard]] std::span<const WorkSample> Of(size_t process) const;
  [[nodiscard]] std::span<const WorkSample> Within(size_t process, Interval time) const;

 private:
  void AssignRequests(const Profile& profile, std::span<const Sample> samples,
                      std::vector<WorkSample>& out);
  void AssignTheRest(const Profile& profile, std::vector<WorkSample>& samples);

  std::vector<Work> works_;
  uint64_t request_count_ = 0;
  std::map<size_t, std::vector<WorkSample>> by_process_;
};

// Adds up blame for samples, to one Blame for each thread and stack.
class SampleBlames {
 public:
  explicit SampleBlames(Role role) : role_(role) {}

  // The result is good until the next call.
  Blame& Add(const Sample& sample, double weight);
  std::vector<Blame> Take() && { return std::move(blames_); }

 private:
  Role role_;
  absl::flat_hash_map<std::pair<ThreadId, StackId>, size_t> places_;
  std::vector<Blame> blames_;
};

}  // namespace spanprof
