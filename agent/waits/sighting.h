#pragma once

#include <cstdint>
#include <span>

#include "agent/signal/sample_buffers.h"

namespace spanprof {

// A thread that was found waiting.
struct Sighting {
  uint64_t time;
  SampleKind kind;
  Walk walk;
  std::span<const Frame> stack;  // valid until the next look
};

}  // namespace spanprof
