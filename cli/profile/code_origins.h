// What recordings tell of where their JVMs' code came from.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "absl/strings/str_split.h"

namespace spanprof {

struct CodeOrigins {
  using Names = std::set<std::string, std::less<>>;

  // The fields of a spanprof.CodeSource event.
  void AddSource(const std::string& location, std::string_view packages,
                 const std::string& main_class) {
    Names& known = packages_by_location[location];
    for (const std::string_view package : absl::StrSplit(packages, ' ', absl::SkipEmpty()))
      known.emplace(package == "." ? "" : package);
    if (!main_class.empty()) main_locations[main_class] = location;
  }

  void Add(const CodeOrigins& other) {
    for (const auto& [location, packages] : other.packages_by_location)
      packages_by_location[location].insert(packages.begin(), packages.end());
    main_locations.insert(other.main_locations.begin(), other.main_locations.end());
  }

  std::map<std::string, Names> packages_by_location;
  std::map<std::string, std::string> main_locations;  // by main class
};

}  // namespace spanprof
