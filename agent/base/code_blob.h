// The kinds of code that HotSpot generates. Signal-safe.
#pragma once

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

// What is known of a compiled method's frame that the JVM itself could not walk.
struct CompiledFrame {
  std::optional<FramePosition> caller;
  bool is_whole = false;         // While it is built or removed, no inlined method runs.
  bool is_always_whole = false;  // So it is whenever a thread is at this pc, and sp is its end.
  bool is_own_caller = false;    // The code is part of a call, and `caller` is the method itself.
};

}  // namespace spanprof::agent
