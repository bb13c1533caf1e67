#include "agent/native/function_name.h"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "common/unicode.h"

namespace spanprof::agent {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

// Not everything after a dot: Go and Rust have dots in their names.
std::string_view WithoutCloneSuffix(std::string_view symbol) {
  for (size_t dot = symbol.find('.', 1); dot != kNowhere; dot = symbol.find('.', dot + 1)) {
    const std::string_view word = symbol.substr(dot + 1, symbol.find('.', dot + 1) - dot - 1);
    for (const std::string_view suffix :
         {"cold", "constprop", "isra", "llvm", "localalias", "lto_priv", "part", "__uniq"}) {
      if (word == suffix) return symbol.substr(0, dot);
    }
  }
  return symbol;
}

std::string_view WithoutParameters(std::string_view name) {
  const size_t close = name.find_last_of("):");
  if (close == kNowhere || name[close] != ')') return name;
  int depth = 0;
  for (size_t i = close; i > 0; --i) {
    if (name[i] == ')') ++depth;
    if (name[i] == '(' && --depth == 0) return name.substr(0, i);
  }
  return name;
}

bool IsOperatorAt(std::string_view name, size_t i) {
  constexpr std::string_view kWord = "operator";
  const auto in_word = [&](size_t at) {
    return at < name.size() && (absl::ascii_isalnum(name[at]) || name[at] == '_');
  };
  return name.substr(i).starts_with(kWord) && !in_word(i - 1) && !in_word(i + kWord.size());
}

// The return type ends at the last space outside brackets and before any operator's name.
std::string_view WithoutReturnType(std::string_view name) {
  if (!name.ends_with('>')) return name;  // only templates have one
  size_t start = 0;
  int brackets = 0;
  int angles = 0;  // not counted inside other brackets, where they may be operators
  for (size_t i = 0; i < name.size(); ++i) {
    const char c = name[i];
    if (c == '(' || c == '{') ++brackets;
    if (c == ')' || c == '}') --brackets;
    if (brackets != 0) continue;
    if (c == '<') ++angles;
    if (c == '>') --angles;
    if (angles != 0) continue;
    if (IsOperatorAt(name, i)) break;
    // A lambda in a const method is "f() const::{lambda()#1}".
    if (c == ' ' && !name.substr(i).starts_with(" const::")) start = i + 1;
  }
  return name.substr(start);
}

}  // namespace

std::string_view WithoutSignature(std::string_view demangled) {
  return WithoutReturnType(WithoutParameters(demangled));
}

std::string FunctionName(std::string_view symbol) {
  const std::string name(WithoutCloneSuffix(symbol));
  // The demangler would take a C function called "f" for the type float.
  if (!name.starts_with("_Z")) return ToValidUtf8(name);
  const std::unique_ptr<char, decltype(&std::free)> demangled(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), &std::free);
  if (!demangled) return ToValidUtf8(name);
  return ToValidUtf8(absl::StrReplaceAll(WithoutSignature(demangled.get()), {{"[abi:cxx11]", ""}}));
}

}  // namespace spanprof::agent
