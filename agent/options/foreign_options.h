// What async-profiler accepts and spanprof does not, so that it can be told from a typing error.
#pragma once

#include <string_view>

namespace spanprof::agent {

// These two take lower-case words.
bool IsForeignOption(std::string_view name);
// Its value may be a list, whose commas then seem to separate options.
bool TakesForeignList(std::string_view name);

bool IsForeignEvent(std::string_view event);

}  // namespace spanprof::agent
