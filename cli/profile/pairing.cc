#include "cli/profile/pairing.h"

#include <utility>

namespace spanprof {

void Pairing::Add(std::vector<Partner> choices, std::span<const Partner> last_resorts) {
  seekers_.push_back({std::move(choices), std::nullopt});
  absl::flat_hash_set<Partner> tried;
  if (!Place(seekers_.size() - 1, tried)) TakeFree(seekers_.size() - 1, last_resorts);
}

bool Pairing::Place(size_t seeker, absl::flat_hash_set<Partner>& tried) {
  constexpr size_t kMostDisplaced = 16;  // which keeps the time linear
  if (TakeFree(seeker, seekers_[seeker].choices)) return true;
  for (const Partner partner : seekers_[seeker].choices) {
    if (tried.size() == kMostDisplaced) break;
    if (!tried.insert(partner).second || !Place(holders_.at(partner), tried)) continue;
    holders_[partner] = seeker;
    seekers_[seeker].partner = partner;
    return true;
  }
  return false;
}

bool Pairing::TakeFree(size_t seeker, std::span<const Partner> partners) {
  for (const Partner partner : partners) {
    if (!holders_.try_emplace(partner, seeker).second) continue;
    seekers_[seeker].partner = partner;
    return true;
  }
  return false;
}

}  // namespace spanprof
