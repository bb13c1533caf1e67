#pragma once

#include <cstddef>
#include <iterator>
#include <vector>

#include "absl/functional/function_ref.h"

namespace spanprof {

size_t WorkerCount();

// Calls `work(worker, index)` for each index below `count`, which workers take in rising order.
// `worker` is below WorkerCount().
void ParallelFor(size_t count, absl::FunctionRef<void(size_t worker, size_t index)> work);

// Calls both, at once if there are two workers and `is_large` says that it is worth a thread.
void DoBoth(bool is_large, absl::FunctionRef<void()> first, absl::FunctionRef<void()> second);

// A value for each worker, in cache lines of its own.
template <typename T>
class PerWorker {
 public:
  T& operator[](size_t worker) { return slots_[worker].value; }

  // For vectors: all their elements, in no particular order.
  T Concatenate() && {
    T all = std::move(slots_[0].value);
    for (size_t worker = 1; worker < slots_.size(); ++worker) {
      T part = std::move(slots_[worker].value);
      all.insert(all.end(), std::move_iterator(part.begin()), std::move_iterator(part.end()));
    }
    return all;
  }

 private:
  struct alignas(64) Slot {
    T value{};
  };
  std::vector<Slot> slots_{WorkerCount()};
};

}  // namespace spanprof
