// Signal-safe, but for construction.
#pragma once

#include <atomic>
#include <cstdint>

#include "agent/arch/cpu.h"
#include "agent/os/mapped_array.h"
#include "agent/signal/atomic_words.h"

namespace spanprof::agent {

// Small values by a key that is not 0. Any number of handlers may use it at once, and none waits:
// an entry that is being written is a miss for readers and is left alone by other writers.
template <typename Value>
class SharedCache {
 public:
  // `value` is meaningless after a miss.
  bool Find(uint64_t key, Value& value) const {
    const Entry& entry = EntryOf(key);
    const uint64_t version = entry.version.load(std::memory_order_acquire);
    if (version % 2 != 0 || entry.key.load(std::memory_order_acquire) != key) return false;
    entry.value.LoadInto(value);
    return entry.version.load(std::memory_order_relaxed) == version;
  }

  void Add(uint64_t key, const Value& value) {
    Entry& entry = EntryOf(key);
    uint64_t version = entry.version.load(std::memory_order_relaxed);
    if (version % 2 != 0 || !entry.version.compare_exchange_strong(version, version + 1)) return;
    entry.key.store(key, std::memory_order_release);
    entry.value.Store(value);
    entry.version.store(version + 2, std::memory_order_release);
  }

 private:
  static constexpr int kIndexBits = 12;

  struct alignas(arch::kCacheLine) Entry {
    std::atomic<uint64_t> version;  // odd during a write
    std::atomic<uint64_t> key;
    AtomicWords<Value> value;
  };

  [[nodiscard]] Entry& EntryOf(uint64_t key) const {
    return entries_[(key * 0x9e3779b97f4a7c15) >> (64 - kIndexBits)];
  }

  MappedArray<Entry> entries_{1 << kIndexBits};
};

}  // namespace spanprof::agent
