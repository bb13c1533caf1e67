#include "agent/hotspot/vm_structs.h"

#include <dlfcn.h>

#include <algorithm>

namespace spanprof::agent {

VmStructs::VmStructs(JavaVM* vm) {
  if (Dl_info info{}; dladdr(reinterpret_cast<void*>(vm->functions->GetEnv), &info) != 0) {
    library_ = dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  }
}

VmStructs::VmStructs(const char* library) : library_(dlopen(library, RTLD_LAZY | RTLD_NOLOAD)) {}

void* VmStructs::Symbol(const char* name) const {
  return library_ == nullptr ? nullptr : dlsym(library_, name);
}

uintptr_t VmStructs::Word(const char* symbol) const {
  const void* address = Symbol(symbol);
  return address == nullptr ? 0 : *static_cast<const uintptr_t*>(address);
}

std::optional<uintptr_t> VmStructs::FindField(Types types, std::string_view field,
                                              const char* column) const {
  const uintptr_t stride = Word("gHotSpotVMStructEntryArrayStride");
  const uintptr_t type_name = Word("gHotSpotVMStructEntryTypeNameOffset");
  const uintptr_t field_name = Word("gHotSpotVMStructEntryFieldNameOffset");
  for (uintptr_t entry = Word("gHotSpotVMStructs"); entry != 0; entry += stride) {
    const char* type = VmField<const char*>(entry + type_name);
    if (type == nullptr) break;
    if (field == VmField<const char*>(entry + field_name) && std::ranges::count(types, type) != 0) {
      return VmField<uintptr_t>(entry + Word(column));
    }
  }
  return std::nullopt;
}

std::optional<uintptr_t> VmStructs::Offset(Types types, std::string_view field) const {
  return FindField(types, field, "gHotSpotVMStructEntryOffsetOffset");
}

std::optional<uintptr_t> VmStructs::StaticAddress(Types types, std::string_view field) const {
  return FindField(types, field, "gHotSpotVMStructEntryAddressOffset");
}

std::string_view VmStructs::TypeOf(Types types, std::string_view field) const {
  const uintptr_t name =
      FindField(types, field, "gHotSpotVMStructEntryTypeStringOffset").value_or(0);
  return name == 0 ? "" : reinterpret_cast<const char*>(name);
}

std::optional<uintptr_t> VmStructs::SizeOf(Types types) const {
  const uintptr_t stride = Word("gHotSpotVMTypeEntryArrayStride");
  const uintptr_t type_name = Word("gHotSpotVMTypeEntryTypeNameOffset");
  for (uintptr_t entry = Word("gHotSpotVMTypes"); entry != 0; entry += stride) {
    const char* type = VmField<const char*>(entry + type_name);
    if (type == nullptr) break;
    if (std::ranges::count(types, type) != 0) {
      return VmField<uintptr_t>(entry + Word("gHotSpotVMTypeEntrySizeOffset"));
    }
  }
  return std::nullopt;
}

}  // namespace spanprof::agent
