#pragma once

#include "cli/text/json_writer.h"
#include "cli/why/explain.h"

namespace spanprof {

// Adds its keys to an open object.
void WriteExplanation(const Explanation& explanation, const Profile& profile, JsonWriter& json);

}  // namespace spanprof
