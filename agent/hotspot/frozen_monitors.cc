#include "agent/hotspot/frozen_monitors.h"

#include <algorithm>

#include "agent/base/memory_reader.h"
#include "agent/hotspot/private_variables.h"
#include "agent/hotspot/references.h"

namespace spanprof::agent {
namespace {

int32_t InjectedOffset(const VmStructs& structs, std::string_view variable) {
  const std::atomic<int32_t>* offset = FindPrivateInt(structs, variable);
  return offset == nullptr ? 0 : offset->load();
}

}  // namespace

FrozenMonitors::FrozenMonitors(const VmStructs& structs, const Monitors& monitors)
    : monitors_(monitors),
      waiter_offset_(
          InjectedOffset(structs, "_ZN23java_lang_VirtualThread20_objectWaiter_offsetE")),
      lock_count_offset_(
          InjectedOffset(structs, "_ZN26jdk_internal_vm_StackChunk21_lockStackSize_offsetE")),
      compression_(FindOopCompression(structs).value_or(OopCompression{})) {}

uintptr_t FrozenMonitors::AwaitedBy(const ForeignMemory& memory, jthread thread) const {
  // In an ObjectWaiter.
  constexpr uintptr_t kThreadHandle = 24;
  constexpr uintptr_t kMonitor = 32;
  if (waiter_offset_ == 0) return 0;
  const uintptr_t object = AddressOf(thread);
  const uintptr_t waiter = ReadWord(memory, object + waiter_offset_);
  if (waiter == 0) return 0;
  const uintptr_t monitor = ReadWord(memory, waiter + kMonitor);
  return RefersTo(ReadWord(memory, ReadWord(memory, waiter + kThreadHandle)), object) ? monitor : 0;
}

// The locked objects lie at the start of the chunk's stack, in a form that a collection may change.
bool FrozenMonitors::IsHeldIn(const ForeignMemory& memory, uintptr_t monitor,
                              Continuations::Chunk chunk) const {
  constexpr uint8_t kMostLocks = 8;
  if (lock_count_offset_ == 0 || chunk.object == 0) return false;
  const uint8_t count =
      std::min(memory.Read<uint8_t>(chunk.object + lock_count_offset_), kMostLocks);
  for (size_t index = 0; index < count; ++index) {
    const uintptr_t slot = ReadWord(memory, chunk.stack + (index * sizeof(uintptr_t)));
    const auto is_it = [&](uintptr_t object) {
      return monitors_.BelongsTo(memory, monitor, object);
    };
    if (is_it(compression_.base + (uintptr_t{static_cast<uint32_t>(slot)} << compression_.shift)) ||
        std::ranges::any_of(kColorShifts, [&](int shift) { return is_it(slot >> shift); })) {
      return true;
    }
  }
  return false;
}

}  // namespace spanprof::agent
