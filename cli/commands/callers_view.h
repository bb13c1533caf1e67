// The callers of a cause that is one callee of many. Nothing is written if there are none.
#pragma once

#include <span>
#include <string_view>

#include "cli/text/json_writer.h"
#include "cli/text/output.h"
#include "cli/why/shared_callees.h"

namespace spanprof {

// The largest few, on lines that begin with `indent`.
void PrintCallers(std::span<const Caller> callers, std::string_view indent, Output& out);
void WriteCallers(std::span<const Caller> callers, JsonWriter& json);

}  // namespace spanprof
