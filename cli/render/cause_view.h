// What `why`, `show` and `diff` print alike.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "cli/text/json_writer.h"
#include "cli/text/output.h"
#include "cli/why/named_stack.h"

namespace spanprof {

std::string FormatShare(double share);   // 42%
std::string FormatChange(double nanos);  // +2.50 ms

// A stack, whole or in an excerpt around `frame`, on lines that begin with `indent`.
void PrintStack(const NamedStack& stack, std::string_view frame, bool whole,
                std::string_view indent, Output& out);

void PrintNotes(std::span<const std::string> notes, Output& out);
void WriteTexts(std::string_view key, std::span<const std::string> texts, JsonWriter& json);

}  // namespace spanprof
