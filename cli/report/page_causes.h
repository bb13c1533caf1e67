#pragma once

#include "cli/report/page_data.h"
#include "cli/report/page_tags.h"
#include "cli/why/explain.h"

namespace spanprof {

// Adds the tags, the causes and what the analysis says about them.
void AddCauses(const Explanation& explanation, const PageTags& tags, PageData& page);

// Those in deadlocks too.
void AddStuckThreads(const Explanation& explanation, PageData& page);

}  // namespace spanprof
