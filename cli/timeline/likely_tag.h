// A span's tag is known only at its end. This finds the likely one of a span that is still open.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "cli/profile/profile.h"

namespace spanprof {

// What the requests of one tag that did end were seen to do.
struct TagSamples {
  void Merge(const TagSamples& other);

  uint64_t count = 0;
  absl::flat_hash_map<StackId, uint64_t> samples;
};

class LikelyTags {
 public:
  using Counts = absl::flat_hash_map<TagId, uint64_t>;

  // `profile` outlives this.
  LikelyTags(const Profile& profile, const absl::flat_hash_map<TagId, TagSamples>& by_tag);

  // From the span's stack, which may be 0, and the requests that its thread served. None unless
  // one tag is clearly more likely than all others together.
  std::optional<TagId> Find(StackId stack, const Counts& of_thread);

 private:
  struct Candidate {
    TagId tag;
    uint64_t count;
    uint64_t samples = 0;
    absl::flat_hash_map<MethodId, uint64_t> samples_by_method;
    std::vector<std::string> words;
    bool has_own_code = false;  // which holds most of its samples, and none of other tags
  };
  using Candidates = std::vector<const Candidate*>;

  [[nodiscard]] std::vector<MethodId> PathOf(StackId stack) const;
  [[nodiscard]] Candidates FitByCode(const std::vector<MethodId>& path) const;
  void KeepBestNamed(const std::vector<MethodId>& path, Candidates& candidates) const;

  const StackTable& table_;
  std::vector<Candidate> candidates_;
  uint64_t count_ = 0;
  absl::flat_hash_map<StackId, Candidates> fits_;
};

}  // namespace spanprof
