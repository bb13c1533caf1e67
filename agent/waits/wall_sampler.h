#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <thread>

#include "agent/options/options.h"
#include "agent/os/wakeup.h"
#include "agent/recording/jvm.h"
#include "agent/signal/vm_walker.h"
#include "agent/waits/wait_log.h"

namespace spanprof {

class WallTicks;

// Samples the watched threads that are off the CPU, from a thread of its own, while it lives.
class WallSampler {
 public:
  WallSampler(Jvm& jvm, const WaitLog& log, const VmWalker* own_walker, const Options& options);
  WallSampler(const WallSampler&) = delete;
  WallSampler& operator=(const WallSampler&) = delete;
  ~WallSampler();

  // Has the waits that are under way put into the buffers, which must be drained until IsFlushed().
  void RequestFlush();
  [[nodiscard]] bool IsFlushed() const { return flushes_done_ == flushes_wanted_; }
  // Has the stuck threads reported anew, as for a new file.
  void RequestRenewal() { renewal_wanted_ = true; }

 private:
  void Run(WallTicks& ticks);
  void Flush(WallTicks& ticks);
  void NoteDelay(std::chrono::nanoseconds delay) const;

  const WaitLog& log_;
  const std::chrono::nanoseconds interval_;
  std::atomic<uint64_t> flushes_wanted_{0};
  std::atomic<uint64_t> flushes_done_{0};
  uint64_t flushes_begun_ = 0;
  std::atomic<bool> renewal_wanted_{false};
  std::atomic<bool> stopping_{false};
  Wakeup wakeup_;
  std::thread thread_;
};

}  // namespace spanprof
