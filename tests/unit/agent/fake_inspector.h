// A JVM whose threads wait where the test says.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "agent/wall/thread_inspector.h"
#include "tests/unit/agent/fake_process.h"

namespace spanprof::agent {

// Shared by the test and the sampler.
class FakeWaits {
 public:
  struct Wait {
    uintptr_t stack = 1;
    ThreadState state = ThreadState::kSleeping;
    std::optional<AwaitedLock> lock = std::nullopt;
    std::string peer = {};
  };

  // 0 is for all threads that have none of their own.
  void Set(int64_t java_id, const Wait& wait) {
    const std::scoped_lock lock(mutex_);
    waits_.insert_or_assign(java_id, wait);
  }
  void Clear(int64_t java_id) {
    const std::scoped_lock lock(mutex_);
    waits_.erase(java_id);
  }
  std::optional<Wait> Of(int64_t java_id) {
    const std::scoped_lock lock(mutex_);
    const auto found = waits_.find(waits_.contains(java_id) ? java_id : 0);
    return found == waits_.end() ? std::nullopt : std::optional(found->second);
  }

  std::atomic<uint64_t> rounds = 0;  // that have ended
  std::atomic<uint64_t> walks = 0;
  std::atomic<int64_t> nanos_per_walk = 0;
  std::atomic<bool> at_safepoint = false;
  std::atomic<bool> may_read_unmounted = true;
  std::thread::id destroyed_on;
  std::function<void()> during_walk = [] {};  // set before the sampler starts
  // These are for tests without a sampler's thread.
  std::vector<int64_t> unmounted;
  std::set<int64_t> borrowed;
  size_t carriers = 2;

 private:
  std::mutex mutex_;
  std::map<int64_t, Wait> waits_;
};

class FakeInspector final : public ThreadInspector {
 public:
  FakeInspector(FakeProcess& process, FakeWaits& waits) : process_(process), waits_(waits) {}
  ~FakeInspector() override { waits_.destroyed_on = std::this_thread::get_id(); }

  void BeginRound(bool /*is_thinned*/) override {}
  SampledThread On(const ThreadRecord& thread) const override {
    return {.running = {thread.java_thread, thread.java_id, thread.key}, .record = &thread};
  }
  SampledThread Identify(const ThreadRecord& thread) const override { return On(thread); }
  std::optional<bool> IsAtSafepoint() override { return waits_.at_safepoint.load(); }
  std::optional<ObservedWait> ObserveOffCpu(const SampledThread& thread, Nanos) override {
    return Observe(thread);
  }
  std::optional<ObservedWait> ObserveBlocked(const SampledThread& thread, Nanos) override {
    return Observe(thread);
  }
  std::vector<ThreadKey> TakeDisplaced(Nanos) override {
    ++waits_.rounds;
    return {};
  }
  Nanos OwnTimeQueued() override { return {}; }
  bool CanCallJvm() override { return !waits_.at_safepoint; }
  bool may_read_unmounted() const override { return waits_.may_read_unmounted; }
  std::optional<ObservedWait> ObserveUnmounted(const SampledThread& thread,
                                               std::span<const Frame>) override {
    return Observe(thread);
  }
  std::optional<AwaitedLock> AwaitedBy(const SampledThread& waiter) override {
    return waits_.Of(waiter.running.java_id).value_or(FakeWaits::Wait{}).lock;
  }
  uintptr_t MonitorEnteredBy(const SampledThread&) const override { return 0; }
  std::optional<std::vector<int64_t>> FindUnmountedLockWaiters(size_t) override {
    return std::vector<int64_t>{};
  }
  bool OfferUnmounted(size_t, absl::FunctionRef<bool(int64_t)> takes) override {
    for (const int64_t java_id : waits_.unmounted) {
      if (takes(java_id)) waits_.borrowed.insert(java_id);
    }
    return false;
  }
  void LetGo(int64_t java_id) override { waits_.borrowed.erase(java_id); }
  std::optional<std::vector<ThreadKey>> FindTakersOfAllCarriers(
      std::span<const SampledThread> mounted) override {
    std::vector<ThreadKey> takers;
    for (const SampledThread& one : mounted) takers.push_back(one.running.key);
    return takers.size() < waits_.carriers ? std::vector<ThreadKey>() : takers;
  }
  std::string PeerOf(const SampledThread& waiter) override {
    return waits_.Of(waiter.running.java_id).value_or(FakeWaits::Wait{}).peer;
  }

 private:
  std::optional<ObservedWait> Observe(const SampledThread& thread) {
    const std::optional<FakeWaits::Wait> wait = waits_.Of(thread.running.java_id);
    if (!wait) return std::nullopt;
    ++waits_.walks;
    waits_.during_walk();
    FakeTime::Advance(Nanos(waits_.nanos_per_walk));
    process_.kernel.own_cpu_nanos += waits_.nanos_per_walk;
    frame_ = FakeFrame(wait->stack);
    return ObservedWait{process_.Now(), wait->state, {.depth = 1}, {&frame_, 1}};
  }

  FakeProcess& process_;
  FakeWaits& waits_;
  Frame frame_{};
};

}  // namespace spanprof::agent
