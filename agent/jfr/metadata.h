#pragma once

#include <span>
#include <string>

#include "agent/jfr/schema.h"

namespace spanprof::agent::jfr {

// The metadata event that declares the whole schema.
std::string FullMetadata(std::span<const Type> schema);

// One with only the value types, without which some readers refuse even a chunk with no events.
// It is far smaller than a page.
std::string MinimalMetadata(std::span<const Type> schema);

}  // namespace spanprof::agent::jfr
