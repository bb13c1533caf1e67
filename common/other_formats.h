#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace spanprof {

// If the extension of `file` asks for another format than JFR, the command that makes that from
// `recording`.
std::optional<std::string> ConversionCommand(std::string_view recording, std::string_view file);

}  // namespace spanprof
