#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/analysis/span_source.h"
#include "cli/jfr/id_map.h"
#include "cli/report/page_data.h"
#include "cli/why/explain.h"

namespace spanprof {

// In the order of ROLE in page/data.js.
enum class SpanRole : uint8_t { kNeither, kNormal, kSlow };

struct PageTag {
  std::string name;
  uint64_t count = 0;
  std::optional<int64_t> p50;
  std::optional<int64_t> p99;
  int64_t max = 0;
};

// The tags that a page lists: those with the first causes, and those with the most time. Any others
// share a last entry.
class PageTags {
 public:
  static constexpr size_t kMaxListed = 200;
  static constexpr size_t kMaxCauses = 100;

  PageTags(const SpanSource& spans, std::span<const LikeSpans> unsaved, const TagTable& table,
           const Explanation& explanation);

  [[nodiscard]] const std::vector<PageTag>& entries() const { return entries_; }
  [[nodiscard]] bool Lists(TagId tag) const { return places_.Find(tag) != kUnlisted; }
  [[nodiscard]] bool HasOthers() const { return has_others_; }
  [[nodiscard]] uint32_t PlaceOf(TagId tag) const {
    return std::min<uint32_t>(places_.Find(tag), entries_.size() - 1);
  }
  // The shared entry has no normal spans: its tags have nothing in common.
  [[nodiscard]] SpanRole RoleOf(const Span& span) const;

 private:
  static constexpr uint32_t kUnlisted = ~uint32_t{0};

  std::vector<PageTag> entries_;
  bool has_others_ = false;
  jfr::IdMap<uint32_t, kUnlisted> places_;
  jfr::IdMap<int64_t, INT64_MAX> thresholds_;
};

// Adds the table of tags, and the headline figures that sum it up.
void AddTags(const PageTags& tags, const Explanation& explanation, PageData& page);

}  // namespace spanprof
