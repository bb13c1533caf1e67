#pragma once

#include <jni.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "agent/hotspot/vm_structs.h"
#include "agent/signal/hotspot/frozen_callers.h"
#include "agent/signal/hotspot/vm_layout.h"

namespace spanprof::agent {

// Finds where an unmounted virtual thread keeps its frames. For any Java thread, within a
// LocalFrame. It only reads: no thread is stopped or held up.
class Continuations {
 public:
  // Nothing if this JDK's classes are not as expected. It initializes them, so call it only once a
  // virtual thread has run.
  static std::optional<Continuations> Find(JNIEnv* env, const VmStructs& structs,
                                           const VmLayout& layout);

  [[nodiscard]] bool IsMounted(JNIEnv* env, jobject thread) const;

  // Innermost first. The thread may run, and the collector move the chunks, at any moment.
  void ListChunks(JNIEnv* env, jobject thread, std::vector<AddressRange>& chunks) const;

  struct Chunk {
    uintptr_t object;  // 0 if there is none
    uintptr_t stack;
  };
  [[nodiscard]] Chunk InnermostChunk(JNIEnv* env, jobject thread) const;

  // For reading the same without JNI. Nothing if the collector moves objects while threads run.
  [[nodiscard]] std::optional<ContinuationLayout> RawLayout(const VmStructs& structs) const;

 private:
  jfieldID running_ = nullptr;  // a carrier's innermost continuation
  jfieldID carrier_ = nullptr;
  jfieldID continuation_ = nullptr;
  jfieldID tail_ = nullptr;
  // Of a chunk. The numbers are in words.
  jfieldID parent_ = nullptr;
  jfieldID sp_ = nullptr;
  jfieldID bottom_ = nullptr;
  jfieldID size_ = nullptr;
  jfieldID argument_size_ = nullptr;  // older JDKs have this in place of the bottom
  uintptr_t header_bytes_ = 0;
};

}  // namespace spanprof::agent
