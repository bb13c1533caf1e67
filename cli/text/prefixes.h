#pragma once

#include <algorithm>
#include <string_view>

#include "absl/types/span.h"

namespace spanprof {

inline bool StartsWithAny(std::string_view text, absl::Span<const std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return text.starts_with(prefix); });
}

}  // namespace spanprof
