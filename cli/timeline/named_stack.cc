#include "cli/timeline/named_stack.h"

#include <algorithm>
#include <set>
#include <span>

namespace spanprof {

NamedStack::NamedStack(const StackTable& table, StackId stack) {
  for (const FrameId frame : table.stacks[stack].frames) {
    names_.push_back(table.FrameName(frame));
    owners_.push_back(OwnerOf(table, frame));
  }
}

std::optional<size_t> NamedStack::InnermostOutsideJdk() const {
  const auto found = std::ranges::find_if(owners_, [](Owner owner) { return owner > Owner::kJdk; });
  if (found == owners_.end()) return std::nullopt;
  return found - owners_.begin();
}

std::vector<size_t> NamedStack::Excerpt(std::string_view frame) const {
  if (names_.empty()) return {};
  std::set<size_t> chosen = {0};
  const auto choose_with_callee = [&](size_t index) {
    chosen.insert(index);
    while (index > 0 && owners_[--index] == Owner::kNobody) continue;
    chosen.insert(index);
  };
  const size_t found = std::ranges::find(names_, frame) - names_.begin();
  const size_t centre = found < names_.size() ? found : 0;
  choose_with_callee(centre);
  choose_with_callee(InnermostOutsideJdk().value_or(0));
  for (size_t index = centre + 1, callers = 0; index < names_.size() && callers < 2; ++index) {
    if (owners_[index] < owners_[centre] || names_[index] == names_[index - 1]) continue;
    chosen.insert(index);
    ++callers;
  }
  return {chosen.begin(), chosen.end()};
}

size_t NamedStack::CountMethods(size_t begin, size_t end) const {
  return std::ranges::count_if(std::span(owners_).subspan(begin, end - begin),
                               [](Owner owner) { return owner != Owner::kNobody; });
}

}  // namespace spanprof
