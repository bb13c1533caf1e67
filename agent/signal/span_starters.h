// Tells which thread began a span, from the span's start. Signal-safe.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <span>

#include "agent/os/mapped_array.h"
#include "agent/signal/fingerprint.h"

namespace spanprof::agent {

// Memory is fixed: a full bucket forgets its oldest span. Any thread may call anything, and none
// waits.
class SpanStarters {
 public:
  using Starter = uint64_t;

  void Clear() { entries_.Clear(); }

  // Takes the place of what `former` has noted for this start.
  void Put(uint64_t start, Starter starter, Starter former) {
    const std::span<Entry> bucket = BucketOf(start);
    for (Entry& entry : bucket) {
      if (entry.start == start && entry.starter == former) return entry.starter.store(starter);
    }
    for (size_t attempt = 0; attempt < kWays; ++attempt) {
      Entry* oldest = bucket.data();
      for (Entry& entry : bucket) oldest = entry.start < oldest->start ? &entry : oldest;
      uint64_t before = oldest->start;
      if (before == kBusy || !oldest->start.compare_exchange_strong(before, kBusy)) continue;
      oldest->starter.store(starter, std::memory_order_relaxed);
      return oldest->start.store(start, std::memory_order_release);
    }
  }

  // Forgets the span. Two threads can begin one at the same tick, so `likely` goes first.
  std::optional<Starter> Take(uint64_t start, Starter likely) {
    for (const bool any : {false, true}) {
      for (Entry& entry : BucketOf(start)) {
        uint64_t found = entry.start;
        const Starter starter = entry.starter;
        if (found == start && (any || starter == likely) &&
            entry.start.compare_exchange_strong(found, 0)) {
          return starter;
        }
      }
    }
    return std::nullopt;
  }

 private:
  static constexpr size_t kWays = 8;
  static constexpr size_t kBuckets = size_t{1} << 15;
  static constexpr uint64_t kBusy = UINT64_MAX;

  struct Entry {
    std::atomic<uint64_t> start;  // 0 while vacant
    std::atomic<Starter> starter;
  };

  [[nodiscard]] std::span<Entry> BucketOf(uint64_t start) const {
    return {&entries_[(Fingerprint(start, 0) % kBuckets) * kWays], kWays};
  }

  MappedArray<Entry> entries_{kBuckets * kWays};
};

}  // namespace spanprof::agent
