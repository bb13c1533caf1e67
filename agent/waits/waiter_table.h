#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "agent/arch/cpu.h"
#include "agent/os/mapped_array.h"
#include "agent/signal/thread_table.h"

namespace spanprof::agent {

// What a thread that waits tells the thread that will wake it. Times are ticks.
//
// One wait can be several *turns*: a thread is woken, finds that another was quicker, and at once
// waits again for the same thing.
struct alignas(arch::kCacheLine) Waiter {
  static constexpr uint64_t kEnded = uint64_t{1} << 63;

  // For a waker. Gives the start of the turn to the first who asks, and 0 to all others.
  uint64_t TakeTurn() {
    uint64_t start = since.load(std::memory_order_acquire);
    const bool is_on = start != 0 && (start & kEnded) == 0;
    return is_on && since.compare_exchange_strong(start, start | kEnded) ? start : 0;
  }

  // The start of the turn that is on, with kEnded once a waker has come; or 0.
  std::atomic<uint64_t> since;
  // These describe the turn before.
  std::atomic<uint64_t> last_end;     // 0 if no turn can continue it
  std::atomic<uint64_t> first_start;  // of its wait; 0 if that has become long
  std::atomic<uint32_t> last_resource;
  // Of its last long wait, as a waker ended it.
  std::atomic<uint32_t> woken_from;
  std::atomic<uint64_t> woken_at;
  std::atomic<uint64_t> awaited_at;  // when another thread was last seen to wait for this one
  // For a virtual thread only.
  std::atomic<int64_t> java_id;
  std::atomic<uint64_t> deadline;

  // The last wake-up that got no event, as it seemed to be an idle worker's. Seldom read.
  struct alignas(arch::kCacheLine) Untold {
    std::atomic<uint64_t> start;
    std::atomic<uint64_t> end;  // written last
    std::atomic<ThreadKey> waker;
    std::atomic<uint32_t> resource;
  } untold;
};
static_assert(offsetof(Waiter, untold) == arch::kCacheLine);

// The same for Object.wait, which an unpark does not end.
struct MonitorWaiter {
  Waiter waiter;
  std::atomic<const void*> condition;  // the pthread_cond_t on which the JVM has it wait
  std::atomic<ThreadKey> thread;       // a platform thread, or one that is pinned to it
  std::atomic<ThreadKey> notifier;     // 0 if unknown
  std::atomic<uint64_t> left_at;       // when its last wait ended
  std::atomic<int64_t> joined;
};

// Finds a thread's Waiter from its Java id, in a load or two. Ids that collide hide each other, but
// one is never taken for the other. For any thread; never waits.
class WaiterTable {
 public:
  explicit WaiterTable(const ThreadTable& threads) : records_(threads.used().data()) {}

  [[nodiscard]] Waiter& Of(const ThreadRecord& thread) const {
    return platform_[&thread - records_].waiter;
  }
  [[nodiscard]] std::atomic<uint64_t>& PermitOf(const ThreadRecord& thread) const {
    return platform_[&thread - records_].permit;
  }
  [[nodiscard]] MonitorWaiter& InMonitor(const ThreadRecord& thread) const {
    return in_monitors_[&thread - records_];
  }

  // Each is for the thread itself, so that the look-up after it finds it.
  void List(const ThreadRecord& thread) const {
    Point(by_id_[thread.java_id.load(std::memory_order_relaxed) & (kPlaces - 1)], thread);
  }
  [[nodiscard]] const ThreadRecord* Platform(int64_t java_id) const {
    const ThreadRecord* thread = by_id_[java_id & (kPlaces - 1)].load(std::memory_order_acquire);
    return thread != nullptr && thread->java_id == java_id ? thread : nullptr;
  }

  void List(const ThreadRecord& thread, const void* condition) const {
    InMonitor(thread).condition = condition;
    Point(by_condition_[PlaceOf(condition)], thread);
  }
  [[nodiscard]] const ThreadRecord* WaitingOn(const void* condition) const {
    const ThreadRecord* thread = by_condition_[PlaceOf(condition)].load(std::memory_order_acquire);
    return thread != nullptr && InMonitor(*thread).condition == condition ? thread : nullptr;
  }

  // Where a virtual thread has its Waiter, unless another has it.
  [[nodiscard]] Waiter& PlaceOfVirtual(int64_t java_id) const {
    return virtual_[java_id & (kPlaces - 1)];
  }
  [[nodiscard]] Waiter* Virtual(int64_t java_id) const {
    Waiter& waiter = PlaceOfVirtual(java_id);
    return waiter.java_id == java_id ? &waiter : nullptr;
  }

 private:
  struct Parker {
    Waiter waiter;
    std::atomic<uint64_t> permit;
  };
  using Link = std::atomic<const ThreadRecord*>;
  static constexpr size_t kPlaces = 16'384;

  static size_t PlaceOf(const void* condition) {
    // HotSpot aligns the objects that hold them so.
    return (reinterpret_cast<uintptr_t>(condition) / 256) & (kPlaces - 1);
  }
  // Neighbours share the line, so it is written only if it must be.
  static void Point(Link& link, const ThreadRecord& thread) {
    if (link.load(std::memory_order_relaxed) != &thread) link = &thread;
  }

  const ThreadRecord* records_;
  MappedArray<Parker> platform_{ThreadTable::kCapacity};
  MappedArray<MonitorWaiter> in_monitors_{ThreadTable::kCapacity};
  MappedArray<Waiter> virtual_{kPlaces};
  MappedArray<Link> by_id_{kPlaces};
  MappedArray<Link> by_condition_{kPlaces};
};

}  // namespace spanprof::agent
