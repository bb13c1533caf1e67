// Puts what `why` finds on the page, in the words of render/why_wording.h. The only sentences made
// here are about what the page leaves out.
#pragma once

#include "cli/report/page_data.h"
#include "cli/report/page_tags.h"
#include "cli/why/explain.h"

namespace spanprof {

// Adds the causes, and the findings of the tags that AddTags() has listed.
void AddFindings(const Explanation& explanation, const Timeline& timeline, const PageTags& tags,
                 PageData& page);

// Those in deadlocks too.
void AddStuckThreads(const Explanation& explanation, PageData& page);

}  // namespace spanprof
