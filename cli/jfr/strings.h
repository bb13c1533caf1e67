#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "cli/jfr/cursor.h"

namespace spanprof::jfr {

// A string in any of JFR's forms. With neither member set, it is null.
struct StringValue {
  std::optional<std::string> text;  // valid UTF-8
  std::optional<uint64_t> pool_id;
};

StringValue ReadString(Cursor& cursor);
void SkipString(Cursor& cursor);
// Whether it is this text, in UTF-8 and not pooled.
bool IsUtf8String(Cursor cursor, std::string_view text);

}  // namespace spanprof::jfr
