// The methods of a blamed stack that can be named as the culprit.
#pragma once

#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "cli/culprits/blame.h"
#include "cli/culprits/sightings.h"

namespace spanprof {

using MethodPath = std::vector<MethodId>;  // from the root

class BlamedPaths {
 public:
  // `sightings` outlives this.
  explicit BlamedPaths(const Sightings& sightings) : sightings_(sightings) {}

  // For each of the blames' stacks, the application's methods, or else those of its best owner.
  // Helpers at the leaf are left out: see docs/culprits.md.
  absl::flat_hash_map<StackId, MethodPath> Of(const Case& cause, std::span<const Blame> blames);

 private:
  struct Call {
    MethodId method;
    size_t route;      // a digest of the calls that lead to it, from the last callback on
    bool is_callback;  // its caller has another owner
  };

  std::vector<Call> CallsOf(StackId stack);
  void CountRoutes();

  const Sightings& sightings_;
  // How often each method was seen, by route. Filled when first needed.
  absl::flat_hash_map<MethodId, absl::flat_hash_map<size_t, uint64_t>> routes_;
  std::vector<uint32_t> places_;  // by method: where CallsOf() last put it, in whichever stack
};

}  // namespace spanprof
