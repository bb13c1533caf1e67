// Why each tag's slow requests took longer than its normal ones.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/analysis/selection.h"
#include "cli/why/named_stack.h"
#include "cli/why/timeline.h"

namespace spanprof {

struct Cause {
  TagId tag = 0;
  TimeKind kind = TimeKind::kUnexplained;
  // How much more of this time a slow request has than a normal one, on average.
  int64_t excess = 0;
  int64_t total_excess = 0;  // over all the tag's slow requests
  int64_t normal = 0;        // what a normal request has of it, on average
  double share = 0;          // of the difference between slow and normal requests, from 0 to 1
  uint64_t requests = 0;     // the slow requests in which it was seen
  uint64_t samples = 0;      // in those; an exact wait counts as the samples that it is worth
  // Where slow requests part from normal ones. A marker in brackets for gc, runnable and
  // unexplained, which no code of the request is to blame for.
  std::string frame;
  NamedStack stack;  // the heaviest one
  // For a lock, if known.
  std::string holder_thread;
  std::string holder_frame;  // the innermost method of the application
  NamedStack holder;
};

enum class Verdict : uint8_t { kExplained, kSteady, kTooFewRequests, kTooFewSamples, kNoNormal };

struct TagFinding {
  TagId tag = 0;
  Verdict verdict = Verdict::kSteady;
  std::optional<int64_t> threshold;  // spans at least this long are slow; none if none stand out
  uint64_t count = 0;
  uint64_t slow_count = 0;
  int64_t slow_mean = 0;
  int64_t normal_mean = 0;
  std::string note;  // a sentence, if the verdict is not kExplained
  // One of many with too few requests, for all of which one of Explanation::notes speaks.
  bool summed_up = false;
};

struct Explanation {
  std::vector<Cause> causes;       // the largest excess first
  std::vector<TagFinding> tags;    // in the order of their first cause, then by count
  std::vector<std::string> notes;  // what limits the answer, and the way out
};

// Takes two passes over the spans. The selection's --latency, if any, says which spans are slow.
Explanation Explain(const Selection& selection, const Timeline& timeline);

}  // namespace spanprof
