#include "cli/commands/callers_view.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "cli/render/cause_view.h"
#include "cli/text/format.h"

namespace spanprof {

void PrintCallers(std::span<const Caller> callers, std::string_view indent, Output& out) {
  constexpr size_t kMostShown = 4;
  double whole = 0;
  for (const Caller& caller : callers) whole += caller.time;
  const size_t shown = callers.size() > kMostShown ? kMostShown - 1 : callers.size();
  for (const Caller& caller : callers.first(shown)) {
    out.Write(absl::StrCat(indent, "called from ", Printable(caller.frame), " (",
                           FormatShare(caller.time / whole), ")\n"));
  }
  if (shown < callers.size())
    out.Write(absl::StrCat(indent, "and from ", FormatCount(callers.size() - shown), " more\n"));
}

void WriteCallers(std::span<const Caller> callers, JsonWriter& json) {
  constexpr size_t kMostWritten = 100;
  if (callers.empty()) return;
  json.Key("callers").Array([&] {
    for (const Caller& caller : callers.first(std::min(callers.size(), kMostWritten)))
      json.Object([&] { json.Field("frame", caller.frame).Field("ms", caller.time / 1e6); });
  });
}

}  // namespace spanprof
