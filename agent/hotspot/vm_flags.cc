#include "agent/hotspot/vm_flags.h"

#include <optional>

namespace spanprof::agent {
namespace {

struct BooleanFlag {
  bool* value;
  bool is_default;
};

std::optional<BooleanFlag> FindFlag(const VmStructs& structs, std::string_view wanted) {
  constexpr int kOriginMask = 0xF;  // 0 stands for the default
  const VmStructs::Types type = {"JVMFlag", "Flag"};
  const auto table = structs.StaticAddress(type, "flags");
  const auto count = structs.StaticAddress(type, "numFlags");
  const auto size = structs.SizeOf(type);
  const auto name = structs.Offset(type, "_name");
  const auto address = structs.Offset(type, "_addr");
  const auto origin = structs.Offset(type, "_flags");
  if (!table || !count || !size || !name || !address || !origin) return std::nullopt;

  for (size_t i = 0; i < VmField<size_t>(*count); ++i) {
    const uintptr_t flag = VmField<uintptr_t>(*table) + (i * *size);
    const char* flag_name = VmField<const char*>(flag + *name);
    if (flag_name != nullptr && flag_name == wanted) {
      return BooleanFlag{.value = VmField<bool*>(flag + *address),
                         .is_default = (VmField<int>(flag + *origin) & kOriginMask) == 0};
    }
  }
  return std::nullopt;
}

}  // namespace

void EnableDebugNonSafepoints(const VmStructs& structs) {
  const auto flag = FindFlag(structs, "DebugNonSafepoints");
  if (flag && flag->is_default) *flag->value = true;
}

bool IsFlagOn(const VmStructs& structs, std::string_view name) {
  const auto flag = FindFlag(structs, name);
  return flag && *flag->value;
}

}  // namespace spanprof::agent
