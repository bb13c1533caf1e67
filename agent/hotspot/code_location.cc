#include "agent/hotspot/code_location.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace spanprof::agent {

std::string PublicLocation(std::string_view protocol, std::string_view host,
                           std::string_view path) {
  path = path.substr(0, path.find_first_of("?;#"));
  // The path of a jar: URL is a whole URL, which may name a server of its own.
  const size_t root = path.find_first_not_of("abcdefghijklmnopqrstuvwxyz:");
  if (root == std::string_view::npos || path[root] != '/') return "remote:";
  const bool names_server =
      path.substr(root).starts_with("//") && !path.substr(root).starts_with("///");
  if (host.empty() && !names_server) return absl::StrCat(protocol, ":", path);
  path = absl::StripSuffix(path, "!/");
  const size_t slash = path.rfind('/');
  const bool ends_in_server = names_server && slash == root + 1;
  return absl::StrCat("remote:",
                      path.ends_with(".jar") && !ends_in_server ? path.substr(slash) : "");
}

}  // namespace spanprof::agent
