// Lines for the user on standard error. Text in them is made printable.
#pragma once

#include <string_view>

namespace spanprof {

void PrintNote(std::string_view message);
void PrintWarning(std::string_view message);
void PrintError(std::string_view message);

}  // namespace spanprof
