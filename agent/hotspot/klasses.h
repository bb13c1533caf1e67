#pragma once

#include <jni.h>

#include <cstdint>
#include <vector>

#include "agent/arch/cpu.h"
#include "agent/hotspot/references.h"
#include "agent/hotspot/vm_structs.h"
#include "agent/signal/guarded_memory.h"

namespace spanprof::agent {

// The JVM's own record of a class that is never unloaded, given by a local reference. 0 on failure.
inline uintptr_t KlassOf(const VmStructs& structs, jclass type) {
  const auto link = structs.StaticAddress({"java_lang_Class"}, "_klass_offset");
  // A collection may move the Class object meanwhile.
  for (int attempt = 0; link && attempt < 4; ++attempt) {
    const uintptr_t object = AddressOf(type);
    const auto klass = ProbedMemory().Read<uintptr_t>(object + VmField<int32_t>(*link));
    arch::OrderLoads();
    if (AddressOf(type) == object) return klass;
  }
  return 0;
}

// The addresses of its methods' records.
inline std::vector<uintptr_t> MethodsOf(const VmStructs& structs, jclass type) {
  const auto field = structs.Offset({"InstanceKlass"}, "_methods");
  const ProbedMemory memory;
  const uintptr_t array = field ? memory.Read<uintptr_t>(KlassOf(structs, type) + *field) : 0;
  std::vector<uintptr_t> methods(memory.Read<uint16_t>(array));
  for (uintptr_t element = array; uintptr_t& method : methods)
    method = memory.Read<uintptr_t>(element += sizeof(uintptr_t));
  return methods;
}

}  // namespace spanprof::agent
