// What one tag's requests come to.
#pragma once

#include <cstdint>
#include <vector>

#include "cli/why/call_paths.h"
#include "cli/why/explain.h"
#include "cli/why/last_seen.h"
#include "cli/why/ledger.h"
#include "cli/why/tallies.h"
#include "cli/why/threshold.h"

namespace spanprof {

struct TagCase {
  TagId tag = 0;
  uint64_t ended_count = 0;
  bool has_enough = false;  // requests to tell slow from normal
  bool chosen = false;      // --latency says which are slow
  Split split;
  uint64_t open_count = 0;
  std::vector<Span> hung;  // the oldest first
  TagTally tally;
  TagLedgers ledgers;  // of the ended requests that can be joined to samples
  Ledger hung_ledger;  // of as much of the hung ones as was recorded
};

struct CaseContext {
  const Timeline& timeline;
  const CallPaths& paths;  // with the stacks of all ledgers
  const LastPlaces& places;
};

// Appends its causes to `causes`.
TagFinding JudgeTag(const TagCase& tag, const CaseContext& context, std::vector<Cause>& causes);

}  // namespace spanprof
