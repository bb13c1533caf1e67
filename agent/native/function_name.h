#pragma once

#include <string>
#include <string_view>

namespace spanprof::agent {

// A symbol as a frame shows it: demangled, in valid UTF-8, and without return type, parameters or
// the suffix of a compiler's clone.
std::string FunctionName(std::string_view symbol);

// "T max<T>(T, T) const" becomes "max<T>".
std::string_view WithoutSignature(std::string_view demangled);

}  // namespace spanprof::agent
