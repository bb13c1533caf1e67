#include "cli/render/cause_json.h"

#include <algorithm>

namespace spanprof {

void WriteTexts(std::string_view key, std::span<const std::string> texts, JsonWriter& json) {
  json.Key(key).Array([&] {
    for (const std::string& text : texts) json.Value(text);
  });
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
