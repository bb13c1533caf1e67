// Gathers the delays of causes, for the search for their culprits.
#pragma once

#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "cli/culprits/blame.h"
#include "cli/why/cause_time.h"
#include "cli/why/request_sample.h"
#include "cli/why/time_breakdown.h"

namespace spanprof {

struct TagSample {
  RequestSample slow;
  RequestSample normal;
};

// Takes one pass. `class_of` is called from several threads, and takes up `tag_count` tags. The
// more they are, the fewer normal requests each keeps.
absl::flat_hash_map<TagId, TagSample> SampleRequests(
    const SpanSource& requests, size_t tag_count,
    absl::FunctionRef<LatencyClass(const Span&)> class_of);

// `slice` is one of the request's. Its weight is its time.
Delay DelayOf(const Slice& slice, const Span& request, const Timeline& timeline);

// Puts the delays in order, and scales their weights to add up to 1.
void Normalize(Case& cause);

// Of the time that `slow` have of a cause. `frame` outlives the result.
Case CaseOf(const CauseTime& time, std::string_view frame,
            std::span<const RequestSample::Pick> slow, std::span<const RequestSample::Pick> normal,
            const Timeline& timeline);

}  // namespace spanprof
