#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>

#include "agent/hotspot/vm_structs.h"

namespace spanprof::agent {

// A static int that HotSpot neither exports nor describes, by its mangled name. Null if the library
// has been stripped of its symbols. Reading them takes some milliseconds.
const std::atomic<int32_t>* FindPrivateInt(const VmStructs& structs, std::string_view name);

}  // namespace spanprof::agent
