// Whose code each package is, as docs/application-code.md describes.
#pragma once

#include <map>
#include <set>
#include <string_view>
#include <vector>

#include "cli/profile/code_origins.h"
#include "cli/profile/code_place.h"

namespace spanprof {

class Ownership {
 public:
  // `origins` must outlive this.
  explicit Ownership(const CodeOrigins& origins);

  // kJdk, kLibrary or kApplication.
  [[nodiscard]] Owner OwnerOfPackage(std::string_view package) const;

 private:
  struct Source {
    CodePlace place;
    const CodeOrigins::Names* packages;
    bool is_java_agent = false;
    // The application's own code is here...
    bool is_own = false;
    // ...and so are libraries, as in a shaded jar.
    bool is_bundle = false;
  };

  void AddMainClass(std::string_view package, Source* source);
  [[nodiscard]] bool HostsOtherCode(const CodePlace& server) const;
  void AddClassesFolder(Source& source);
  void AddProject(std::string_view package);
  void AddOwnArchive(const CodePlace& place);
  [[nodiscard]] bool IsOwnModule(const Source& source) const;
  [[nodiscard]] bool IsBundle(const Source& source) const;
  [[nodiscard]] bool IsInOwnProject(std::string_view package) const;
  [[nodiscard]] bool IsOwnIn(const Source& source, std::string_view package) const;

  std::map<std::string_view, Source> sources_;  // by location
  std::map<std::string_view, std::vector<const Source*>> sources_by_package_;
  // Of the application.
  std::set<std::string_view> projects_;
  std::set<std::string_view> families_;
  std::set<std::string_view> archive_words_;
  std::set<std::string_view> archive_versions_;
};

}  // namespace spanprof
