// The kinds of code that HotSpot generates. Signal-safe.
#pragma once

#include <cstdint>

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

}  // namespace spanprof::agent
