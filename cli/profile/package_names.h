// What the name of a package says of its code. Names have dots, and none at the end.
#pragma once

#include <string_view>

namespace spanprof {

std::string_view PackageOfClass(std::string_view class_name);

// The JDK's, or the span API's.
bool IsJdkPackage(std::string_view package);

// A namespace in which well-known libraries lie.
struct LibraryFamily {
  std::string_view prefix;  // empty if there is none
  // It is shared by unrelated projects, and some of them are applications: org.apache.
  bool is_umbrella = false;
};
LibraryFamily FamilyOf(std::string_view package);
inline bool HasLibraryName(std::string_view package) { return !FamilyOf(package).prefix.empty(); }

// Its main classes exist to start other people's code.
bool IsLauncherPackage(std::string_view package);

// A library that was moved into another namespace: com.acme.shaded.com.google.common.
bool IsRelocated(std::string_view package);

// As in com.acme, whose maker owns acme.com.
bool StartsWithDomain(std::string_view package);

// The leading part that the packages of one project share: com.acme, org.apache.zookeeper.
std::string_view ProjectOf(std::string_view package);

}  // namespace spanprof
