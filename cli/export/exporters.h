// The formats that `spanprof convert` writes.
#pragma once

#include "cli/analysis/sample_selection.h"
#include "cli/text/output.h"

namespace spanprof {

// One line per stack, root first, for flame graph tools. With `totals`, a line's figure is the
// samples' nanoseconds or bytes and not their count.
void WriteFolded(const SampleProfile& profile, bool totals, Output& out);

// gzipped profile.proto, with the labels "tag" (one for each enclosing span's) and "thread".
void WritePprof(SampleSelection& selection, Output& out);

// Trace Event JSON: spans as slices, samples as instants, links as flow arrows. Traced work is
// drawn as its activations. Returns the number of spans drawn.
size_t WriteChromeTrace(const SampleSelection& selection, Output& out);

}  // namespace spanprof
