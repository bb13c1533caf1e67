// Brings what the next compiled frames will need into the CPU's cache. Signal-safe.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "agent/signal/hotspot/frame_check.h"
#include "agent/signal/hotspot/method_table.h"

namespace spanprof::agent {

// A frame is found only from the size of the one before, so a walk meets its cache misses one after
// another. This takes each word of the stack that points into the code cache for a return address,
// and has the misses of many frames overlap. A wrong guess costs only time.
template <MemoryReader Memory>
class LookAhead {
 public:
  LookAhead(const VmView<Memory>& vm, const MethodTable::Lease& names) : vm_(vm), names_(names) {}

  void From(uintptr_t sp) {
    if (sp >= reached_ && sp < vm_.stack.end && vm_.stack.end != UINTPTR_MAX) Fetch(sp);
  }

 private:
  static constexpr uintptr_t kMostBytes = 4096;
  static constexpr size_t kMostGuesses = 32;
  // Interpreted or recursive frames need no fetch. After so many in a row, more likely follow.
  static constexpr size_t kMostUseless = 12;

  struct Guess {
    uintptr_t pc;
    CodeBlob blob;
  };

  // Each loop asks for what the next one reads.
  [[gnu::noinline, gnu::flatten]] void Fetch(uintptr_t sp) {
    std::array<Guess, kMostGuesses> room;
    size_t count = 0;
    const uintptr_t end =
        sp + (std::min(vm_.stack.end - sp, kMostBytes) / arch::kWord * arch::kWord);
    const AddressRange code = vm_.layout.code_cache;
    uintptr_t last = 0;
    for (size_t useless = 0; sp < end && count < room.size(); sp += arch::kWord) {
      const uintptr_t pc = arch::PlainPc(vm_.Word(sp));
      if (!code.Contains(pc)) continue;
      if (pc != last && !vm_.layout.interpreter.Contains(pc)) {
        useless = 0;
        room[count++].pc = last = pc;
        vm_.code.PrefetchMap(pc);
      } else if (++useless == kMostUseless) {
        sp = end;
      }
    }
    reached_ = sp;
    const std::span guesses = std::span(room).first(count);
    for (Guess& guess : guesses) guess.blob = vm_.code.PrefetchBlob(guess.pc);
    for (const Guess& guess : guesses) {
      if (guess.blob.address != 0) names_.PrefetchSite(guess.pc, vm_.code.CompileId(guess.blob));
    }
  }

  const VmView<Memory>& vm_;
  const MethodTable::Lease& names_;
  uintptr_t reached_ = 0;
};

}  // namespace spanprof::agent
