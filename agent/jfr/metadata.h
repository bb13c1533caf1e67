#pragma once

#include <string>

namespace spanprof::agent::jfr {

// The metadata event that declares the whole schema.
std::string FullMetadata();

// One with only the value types, without which some readers refuse even a chunk with no events.
// It is far smaller than a page.
std::string MinimalMetadata();

}  // namespace spanprof::agent::jfr
