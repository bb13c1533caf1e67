#pragma once

#include <cstdint>

#include "cli/analysis/call_tree.h"
#include "cli/text/json_writer.h"
#include "cli/text/output.h"

namespace spanprof {

struct TreeView {
  const CallTree& tree;
  const FrameGroups& groups;
  Unit unit;
  // Branches and frames below this part of the whole, from 0 to 1, are left out.
  double least_share;
};

void PrintTree(const TreeView& view, Output& out);

// Writes the members of the root fork into an open object.
void WriteTree(const TreeView& view, JsonWriter& json);

// Writes "time_ms" or "bytes", or nothing if the unit is not known.
void WriteValue(int64_t value, Unit unit, JsonWriter& json);

}  // namespace spanprof
