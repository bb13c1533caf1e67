#include "cli/profile/parallel.h"

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

namespace spanprof {

// Each worker holds one chunk's constants, so this also bounds memory.
size_t WorkerCount() {
  static const size_t count = std::clamp(std::thread::hardware_concurrency(), 1U, 8U);
  return count;
}

void ParallelFor(size_t count, absl::FunctionRef<void(size_t, size_t)> work) {
  std::atomic<size_t> next = 0;
  const auto run = [&](size_t worker) {
    for (size_t index = next++; index < count; index = next++) work(worker, index);
  };
  std::vector<std::jthread> others;
  for (size_t worker = 1; worker < std::min(count, WorkerCount()); ++worker) {
    others.emplace_back(run, worker);
  }
  run(0);
}

void DoBoth(bool is_large, absl::FunctionRef<void()> first, absl::FunctionRef<void()> second) {
  const std::jthread other = is_large && WorkerCount() > 1 ? std::jthread(second) : std::jthread();
  first();
  if (!other.joinable()) second();
}

}  // namespace spanprof
