#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>

namespace spanprof {

// For a large vector or string that is about to be filled. Faulting small pages in can take longer
// than the filling, and many systems give huge ones only to those who ask.
template <typename Container>
void ReserveInHugePages(Container& container, size_t count) {
  constexpr size_t kHugePage = 2 << 20;
  if (count <= container.capacity()) return;
  Container larger;
  larger.reserve(count);
  void* begin = larger.data();
  size_t bytes = larger.capacity() * sizeof(*larger.data());
  if (std::align(kHugePage, kHugePage, begin, bytes) != nullptr)
    madvise(begin, bytes - (bytes % kHugePage), MADV_HUGEPAGE);
  larger.insert(larger.end(), container.begin(), container.end());
  container.swap(larger);
}

}  // namespace spanprof
