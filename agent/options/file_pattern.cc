#include "agent/options/file_pattern.h"

#include <unistd.h>

#include <array>
#include <cstdlib>
#include <optional>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace spanprof::agent {
namespace {

std::string FormatLocalTime(std::time_t now) {
  std::tm local{};
  localtime_r(&now, &local);
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%Y%m%d-%H%M%S", &local)};
}

// Takes "text}" off the front of `rest`.
std::optional<std::string> ConsumeArgument(std::string_view& rest) {
  const size_t close = rest.find('}');
  if (close == std::string_view::npos) return std::nullopt;
  std::string argument(rest.substr(0, close));
  rest.remove_prefix(close + 1);
  return argument;
}

}  // namespace

absl::StatusOr<std::string> ExpandFilePattern(std::string_view pattern, uint64_t sequence,
                                              std::time_t now) {
  const auto error = [&](std::string_view reason) {
    return absl::InvalidArgumentError(absl::StrCat("bad value in 'file=", pattern, "': ", reason));
  };
  std::string path;
  for (std::string_view rest = pattern; !rest.empty();) {
    if (absl::ConsumePrefix(&rest, "%p")) {
      absl::StrAppend(&path, getpid());
    } else if (absl::ConsumePrefix(&rest, "%t")) {
      path += FormatLocalTime(now);
    } else if (absl::ConsumePrefix(&rest, "%n{")) {
      uint64_t limit = 0;
      if (!absl::SimpleAtoi(ConsumeArgument(rest).value_or(""), &limit) || limit == 0) {
        return error("%n{MAX} needs a number above 0");
      }
      absl::StrAppend(&path, sequence % limit);
    } else if (absl::ConsumePrefix(&rest, "%n")) {
      absl::StrAppend(&path, sequence);
    } else if (absl::ConsumePrefix(&rest, "%{")) {
      const std::optional<std::string> name = ConsumeArgument(rest);
      if (!name) return error("%{ has no closing }");
      const char* value = std::getenv(name->c_str());
      path += value != nullptr ? value : absl::StrCat("{", *name, "}");
    } else if (absl::ConsumePrefix(&rest, "%%")) {
      path += '%';
    } else if (rest.front() == '%') {
      return error("expected %p, %t, %n, %n{MAX}, %{VARIABLE} or %%");
    } else {
      path += rest.front();
      rest.remove_prefix(1);
    }
  }
  return path;
}

}  // namespace spanprof::agent
