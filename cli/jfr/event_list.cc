#include "cli/jfr/event_list.h"

#include <algorithm>

namespace spanprof::jfr {

ThreadStatePool::ThreadStatePool(const Field* field, const Constants& constants) {
  if (field == nullptr) return;
  const auto& names = events::kThreadStateNames;
  for (const uint64_t id : constants.IdsOf(*field->type)) {
    const auto* const name = std::ranges::find(names, constants.Text(field->type, id).value_or(""));
    if (name == names.end()) continue;
    states_.Insert(id, static_cast<events::ThreadState>(name - names.begin()));
    present_ |= 1U << (name - names.begin());
  }
}

}  // namespace spanprof::jfr
