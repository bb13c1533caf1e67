// What the location of a jar or directory says of its code.
#pragma once

#include <cstdint>
#include <string_view>

namespace spanprof {

// Its texts are views of the location.
struct CodePlace {
  enum class Kind : uint8_t {
    kOther,
    kJdk,        // a module of the JDK's image
    kBootstrap,  // the JDK, or a Java agent
    kDirectory,  // or a source file that was run directly
    kDeployed,   // where a container keeps the application's own classes: WEB-INF/classes
    kArchive,    // or a module that was linked into the image
  };

  static CodePlace Parse(std::string_view location);

  // It comes from a repository, or has the version of a release.
  [[nodiscard]] bool IsPublished() const;

  Kind kind = Kind::kOther;
  std::string_view folder;
  // Of the archive; for kDeployed, of the one around it.
  std::string_view file_name;   // "shop-billing-1.2.jar"
  std::string_view first_word;  // "shop"
  std::string_view version;     // "1.2"
  bool in_repository = false;   // Maven's, Gradle's and so on
  bool in_library_folder = false;
  bool in_build_output = false;
  bool in_container = false;  // below WEB-INF or BOOT-INF
};

}  // namespace spanprof
