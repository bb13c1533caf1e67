#pragma once

#include <jvmti.h>

#include <cstdint>
#include <span>
#include <string_view>

#include "agent/signal/hotspot/method_table.h"
#include "agent/signal/sample_handler.h"
#include "agent/waits/jvm_hooks.h"

namespace spanprof::agent {

// Puts waits, locks and pauses into a recording's sample buffers. For any thread; never waits.
class WaitLog {
 public:
  WaitLog(const SampleTarget& target, MethodTable& names, const JvmHooks& jvm)
      : target_(target), names_(names), jvm_(jvm) {}

  void Add(const Sample& sample, std::span<const Frame> frames = {}) const;
  // False, and no loss, if there is no room.
  [[nodiscard]] bool TryAdd(const Sample& sample, std::span<const Frame> frames) const;

  // With the stack of `self`, the calling thread, after the class of the lock if there is one.
  void AddWithOwnStack(const ThreadRecord& record, jthread self, Sample sample,
                       std::string_view lock_class = {}) const;

  [[nodiscard]] const SampleTarget& target() const { return target_; }
  [[nodiscard]] uint64_t names_epoch() const { return names_.epoch(); }

 private:
  [[nodiscard]] Frame NameFrame(std::string_view text) const;
  [[nodiscard]] Walk WalkInJvm(jthread self, std::span<Frame> frames) const;

  const SampleTarget& target_;
  MethodTable& names_;
  const JvmHooks& jvm_;
};

}  // namespace spanprof::agent
