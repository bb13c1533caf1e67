#include "cli/text/format.h"

#include <algorithm>
#include <array>
#include <span>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/time/time.h"
#include "common/unicode.h"

namespace spanprof {
namespace {

struct Step {
  std::string_view unit;
  double size;
};

// Three digits, in the largest unit that the value reaches.
std::string FormatScaled(int64_t value, std::span<const Step> steps) {
  const auto exact = static_cast<double>(value);
  size_t index = 0;
  while (index + 1 < steps.size() && exact >= steps[index + 1].size * 0.9995) ++index;
  const double scaled = exact / steps[index].size;
  int decimals = 0;
  if (index > 0 && scaled < 99.95) decimals = scaled < 9.995 ? 2 : 1;
  return absl::StrFormat("%.*f %s", decimals, scaled, steps[index].unit);
}

bool SteersTerminal(char32_t code) {
  return code < 0x20 || (code >= 0x7F && code <= 0x9F) || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069);
}

}  // namespace

std::string FormatCount(uint64_t count) {
  std::string digits = absl::StrCat(count);
  for (size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

std::string FormatCount(uint64_t count, std::string_view noun) {
  return absl::StrCat(FormatCount(count), " ", noun, count == 1 ? "" : "s");
}

std::string FormatDuration(int64_t nanos) {
  constexpr auto kSteps =
      std::to_array<Step>({{"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}, {"h", 3600e9}});
  return nanos == 0 ? "0" : FormatScaled(nanos, kSteps);
}

std::string FormatBytes(int64_t bytes) {
  constexpr auto kSteps =
      std::to_array<Step>({{"B", 1}, {"kB", 1e3}, {"MB", 1e6}, {"GB", 1e9}, {"TB", 1e12}});
  return FormatScaled(bytes, kSteps);
}

std::string FormatLocalTime(int64_t epoch_nanos) {
  return absl::FormatTime("%Y-%m-%d %H:%M:%E3S", absl::FromUnixNanos(epoch_nanos),
                          absl::LocalTimeZone());
}

std::string FormatIsoTime(int64_t epoch_nanos) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%E9SZ", absl::FromUnixNanos(epoch_nanos),
                          absl::UTCTimeZone());
}

std::string Printable(std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; }))
    return std::string(text);
  std::string result;
  while (!text.empty()) {
    const char32_t code = ConsumeCharacter(text);
    if (code == '\n' || code == '\t') {
      result += code == '\n' ? "\\n" : "\\t";
    } else if (SteersTerminal(code)) {
      absl::StrAppendFormat(&result, "\\u%04x", static_cast<uint32_t>(code));
    } else {
      AppendUtf8(result, code);
    }
  }
  return result;
}

std::string Quoted(std::string_view word) {
  const bool plain = std::ranges::all_of(
      word, [](char c) { return absl::ascii_isalnum(c) || absl::StrContains("%+,-./:=@_", c); });
  if (plain) return std::string(word);
  // The JVM knows no backslash escapes.
  return absl::StrCat("'", absl::StrReplaceAll(word, {{"'", R"('"'"')"}}), "'");
}

}  // namespace spanprof
