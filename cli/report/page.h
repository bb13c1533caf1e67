// One HTML file that holds its styles, scripts and data, and stays under 10 MB.
#pragma once

#include <span>
#include <string>

#include "cli/analysis/sample_selection.h"
#include "cli/why/explain.h"

namespace spanprof {

// `files` are the recordings' paths, of which the page shows only the last parts.
std::string PageOfSpans(std::span<const std::string> files, const Selection& selection,
                        const Timeline& timeline, const Explanation& explanation);

// For recordings without spans: a flame graph of the selected samples, and any stuck threads.
std::string PageOfSamples(std::span<const std::string> files, const SampleSelection& selection,
                          const Explanation& explanation);

}  // namespace spanprof
