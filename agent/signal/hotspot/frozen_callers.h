// Completes the stack of a running virtual thread with the frames that are still frozen.
// Signal-safe.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "agent/arch/cpu.h"
#include "agent/signal/hotspot/frozen_walk.h"

namespace spanprof::agent {

// The way from a carrier to its frozen frames, in a heap whose objects move only during pauses.
// Unless they say otherwise, the numbers are offsets of fields.
struct ContinuationLayout {
  // In the JavaThread.
  uint32_t thread_state;
  uint32_t thread_object;
  // In the Thread, its Continuation, and each StackChunk.
  uint32_t continuation;
  uint32_t tail;
  uint32_t parent;
  uint32_t sp;
  uint32_t bottom;
  std::optional<uint32_t> argument_size;  // if there is one, it has to be taken off the bottom
  uint32_t frames;

  struct Compression {
    uintptr_t base;
    uint32_t shift;
  };
  std::optional<Compression> compression;

  // Addresses.
  uintptr_t is_collecting;
  uintptr_t collections;
};

template <MemoryReader Memory>
class FrozenCallers {
 public:
  // HotSpot's numbers for the states of a thread.
  static constexpr int32_t kInNative = 4;
  static constexpr int32_t kInJava = 8;

  FrozenCallers(const Memory& memory, const VmLayout& layout, const ContinuationLayout& fields)
      : memory_(memory), layout_(layout), fields_(fields) {}

  // `cut` has ended where a Java method returns to the frozen frames. In any doubt it stays so.
  Walk Complete(uintptr_t java_thread, const Walk& cut, MethodTable& methods,
                std::span<Frame> frames) {
    const uint32_t thawed = cut.depth - 1;
    const std::optional<uint32_t> collections = CollectionsSoFar();
    if (!collections || MayBeFreezing(java_thread) || !ListChunks(java_thread)) return cut;
    const Walk rest = FrozenWalk(memory_, layout_, methods, frames.subspan(thawed))
                          .RunFromCaller(std::span(chunks_).first(chunk_count_));
    const bool sound = frames[thawed].kind >= FrameKind::kInterpreted &&
                       (rest.end == StackEnd::kWhole || rest.end == StackEnd::kDepthLimit);
    if (sound && CollectionsSoFar() == collections &&
        !RepeatsLeaf(frames.first(thawed), frames[thawed])) {
      return {.depth = thawed + rest.depth, .end = rest.end};
    }
    frames[thawed] = EndFrame(cut.end);
    return cut;
  }

 private:
  static constexpr size_t kMaxChunks = 16;

  // Nothing during a pause, which a thread in native code runs through.
  [[nodiscard]] std::optional<uint32_t> CollectionsSoFar() const {
    arch::OrderLoads();
    if (memory_.template Read<uint8_t>(fields_.is_collecting) != 0) return std::nullopt;
    arch::OrderLoads();
    const uint32_t collections = Int(fields_.collections);
    arch::OrderLoads();
    return collections;
  }

  // Only a call into the JVM changes the chunks.
  [[nodiscard]] bool MayBeFreezing(uintptr_t java_thread) const {
    const auto state = static_cast<int32_t>(Int(java_thread + fields_.thread_state));
    const uintptr_t anchor = java_thread + layout_.thread.anchor + layout_.anchor.sp;
    return state != kInNative && (state != kInJava || ReadWord(memory_, anchor) != 0);
  }

  // For a moment after they were frozen, frames are both on the stack and in a chunk. The native
  // method that yields is left out of the chunk.
  static bool RepeatsLeaf(std::span<const Frame> thawed, const Frame& frozen) {
    for (const Frame& frame : thawed) {
      if (frame.kind < FrameKind::kInterpreted) continue;
      if (frame.id == frozen.id && (frame.bci == frozen.bci || frame.bci < 0)) return true;
      if (frame.kind != FrameKind::kJavaNative) break;
    }
    return false;
  }

  bool ListChunks(uintptr_t java_thread) {
    const uintptr_t carrier =
        ReadWord(memory_, ReadWord(memory_, java_thread + fields_.thread_object));
    uintptr_t chunk = Follow(Follow(carrier, fields_.continuation), fields_.tail);
    for (size_t seen = 0; chunk != 0 && seen < kMaxChunks; ++seen) {
      const uint32_t sp = Int(chunk + fields_.sp);
      const uint32_t bottom = Int(chunk + fields_.bottom) -
                              (fields_.argument_size ? Int(chunk + *fields_.argument_size) : 0);
      if (sp < bottom) chunks_[chunk_count_++] = FramesOfChunk(chunk + fields_.frames, sp, bottom);
      chunk = Follow(chunk, fields_.parent);
    }
    return chunk == 0 && chunk_count_ != 0;
  }

  [[nodiscard]] uintptr_t Follow(uintptr_t object, uint32_t field) const {
    if (object == 0) return 0;
    if (!fields_.compression) return ReadWord(memory_, object + field);
    const uintptr_t narrow = Int(object + field);
    return narrow == 0 ? 0 : fields_.compression->base + (narrow << fields_.compression->shift);
  }

  [[nodiscard]] uint32_t Int(uintptr_t address) const {
    return memory_.template Read<uint32_t>(address);
  }

  const Memory& memory_;
  const VmLayout& layout_;
  const ContinuationLayout& fields_;
  std::array<AddressRange, kMaxChunks> chunks_;
  size_t chunk_count_ = 0;
};

}  // namespace spanprof::agent
