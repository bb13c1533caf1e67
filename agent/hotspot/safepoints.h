#pragma once

#include <atomic>
#include <cstdint>
#include <optional>

#include "agent/hotspot/vm_structs.h"

namespace spanprof {

// Tells whether the JVM is stopping its threads, or has stopped them. A JNI call would then wait.
class Safepoints {
 public:
  // Reads the symbols of the JVM's library, which takes some milliseconds.
  explicit Safepoints(const VmStructs& structs);

  // Nothing if the library has been stripped of them.
  [[nodiscard]] std::optional<bool> IsUnderWay() const {
    return state_ == nullptr ? std::nullopt : std::optional(state_->load() != 0);
  }

 private:
  const std::atomic<int32_t>* state_ = nullptr;
};

}  // namespace spanprof
