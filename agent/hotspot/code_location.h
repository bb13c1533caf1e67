#pragma once

#include <string>
#include <string_view>

namespace spanprof::agent {

// What a recording may hold of a class's URL, given as java.net.URL splits it. Of a local file that
// is the path. Of one on a server it is the last name alone, as all else can hold a secret.
std::string PublicLocation(std::string_view protocol, std::string_view host, std::string_view path);

}  // namespace spanprof::agent
