#include "agent/hotspot/critical_regions.h"

#include <vector>

#include "agent/hotspot/jvmti_util.h"

namespace spanprof::agent {

uintptr_t FindCriticalCountOffset(const JvmFacts& jvm, JNIEnv* env) {
  const LocalFrame frame(env);
  jbyteArray array = OrNull(env, env->NewByteArray(1));
  if (array == nullptr) return 0;
  const uintptr_t self = reinterpret_cast<intptr_t>(env) - jvm.threads.env_offset;
  const uintptr_t size = jvm.structs.SizeOf({"JavaThread"}).value_or(0);
  std::vector<uintptr_t> offsets;
  for (uintptr_t offset = 0; offset + sizeof(int32_t) <= size; offset += sizeof(int32_t))
    offsets.push_back(offset);
  const auto keep_those_with = [&](int32_t count) {
    std::erase_if(offsets, [&](uintptr_t offset) {
      return VmField<volatile int32_t>(self + offset) != count;
    });
  };

  keep_those_with(0);
  void* outer = env->GetPrimitiveArrayCritical(array, nullptr);
  keep_those_with(1);
  void* inner = env->GetPrimitiveArrayCritical(array, nullptr);
  keep_those_with(2);
  for (void* elements : {inner, outer}) {
    if (elements != nullptr) env->ReleasePrimitiveArrayCritical(array, elements, JNI_ABORT);
  }
  keep_those_with(0);
  ClearException(env);
  // JDK 27 counts the regions twice.
  return offsets.size() == 1 || offsets.size() == 2 ? offsets[0] : 0;
}

}  // namespace spanprof::agent
