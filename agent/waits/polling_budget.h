#pragma once

#include <algorithm>
#include <cstdint>

namespace spanprof {

// Tells when polling virtual threads costs more than the JVM's mount events would. Polling costs
// about 2 us for each waiting thread at each tick. The events cost 2 us for each thread's life, and
// 5 us for each wait that is sampled.
class PollingBudget {
 public:
  // Call it at each tick, with the requests that began since the last.
  bool IsExceeded(uint64_t waiting_threads, uint64_t requests) {
    const uint64_t allowed = kAlwaysAllowed + (kPollsPerRequest * requests);
    debt_ = std::min(std::max(debt_ + waiting_threads, allowed) - allowed, kLimit);
    return debt_ == kLimit;
  }

 private:
  static constexpr uint64_t kAlwaysAllowed = 8;
  static constexpr uint64_t kPollsPerRequest = 3;
  // So that a short stall does not count.
  static constexpr uint64_t kLimit = 1000;

  uint64_t debt_ = 0;
};

}  // namespace spanprof
