#include "cli/profile/list_set.h"

#include <string_view>

#include "absl/hash/hash.h"

namespace spanprof {

uint32_t ListSet::Intern(List list, bool mark) {
  const std::string_view bytes(reinterpret_cast<const char*>(list.data()), list.size_bytes());
  Key key{.entry = {list.data(), static_cast<uint32_t>(list.size()), mark},
          .hash = static_cast<uint32_t>(absl::HashOf(bytes)),
          .id = size()};
  const auto add = [&](const auto& construct) {
    key.entry.items = items_.Keep(list).data();
    entries_.push_back(key.entry);
    construct(key);
  };
  return keys_.lazy_emplace(key, add)->id;
}

}  // namespace spanprof
