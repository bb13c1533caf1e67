#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_split.h"
#include "agent/hotspot/code_location.h"
#include "cli/profile/ownership.h"

// Each line is a source: the path of its URL, its packages and its main class, with tabs between.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace spanprof;
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  CodeOrigins origins;
  for (const std::string_view line : absl::StrSplit(input, '\n')) {
    std::vector<std::string> fields = absl::StrSplit(line, '\t');
    fields.resize(3);
    if (agent::PublicLocation("jar", "", fields[0]).find('?') != std::string::npos) std::abort();
    origins.AddSource(fields[0], fields[1], fields[2]);
  }
  const Ownership ownership(origins);
  for (const auto& [location, packages] : origins.packages_by_location) {
    for (const std::string& package : packages) {
      if (ownership.OwnerOfPackage(package) < Owner::kJdk) std::abort();
    }
  }
  return 0;
}
