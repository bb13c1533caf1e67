#pragma once

#include <string_view>

#include "absl/strings/ascii.h"

namespace spanprof::agent {

// Both with slashes.
inline std::string_view PackageOf(std::string_view class_name) {
  const size_t slash = class_name.rfind('/');
  if (slash == std::string_view::npos) return "";
  // Before JDK 15, a lambda's class is named like a/B$$Lambda$1/12345.
  const bool numbered = slash + 1 < class_name.size() && absl::ascii_isdigit(class_name[slash + 1]);
  return numbered ? PackageOf(class_name.substr(0, slash)) : class_name.substr(0, slash);
}

}  // namespace spanprof::agent
