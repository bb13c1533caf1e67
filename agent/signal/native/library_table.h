// Signal-safe, but for construction.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

#include "agent/arch/walked_cpu.h"
#include "agent/base/memory_reader.h"
#include "agent/os/mapped_array.h"
#include "agent/signal/atomic_words.h"

namespace spanprof::agent {

// What a handler knows of a library.
struct LibraryCode {
  static uint64_t SerialOf(uintptr_t id) { return id >> arch::kCodeAddressBits; }
  static uintptr_t AddressOf(uintptr_t id) { return id % (uintptr_t{1} << arch::kCodeAddressBits); }
  [[nodiscard]] uintptr_t IdOf(uintptr_t address) const {
    return (serial << arch::kCodeAddressBits) | AddressOf(address);
  }

  // The table lags behind the loader, so by now something else may be at these addresses.
  template <MemoryReader Memory>
  [[nodiscard]] bool IsStillMapped(const Memory& memory) const {
    return memory.template Read<uint64_t>(mark_address) == mark;
  }

  uintptr_t begin = 0;
  uintptr_t end = 0;
  uintptr_t eh_frame_hdr = 0;  // 0 if it has none
  uint64_t serial = 0;
  uintptr_t mark_address = 0;  // of a constant word that tells this library from others
  uint64_t mark = 0;
};

// The loaded libraries, for one writer and any number of handlers. The writer fills the copy that
// is not in use and then switches, so even a handler that interrupts it finds a whole table.
class LibraryTable {
 public:
  static constexpr size_t kCapacity = 4096;

  // Takes libraries in order of address, and ignores those beyond kCapacity.
  void Publish(std::span<const LibraryCode> libraries) {
    const uint64_t version = version_.load(std::memory_order_relaxed) + 1;
    const size_t count = std::min(libraries.size(), kCapacity);
    for (size_t i = 0; i < count; ++i) {
      SlotAt(version, i).end.store(libraries[i].end, std::memory_order_release);
      SlotAt(version, i).library.Store(libraries[i]);
    }
    counts_[version % 2].store(count, std::memory_order_release);
    version_.store(version, std::memory_order_release);
  }

  // `library` is meaningless if none holds `pc`.
  bool Find(uintptr_t pc, LibraryCode& library) const {
    for (int attempt = 0; attempt < 3; ++attempt) {
      const uint64_t version = version_.load(std::memory_order_acquire);
      const size_t count = counts_[version % 2].load(std::memory_order_acquire);
      size_t low = 0;
      for (size_t high = count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (SlotAt(version, middle).end.load(std::memory_order_acquire) <= pc) {
          low = middle + 1;
        } else {
          high = middle;
        }
      }
      if (low < count) library = SlotAt(version, low).library.Load();
      if (version_.load(std::memory_order_relaxed) == version) {
        return low < count && pc >= library.begin;
      }
    }
    return false;
  }

 private:
  struct Slot {
    std::atomic<uintptr_t> end;
    AtomicWords<LibraryCode> library;
  };

  [[nodiscard]] Slot& SlotAt(uint64_t version, size_t index) const {
    return slots_[(version % 2 * kCapacity) + index];
  }

  std::atomic<uint64_t> version_ = 0;
  std::array<std::atomic<size_t>, 2> counts_{};
  MappedArray<Slot> slots_{2 * kCapacity};
};

}  // namespace spanprof::agent
