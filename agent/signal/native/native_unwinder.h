// Unwinds native frames by .eh_frame. Step() runs in a signal handler: it does not allocate, lock,
// recurse, use thread-local storage or call libc, and takes under 1 KB of stack when optimized.
#pragma once

#include <cstdint>
#include <span>

#include "agent/base/memory_reader.h"
#include "agent/signal/native/eh_frame.h"
#include "agent/signal/native/library_table.h"
#include "agent/signal/native/unwind_rule.h"
#include "agent/signal/shared_cache.h"

namespace spanprof::agent {

struct NativeStep {
  enum class Result : uint8_t {
    kCaller,
    kRoot,  // the tables say that there is no caller
    kUnknown,
  };

  Result result;
  // The function's start, under its library's serial number in the high 16 bits. Where the tables
  // do not cover the pc, the pc stands for the start. 0 if the pc is in no known library.
  uintptr_t function;
};

class NativeUnwinder {
 public:
  // Names the function at `frame`. On kCaller, and only then, moves `frame` to the caller, whose fp
  // is 0 if the tables do not say where it was saved. Its sp is higher, unless the innermost
  // function has no frame.
  template <MemoryReader Memory>
  NativeStep Step(const Memory& memory, FramePosition& frame) const {
    using Result = NativeStep::Result;
    // A call may be the last instruction of its function.
    const uintptr_t pc = frame.pc - (frame.is_return_address ? 1 : 0);
    LibraryCode library;
    if (!libraries_.Find(pc, library) || !library.IsStillMapped(memory)) {
      return {Result::kUnknown, 0};
    }
    UnwindRule rule;
    if (!cache_.Find(library.IdOf(pc), rule)) {
      rule = FindUnwindRule(memory, library.eh_frame_hdr, pc);
      if (!library.IsStillMapped(memory)) return {Result::kUnknown, 0};
      if (rule.function == 0) return {Result::kUnknown, library.IdOf(pc)};
      cache_.Add(library.IdOf(pc), rule);
    }
    return {MoveToCaller(memory, rule, frame), library.IdOf(rule.function)};
  }

  [[nodiscard]] bool Knows(uintptr_t pc) const {
    LibraryCode library;
    return libraries_.Find(pc, library);
  }

  // For one thread at a time, with the libraries in order of address.
  void SetLibraries(std::span<const LibraryCode> libraries) { libraries_.Publish(libraries); }

 private:
  template <MemoryReader Memory>
  static NativeStep::Result MoveToCaller(const Memory& memory, const UnwindRule& rule,
                                         FramePosition& frame) {
    if (rule.caller.pc.base == FrameValue::Base::kUndefined) return NativeStep::Result::kRoot;
    const uintptr_t cfa = rule.caller.cfa.Evaluate(memory, frame, 0);
    if (cfa < frame.sp || (cfa == frame.sp && frame.link == 0)) return NativeStep::Result::kUnknown;
    const uintptr_t pc = arch::PlainPc(rule.caller.pc.Evaluate(memory, frame, cfa));
    if (pc == 0) return NativeStep::Result::kUnknown;
    frame = {.pc = pc,
             .sp = cfa,
             .fp = rule.caller.fp.Evaluate(memory, frame, cfa),
             .is_return_address = rule.is_signal_frame == 0};
    return NativeStep::Result::kCaller;
  }

  LibraryTable libraries_;
  mutable SharedCache<UnwindRule> cache_;
};

}  // namespace spanprof::agent
