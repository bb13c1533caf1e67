// What is kept for the virtual threads that are in a span or wait for a monitor. Signal-safe.
#pragma once

#include <atomic>
#include <bit>
#include <cstdint>

#include "agent/arch/cpu.h"
#include "agent/os/mapped_array.h"

namespace spanprof {

// Times are ticks, and 0 where they do not apply.
struct alignas(arch::kCacheLine) VirtualThreadState {
  std::atomic<uint32_t> open_spans;
  std::atomic<uint64_t> last_boundary;  // when a span last began or ended
  std::atomic<uint64_t> contending_since;
  // Set if the thread will report this wait itself.
  std::atomic<uint64_t> unmounted_since;
};

// By Java id, in fixed memory. Any thread may call anything, and none waits; but only a thread
// itself claims its state, and releases it unless it has ended.
class VirtualThreadTable {
 public:
  static constexpr size_t kWays = 8;

  explicit VirtualThreadTable(size_t buckets)
      : buckets_(buckets), ids_(buckets * kWays), states_(buckets * kWays) {}

  void Clear() { ids_.Clear(); }

  [[nodiscard]] VirtualThreadState* Find(int64_t java_id) const {
    for (size_t way = 0; way < kWays; ++way) {
      if (IdAt(java_id, way).load(std::memory_order_relaxed) == java_id) {
        return &StateAt(java_id, way);
      }
    }
    return nullptr;
  }

  // Another CPU is likely to have both lines.
  void Prefetch(int64_t java_id) const {
    __builtin_prefetch(&IdAt(java_id, 0), 1);
    __builtin_prefetch(&StateAt(java_id, 0), 1);
  }

  // For a thread that has none. Null if its bucket is full.
  VirtualThreadState* Claim(int64_t java_id) {
    for (size_t way = 0; way < kWays; ++way) {
      std::atomic<int64_t>& id = IdAt(java_id, way);
      int64_t vacant = 0;
      if (id.load(std::memory_order_relaxed) != 0 || !id.compare_exchange_strong(vacant, java_id))
        continue;
      VirtualThreadState& state = StateAt(java_id, way);
      state.open_spans.store(0, std::memory_order_relaxed);
      state.contending_since.store(0, std::memory_order_relaxed);
      state.unmounted_since.store(0, std::memory_order_relaxed);
      return &state;
    }
    return nullptr;
  }

  void Release(VirtualThreadState& state) {
    state.open_spans.store(0, std::memory_order_relaxed);
    const size_t slot = SlotOf(state);
    // A slot's low bits are its bucket, as an id's are.
    IdAt(static_cast<int64_t>(slot), slot >> std::countr_zero(buckets_))
        .store(0, std::memory_order_release);
  }

  [[nodiscard]] bool Holds(const VirtualThreadState& state) const {
    return SlotOf(state) < states_.size();
  }
  [[nodiscard]] const VirtualThreadState& InSlot(size_t slot) const { return states_[slot]; }
  [[nodiscard]] size_t SlotOf(const VirtualThreadState& state) const {
    return (reinterpret_cast<uintptr_t>(&state) - reinterpret_cast<uintptr_t>(states_.data())) /
           sizeof(state);
  }

  // Calls `visit(int64_t java_id, VirtualThreadState&)`. The state may pass to another thread at
  // any moment.
  template <typename Visit>
  void ForEach(const Visit& visit) const {
    for (size_t index = 0; index < ids_.size(); ++index) {
      if (const int64_t java_id = ids_[index].load(std::memory_order_acquire))
        visit(java_id, StateAt(java_id, index % kWays));
    }
  }

 private:
  [[nodiscard]] size_t BucketOf(int64_t java_id) const { return java_id & (buckets_ - 1); }
  // A bucket's ids share a cache line; the states of its later ways are rarely touched.
  [[nodiscard]] std::atomic<int64_t>& IdAt(int64_t java_id, size_t way) const {
    return ids_[(BucketOf(java_id) * kWays) + way];
  }
  [[nodiscard]] VirtualThreadState& StateAt(int64_t java_id, size_t way) const {
    return states_[(way * buckets_) + BucketOf(java_id)];
  }

  const size_t buckets_;  // a power of two
  MappedArray<std::atomic<int64_t>> ids_;
  MappedArray<VirtualThreadState> states_;
};

}  // namespace spanprof
