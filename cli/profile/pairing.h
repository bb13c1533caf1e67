#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"

namespace spanprof {

// Gives each of a series of seekers a partner of its own. An earlier seeker moves on to another of
// its choices where a later one would otherwise get none.
class Pairing {
 public:
  using Partner = uint32_t;

  // Both lists have the best first. The last resorts displace nobody.
  void Add(std::vector<Partner> choices, std::span<const Partner> last_resorts);

  // Seekers count from 0.
  [[nodiscard]] std::optional<Partner> PartnerOf(size_t seeker) const {
    return seekers_[seeker].partner;
  }

 private:
  struct Seeker {
    std::vector<Partner> choices;
    std::optional<Partner> partner;
  };

  bool Place(size_t seeker, absl::flat_hash_set<Partner>& tried);
  bool TakeFree(size_t seeker, std::span<const Partner> partners);

  std::vector<Seeker> seekers_;
  absl::flat_hash_map<Partner, size_t> holders_;
};

}  // namespace spanprof
