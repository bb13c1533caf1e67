#include "cli/profile/list_set.h"

#include <memory>
#include <string_view>

#include "absl/hash/hash.h"

namespace spanprof {

uint32_t ListSet::Intern(List list, bool mark) {
  const std::string_view bytes(reinterpret_cast<const char*>(list.data()), list.size_bytes());
  Key key{.entry = {list.data(), static_cast<uint32_t>(list.size()), mark},
          .hash = static_cast<uint32_t>(absl::HashOf(bytes)),
          .id = size()};
  const auto add = [&](const auto& construct) {
    key.entry.items = Keep(list);
    entries_.push_back(key.entry);
    construct(key);
  };
  return keys_.lazy_emplace(key, add)->id;
}

const uint32_t* ListSet::Keep(List list) {
  constexpr size_t kBlockSize = 1 << 18;
  if (blocks_.empty() || blocks_.back().capacity() - blocks_.back().size() < list.size())
    blocks_.emplace_back().reserve(std::max(kBlockSize, list.size()));
  std::vector<uint32_t>& block = blocks_.back();
  return std::to_address(block.insert(block.end(), list.begin(), list.end()));
}

}  // namespace spanprof
