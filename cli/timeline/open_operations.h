// What a bridge knows of the requests that had not ended, beyond what their threads show.
#pragma once

#include <vector>

#include "cli/analysis/activity_selection.h"
#include "cli/analysis/outermost.h"

namespace spanprof {

// `requests` are the open spans of threads. Of those that are activations, this drops the ones
// whose operation has ended, keeps one for each open operation, and gives it the operation's name.
// Then it adds the open operations that are on no thread, as when they await a reply.
void JoinOpenOperations(const ActivitySelection& selection, const Outermost& outermost,
                        std::vector<Span>& requests);

}  // namespace spanprof
