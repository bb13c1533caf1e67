// What recordings tell of where their JVMs' code came from.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "absl/strings/str_split.h"

namespace spanprof {

// Whose code a frame is, from the least to the most worth naming as a cause.
enum class Owner : uint8_t { kNobody, kNative, kJdk, kLibrary, kApplication };

struct CodeOrigins {
  using Names = std::set<std::string, std::less<>>;

  // The fields of a spanprof.CodeSource event.
  void AddSource(const std::string& location, std::string_view packages,
                 const std::string& main_class) {
    if (!main_class.empty()) main_locations[main_class] = location;
    if (location.empty()) return;
    Names& known = packages_by_location[location];
    for (const std::string_view package : absl::StrSplit(packages, ' ', absl::SkipEmpty()))
      known.emplace(package == "." ? "" : package);
  }

  void Add(const CodeOrigins& other) {
    for (const auto& [location, packages] : other.packages_by_location)
      packages_by_location[location].insert(packages.begin(), packages.end());
    for (const auto& [main_class, location] : other.main_locations) {
      if (std::string& known = main_locations[main_class]; known.empty()) known = location;
    }
    java_agents.insert(other.java_agents.begin(), other.java_agents.end());
  }

  std::map<std::string, Names> packages_by_location;
  // By main class; empty where that is unknown.
  std::map<std::string, std::string, std::less<>> main_locations;
  Names java_agents;  // the names of their jars
};

}  // namespace spanprof
