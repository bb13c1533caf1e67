#pragma once

#include <link.h>

#include <string_view>

namespace spanprof::agent {

// Whether the file name of any loaded library begins like this.
inline bool IsLibraryLoaded(std::string_view prefix) {
  const auto matches = [](dl_phdr_info* library, size_t, void* wanted) {
    const std::string_view path = library->dlpi_name;
    return path.substr(path.rfind('/') + 1).starts_with(*static_cast<std::string_view*>(wanted))
               ? 1
               : 0;
  };
  return dl_iterate_phdr(matches, &prefix) != 0;
}

}  // namespace spanprof::agent
