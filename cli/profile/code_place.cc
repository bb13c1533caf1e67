#include "cli/profile/code_place.h"

#include <algorithm>
#include <initializer_list>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"

namespace spanprof {
namespace {

using Texts = std::initializer_list<std::string_view>;

bool EndsWithAny(std::string_view text, Texts ends) {
  return std::ranges::any_of(ends, [&](auto end) { return text.ends_with(end); });
}

bool HoldsAny(std::string_view text, Texts parts) {
  return std::ranges::any_of(parts, [&](auto part) { return absl::StrContains(text, part); });
}

// Loaders end the URL of an archive's contents in "!/", or Spring Boot's in "/!".
std::string_view WithoutEndMarks(std::string_view location) {
  return location.substr(0, location.find_last_not_of("/!") + 1);
}

bool IsArchiveName(std::string_view path) {
  return EndsWithAny(path, {".jar", ".war", ".ear", ".zip"});
}

void ReadArchiveName(std::string_view path, CodePlace& place) {
  const size_t slash = path.rfind('/');
  place.folder = path.substr(0, slash + 1);
  place.file_name = path.substr(slash + 1);
  const std::string_view stem = place.file_name.substr(0, place.file_name.rfind('.'));
  place.first_word = stem.substr(0, stem.find_first_of("-_"));
  for (size_t dash = stem.find('-'); dash != std::string_view::npos;
       dash = stem.find('-', dash + 1)) {
    if (dash + 1 == stem.size() || !absl::ascii_isdigit(stem[dash + 1])) continue;
    place.version = stem.substr(dash + 1);
    return;
  }
}

}  // namespace

CodePlace CodePlace::Parse(std::string_view location) {
  CodePlace place;
  std::string_view path = WithoutEndMarks(location);
  place.in_container = HoldsAny(path, {"BOOT-INF/", "WEB-INF/"});
  if (location == "bootstrap") {
    place.kind = Kind::kBootstrap;
  } else if (absl::ConsumePrefix(&path, "jrt:/")) {
    place.kind =
        path.starts_with("java.") || path.starts_with("jdk.") ? Kind::kJdk : Kind::kArchive;
  } else if (absl::ConsumeSuffix(&path, "BOOT-INF/classes") ||
             absl::ConsumeSuffix(&path, "WEB-INF/classes")) {
    place.kind = Kind::kDeployed;
    if (IsArchiveName(WithoutEndMarks(path))) ReadArchiveName(WithoutEndMarks(path), place);
  } else if (IsArchiveName(path)) {
    ReadArchiveName(path, place);
    place.kind = EndsWithAny(place.folder, {"/quarkus-app/app/", "/deployments/app/"})
                     ? Kind::kDeployed
                     : Kind::kArchive;
    place.in_repository =
        HoldsAny(path, {"/.m2/repository/", "/caches/modules-2/", "/.ivy2/", "/coursier/"});
    place.in_build_output = EndsWithAny(place.folder, {"/target/", "/build/libs/"});
    place.in_library_folder = HoldsAny(place.folder, {"/lib/", "/libs/", "/jars/", "/dependency/"});
  } else if (location.ends_with('/') || location.ends_with(".java")) {
    place.kind = Kind::kDirectory;
  }
  return place;
}

bool CodePlace::IsPublished() const {
  return kind == Kind::kArchive && (in_repository || !version.empty()) && !in_build_output &&
         !absl::StrContains(version, "SNAPSHOT");
}

}  // namespace spanprof
