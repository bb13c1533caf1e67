#include "cli/profile/ownership.h"

#include <algorithm>
#include <ranges>

#include "cli/profile/package_names.h"

namespace spanprof {
namespace {

using Kind = CodePlace::Kind;

bool IsNeverOwn(std::string_view package) {
  return IsJdkPackage(package) || IsLauncherPackage(package) || IsRelocated(package);
}

bool HasOwnName(std::string_view package) {
  return !HasLibraryName(package) && !IsNeverOwn(package);
}

}  // namespace

Ownership::Ownership(const CodeOrigins& origins) {
  for (const auto& [location, packages] : origins.packages_by_location) {
    const CodePlace place = CodePlace::Parse(location);
    const Source& source =
        sources_[location] = {.place = place,
                              .packages = &packages,
                              .is_java_agent = origins.java_agents.contains(place.file_name)};
    for (const std::string& package : packages) sources_by_package_[package].push_back(&source);
  }
  for (const auto& [main_class, location] : origins.main_locations) {
    const auto found = sources_.find(location);
    AddMainClass(PackageOfClass(main_class), found == sources_.end() ? nullptr : &found->second);
  }
  for (Source& source : std::views::values(sources_)) {
    if (source.place.kind == Kind::kDirectory || source.place.kind == Kind::kDeployed)
      AddClassesFolder(source);
  }
  for (Source& source : std::views::values(sources_)) {
    source.is_own = source.is_own || IsOwnModule(source);
    source.is_bundle = source.is_own && IsBundle(source);
  }
}

void Ownership::AddMainClass(std::string_view package, Source* source) {
  if (IsJdkPackage(package) || IsLauncherPackage(package)) return;
  if (source != nullptr) {
    const CodePlace& place = source->place;
    if (place.kind == Kind::kJdk) return;
    if (place.kind == Kind::kArchive && HasLibraryName(package) && HostsOtherCode(place)) return;
    source->is_own = place.kind != Kind::kBootstrap;
    AddOwnArchive(place);
  }
  AddProject(package);
}

// Tomcat is the application only until something is deployed on it.
bool Ownership::HostsOtherCode(const CodePlace& server) const {
  return std::ranges::any_of(std::views::values(sources_), [&](const Source& source) {
    const CodePlace& place = source.place;
    if (place.in_container || place.kind == Kind::kDeployed) return true;
    const bool lies_apart =
        place.kind == Kind::kDirectory ||
        (place.kind == Kind::kArchive && place.folder != server.folder && !place.in_repository &&
         !place.in_library_folder && !source.is_java_agent);
    return server.IsPublished() && lies_apart && std::ranges::any_of(*source.packages, HasOwnName);
  });
}

void Ownership::AddClassesFolder(Source& source) {
  source.is_own = true;
  AddOwnArchive(source.place);
  // Beside other code, a class in a library's package is a patch, which makes no claim on the rest.
  const bool has_own_names = std::ranges::any_of(*source.packages, HasOwnName);
  if (has_own_names && IsBundle(source)) return;
  for (const std::string& package : *source.packages) {
    if (has_own_names ? HasOwnName(package) : !IsNeverOwn(package)) AddProject(package);
  }
}

void Ownership::AddProject(std::string_view package) {
  projects_.insert(ProjectOf(package));
  if (HasLibraryName(package)) families_.insert(FamilyOf(package).prefix);
}

void Ownership::AddOwnArchive(const CodePlace& place) {
  if (!place.first_word.empty()) archive_words_.insert(place.first_word);
  if (!place.version.empty()) archive_versions_.insert(place.version);
}

bool Ownership::IsOwnModule(const Source& source) const {
  const CodePlace& place = source.place;
  if (place.kind != Kind::kArchive || source.is_java_agent) return false;
  // kafka-clients-4.0.jar, whose packages are org.apache.kafka, beside kafka.Kafka's own jar.
  const bool is_released_together = archive_versions_.contains(place.version) &&
                                    archive_words_.contains(place.first_word) &&
                                    projects_.contains(place.first_word);
  return is_released_together ||
         std::ranges::any_of(*source.packages, [&](const std::string& package) {
           return !package.empty() && IsInOwnProject(package);
         });
}

bool Ownership::IsBundle(const Source& source) const {
  // Under an umbrella, only its size tells a library from a little code that borrows the name.
  constexpr int kPackagesOfLibrary = 3;
  constexpr size_t kDomainsOfBundle = 3;
  std::map<std::string_view, int> packages_by_project;
  std::set<std::string_view> libraries;
  std::set<std::string_view> domains;
  for (const std::string& package : *source.packages) {
    const LibraryFamily family = FamilyOf(package);
    // Servers carry the API that they implement.
    if (IsNeverOwn(package) || families_.contains(family.prefix) || family.prefix == "jakarta")
      continue;
    if (family.prefix.empty()) {
      if (StartsWithDomain(package)) domains.insert(ProjectOf(package));
    } else if (!family.is_umbrella ||
               ++packages_by_project[ProjectOf(package)] >= kPackagesOfLibrary) {
      libraries.insert(family.prefix);
    }
  }
  // Directories are seldom bundles, and often hold a patch or two.
  if (source.place.kind != Kind::kArchive) return libraries.size() >= kDomainsOfBundle;
  return !libraries.empty() || domains.size() >= kDomainsOfBundle;
}

bool Ownership::IsInOwnProject(std::string_view package) const {
  return projects_.contains(ProjectOf(package));
}

bool Ownership::IsOwnIn(const Source& source, std::string_view package) const {
  const CodePlace& place = source.place;
  const LibraryFamily family = FamilyOf(package);
  if (source.is_own && !source.is_bundle) return family.prefix != "jakarta";
  if (!family.prefix.empty())
    return source.is_own && !family.is_umbrella && families_.contains(family.prefix);
  if (place.kind == Kind::kBootstrap || source.is_java_agent) return false;
  // With nothing known to be the application, this may be all there is of it.
  if (projects_.empty()) return true;
  if (source.is_own) return !StartsWithDomain(package);
  return !place.IsPublished() || archive_words_.contains(place.first_word) ||
         archive_versions_.contains(place.version);
}

Owner Ownership::OwnerOfPackage(std::string_view package) const {
  if (IsJdkPackage(package)) return Owner::kJdk;
  const Owner other = package.starts_with("com.sun.") ? Owner::kJdk : Owner::kLibrary;
  const auto found = sources_by_package_.find(package);
  const bool in_own_project = IsInOwnProject(package);
  if (IsRelocated(package) || (IsLauncherPackage(package) && !in_own_project)) return other;
  if (found == sources_by_package_.end())
    return in_own_project || !HasLibraryName(package) ? Owner::kApplication : other;
  const std::vector<const Source*>& sources = found->second;
  if (sources.front()->place.kind == Kind::kJdk) return Owner::kJdk;
  const auto is_own_in = [&](const Source* source) { return IsOwnIn(*source, package); };
  // Of a package that is split between the application and a library, the name decides.
  const bool is_own = HasLibraryName(package) ? std::ranges::all_of(sources, is_own_in)
                                              : std::ranges::any_of(sources, is_own_in);
  return in_own_project || is_own ? Owner::kApplication : other;
}

}  // namespace spanprof
