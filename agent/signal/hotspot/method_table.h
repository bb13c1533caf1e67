// Holds the names and lines of sampled methods. Signal-safe, but for construction and Renew().
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <span>

#include "agent/base/code_blob.h"
#include "agent/os/mapped_array.h"
#include "agent/signal/fingerprint.h"
#include "agent/signal/hotspot/known_site.h"
#include "agent/signal/shared_cache.h"

namespace spanprof::agent {

// Followed by its lines, and then by its three texts.
struct MethodRecord {
  struct Line {
    uint16_t first_bci;
    uint16_t line;
  };

  [[nodiscard]] size_t size() const {
    return sizeof(MethodRecord) + (line_count * sizeof(Line)) + class_size + name_size +
           descriptor_size;
  }
  [[nodiscard]] std::span<Line> lines() { return {reinterpret_cast<Line*>(this + 1), line_count}; }
  [[nodiscard]] char* text() { return reinterpret_cast<char*>(lines().data() + line_count); }

  uint32_t line_count;
  uint16_t class_size;
  uint16_t name_size;
  uint16_t descriptor_size;
  uint16_t modifiers;
};

// A method is certain to exist only while its frame does, so handlers copy what the writer will
// need, once for each method. The writer never touches the JVM's own structures.
//
// Any number of handlers may add at once, and none waits. One thread reads and renews. Memory is
// fixed: there are two generations, and when the current one fills up, the older is emptied and
// takes over. When the current one is full all the same, adding fails.
class MethodTable {
  struct Generation;

 public:
  static constexpr int kSlotBits = 17;

  explicit MethodTable(size_t bytes) : generations_{Generation(bytes / 2), Generation(bytes / 2)} {}

  // Keeps one generation from being emptied during a walk. Its ids are never 0.
  class Lease {
   public:
    explicit Lease(MethodTable& table) : sites_(table.sites_) {
      while (true) {
        epoch_ = table.epoch_;
        generation_ = &table.generations_[epoch_ % 2];
        ++generation_->leases;
        if (epoch_ == table.epoch_) break;
        --generation_->leases;
      }
      salt_ = Fingerprint(epoch_, 0);
    }
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease() { --generation_->leases; }

    [[nodiscard]] uint64_t Find(uint64_t fingerprint) const {
      for (uint64_t probe = 0; probe < kMaxProbes; ++probe) {
        const uint64_t slot = SlotFor(fingerprint + probe).load(std::memory_order_acquire);
        if (slot == 0) break;
        if ((slot ^ fingerprint) <= kPlaceMask) return IdOf(slot & kPlaceMask);
      }
      return 0;
    }

    // Has `fill(MethodRecord&)` write what follows `header`. Gives 0 if there is no room.
    template <typename Fill>
    uint64_t Add(uint64_t fingerprint, const MethodRecord& header, const Fill& fill) {
      const uint64_t cells = (header.size() + sizeof(Cell) - 1) / sizeof(Cell);
      const uint64_t place = generation_->used.fetch_add(cells) + 1;
      if (place + cells > generation_->cells.size()) return 0;
      fill(generation_->At(place) = header);
      for (uint64_t probe = 0; probe < kMaxProbes; ++probe) {
        uint64_t vacant = 0;
        if (SlotFor(fingerprint + probe)
                .compare_exchange_strong(vacant, (fingerprint & ~kPlaceMask) | place)) {
          break;
        }
      }
      return IdOf(place);
    }

    // As Add(), for a name alone, unless it is there already. `copy(char*)` writes it.
    template <typename Copy>
    uint64_t AddName(uint64_t fingerprint, uint16_t size, const Copy& copy) {
      if (const uint64_t id = Find(fingerprint)) return id;
      MethodRecord header{};
      header.name_size = size;
      return Add(fingerprint, header, [&](MethodRecord& record) { copy(record.text()); });
    }

    // Sites hold ids, so those of earlier generations must not be found.
    bool FindSite(uintptr_t pc, KnownSite& site) const { return sites_.Find(pc ^ salt_, site); }
    void AddSite(uintptr_t pc, const KnownSite& site) { sites_.Add(pc ^ salt_, site); }
    [[nodiscard]] uint64_t high_id_bits() const { return IdOf(0); }

   private:
    [[nodiscard]] std::atomic<uint64_t>& SlotFor(uint64_t hash) const {
      return generation_->slots[hash % kSlots];
    }
    [[nodiscard]] uint64_t IdOf(uint64_t place) const { return (epoch_ << kPlaceBits) | place; }

    SharedCache<KnownSite>& sites_;
    uint64_t epoch_;
    uint64_t salt_;
    Generation* generation_;
  };

  // Null if the id is from before the last two renewals.
  [[nodiscard]] MethodRecord* Get(uint64_t id) const {
    const uint64_t epoch = id >> kPlaceBits;
    return epoch + 1 < epoch_ ? nullptr : &generations_[epoch % 2].At(id & kPlaceMask);
  }

  // The instructions at which a compiled frame has been found to be whole, by block and
  // compilation.
  SharedCache<CodeMarks>& whole_frames() { return whole_frames_; }

  [[nodiscard]] uint64_t epoch() const { return epoch_; }

  // Call once the samples taken so far have been read.
  void RenewIfFull() {
    const Generation& current = generations_[epoch_ % 2];
    Generation& older = generations_[(epoch_ + 1) % 2];
    if (current.used < current.cells.size() / 4 * 3 || older.leases != 0) return;
    older.slots.Clear();
    older.cells.Clear();
    older.used = 0;
    ++epoch_;
  }

 private:
  using Cell = uint64_t;
  static constexpr int kPlaceBits = KnownSite::kIdBits;
  static constexpr uint64_t kPlaceMask = (uint64_t{1} << kPlaceBits) - 1;
  static constexpr uint64_t kSlots = uint64_t{1} << kSlotBits;
  static constexpr uint64_t kMaxProbes = 16;

  struct Generation {
    explicit Generation(size_t bytes) : cells(std::min<size_t>(bytes / sizeof(Cell), kPlaceMask)) {}

    [[nodiscard]] MethodRecord& At(uint64_t place) const {
      return *reinterpret_cast<MethodRecord*>(&cells[place]);
    }

    // The high bits of a fingerprint, above the place of its record.
    MappedArray<std::atomic<uint64_t>> slots{kSlots};
    MappedArray<Cell> cells;
    std::atomic<uint64_t> used{0};
    std::atomic<uint32_t> leases{0};
  };

  std::array<Generation, 2> generations_;
  std::atomic<uint64_t> epoch_{0};
  SharedCache<KnownSite> sites_;
  SharedCache<CodeMarks> whole_frames_;
};

}  // namespace spanprof::agent
