#include "cli/render/cause_view.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/text/format.h"

namespace spanprof {

std::string FormatShare(double share) {
  if (share > 0 && share < 0.001) return "<0.1%";
  return absl::StrFormat("%.*f%%", share > 0 && share < 0.0995 ? 1 : 0, share * 100);
}

std::string FormatChange(double nanos) {
  return absl::StrCat(nanos < 0 ? "-" : "+", FormatDuration(jfr::ClampNanos(std::abs(nanos))));
}

void PrintStack(const NamedStack& stack, std::string_view frame, bool whole,
                std::string_view indent, Output& out) {
  const auto print = [&](const std::string& name) {
    out.Write(absl::StrCat(indent, "at ", Printable(name)),
              name == frame ? Style::kPlain : Style::kDim);
    out.Write("\n");
  };
  if (whole) {
    std::ranges::for_each(stack.names(), print);
    return;
  }
  for (size_t next = 0; const size_t index : stack.Excerpt(frame)) {
    if (const size_t skipped = stack.CountMethods(next, index))
      out.Write(absl::StrCat(indent, "   ... ", skipped, " more\n"), Style::kDim);
    print(stack.names()[index]);
    next = index + 1;
  }
}

void PrintNotes(std::span<const std::string> notes, Output& out) {
  if (!notes.empty()) out.Write("\n");
  for (const std::string& note : notes) out.Write(absl::StrCat("Note: ", Printable(note), "\n"));
}

void WriteTexts(std::string_view key, std::span<const std::string> texts, JsonWriter& json) {
  json.Key(key).Array([&] {
    for (const std::string& text : texts) json.Value(text);
  });
}

}  // namespace spanprof
