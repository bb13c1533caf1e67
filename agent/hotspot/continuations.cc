#include "agent/hotspot/continuations.h"

#include <string>
#include <utility>

#include "agent/hotspot/jvmti_util.h"
#include "agent/hotspot/klasses.h"
#include "agent/hotspot/references.h"
#include "agent/hotspot/vm_flags.h"
#include "agent/signal/guarded_memory.h"

namespace spanprof::agent {
namespace {

// HotSpot's id of an instance field is its offset, above two flags.
uint32_t OffsetOf(jfieldID field) { return reinterpret_cast<uintptr_t>(field) >> 2; }

}  // namespace

std::optional<Continuations> Continuations::Find(JNIEnv* env, const VmStructs& structs,
                                                 const VmLayout& layout) {
  const LocalFrame frame(env);
  bool whole = true;
  const auto found = [&](auto* value) {
    whole &= !ClearException(env);
    return value;
  };
  jclass carrier = found(env->FindClass("java/lang/Thread"));
  jclass thread = found(env->FindClass("java/lang/VirtualThread"));
  jclass continuation = found(env->FindClass("jdk/internal/vm/Continuation"));
  jclass chunk = found(env->FindClass("jdk/internal/vm/StackChunk"));
  if (!whole) return std::nullopt;

  Continuations fields;
  fields.running_ = found(env->GetFieldID(carrier, "cont", "Ljdk/internal/vm/Continuation;"));
  fields.carrier_ = found(env->GetFieldID(thread, "carrierThread", "Ljava/lang/Thread;"));
  fields.continuation_ = found(env->GetFieldID(thread, "cont", "Ljdk/internal/vm/Continuation;"));
  fields.tail_ = found(env->GetFieldID(continuation, "tail", "Ljdk/internal/vm/StackChunk;"));
  fields.parent_ = found(env->GetFieldID(chunk, "parent", "Ljdk/internal/vm/StackChunk;"));
  fields.sp_ = found(env->GetFieldID(chunk, "sp", "I"));
  fields.size_ = found(env->GetFieldID(chunk, "size", "I"));
  fields.bottom_ = env->GetFieldID(chunk, "bottom", "I");
  if (ClearException(env)) fields.argument_size_ = found(env->GetFieldID(chunk, "argsize", "I"));
  if (!whole) return std::nullopt;

  // The frames follow the fields. The lowest bits of their size are flags.
  fields.header_bytes_ =
      ProbedMemory().Read<uint32_t>(KlassOf(structs, chunk) + layout.method.instance_size) & ~7U;
  return fields.header_bytes_ == 0 ? std::nullopt : std::optional(fields);
}

std::optional<ContinuationLayout> Continuations::RawLayout(const VmStructs& structs) const {
  const auto state = structs.Offset({"JavaThread"}, "_thread_state");
  const auto object = structs.Offset({"JavaThread"}, "_threadObj");
  const auto heap = structs.StaticAddress({"Universe"}, "_collectedHeap");
  const auto collections = structs.Offset({"CollectedHeap"}, "_total_collections");
  auto collecting = structs.Offset({"CollectedHeap"}, "_is_stw_gc_active");
  if (!collecting) collecting = structs.Offset({"CollectedHeap"}, "_is_gc_active");
  const auto compression = FindOopCompression(structs);
  const bool moves_in_pauses = IsFlagOn(structs, "UseG1GC") || IsFlagOn(structs, "UseSerialGC") ||
                               IsFlagOn(structs, "UseParallelGC");
  if (!moves_in_pauses || !state || !object || !heap || !collections || !collecting ||
      !compression) {
    return std::nullopt;
  }
  ContinuationLayout layout{.thread_state = static_cast<uint32_t>(*state),
                            .thread_object = static_cast<uint32_t>(*object),
                            .continuation = OffsetOf(running_),
                            .tail = OffsetOf(tail_),
                            .parent = OffsetOf(parent_),
                            .sp = OffsetOf(sp_),
                            .bottom = OffsetOf(bottom_ != nullptr ? bottom_ : size_),
                            .argument_size = std::nullopt,
                            .frames = static_cast<uint32_t>(header_bytes_),
                            .compression = std::nullopt,
                            .is_collecting = VmField<uintptr_t>(*heap) + *collecting,
                            .collections = VmField<uintptr_t>(*heap) + *collections};
  if (bottom_ == nullptr) layout.argument_size = OffsetOf(argument_size_);
  if (IsFlagOn(structs, "UseCompressedOops"))
    layout.compression = {compression->base, compression->shift};
  return layout;
}

bool Continuations::IsMounted(JNIEnv* env, jobject thread) const {
  return env->GetObjectField(thread, carrier_) != nullptr;
}

Continuations::Chunk Continuations::InnermostChunk(JNIEnv* env, jobject thread) const {
  jobject chunk = env->GetObjectField(env->GetObjectField(thread, continuation_), tail_);
  const uintptr_t object = chunk == nullptr ? 0 : AddressOf(chunk);
  return {.object = object, .stack = object + header_bytes_};
}

void Continuations::ListChunks(JNIEnv* env, jobject thread,
                               std::vector<AddressRange>& chunks) const {
  chunks.clear();
  jobject chunk = env->GetObjectField(env->GetObjectField(thread, continuation_), tail_);
  while (chunk != nullptr) {
    const jint sp = env->GetIntField(chunk, sp_);
    const jint bottom = bottom_ != nullptr ? env->GetIntField(chunk, bottom_)
                                           : env->GetIntField(chunk, size_) -
                                                 env->GetIntField(chunk, argument_size_);
    const uintptr_t words = AddressOf(chunk) + header_bytes_;
    if (sp < bottom) chunks.push_back(FramesOfChunk(words, sp, bottom));
    env->DeleteLocalRef(std::exchange(chunk, env->GetObjectField(chunk, parent_)));
  }
}

}  // namespace spanprof::agent
