// The kinds of code that HotSpot generates. Signal-safe.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "agent/base/memory_reader.h"

namespace spanprof::agent {

enum class CodeKind : uint8_t {
  kNone,
  kCompiled,
  kNativeWrapper,  // also method handle intrinsics, and the entry and yield of continuations
  kInterpreter,
  kAdapter,       // moves arguments, and the return address with them
  kDispatch,      // has no frame
  kContinuation,  // thaws frames, or stands for those that are still frozen
  kSafepoint,     // its return address is that of a poll, not of a call
  kRoutines,      // many stubs in one blob, most with a frame pointer
  kStub,
};

struct CodeBlob {
  uintptr_t address = 0;
  CodeKind kind = CodeKind::kNone;
};

// Some of the instructions in one aligned block of code.
class CodeMarks {
 public:
  static uintptr_t BlockOf(uintptr_t pc) { return pc / kBytes; }

  [[nodiscard]] bool Has(uintptr_t pc) const {
    return (bits_[pc % kBytes / 64] >> pc % 64 & 1) != 0;
  }
  void Add(uintptr_t pc) { bits_[pc % kBytes / 64] |= uint64_t{1} << pc % 64; }
  void Add(const CodeMarks& other) {
    for (size_t i = 0; i < bits_.size(); ++i) bits_[i] |= other.bits_[i];
  }

 private:
  static constexpr uintptr_t kBytes = 256;

  std::array<uint64_t, kBytes / 64> bits_{};
};

// What is known of a compiled method's frame that the JVM itself could not walk.
struct CompiledFrame {
  std::optional<FramePosition> caller;
  bool is_whole = false;       // While it is built or removed, no inlined method runs.
  bool is_own_caller = false;  // The code is part of a call, and `caller` is the method itself.
  // Where, in the pc's block, the frame is whole and ends at sp whatever the registers hold.
  CodeMarks always_whole{};
};

}  // namespace spanprof::agent
