#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

namespace spanprof::agent {

// Gives the pages of a large, growing file back to the kernel once they are on disk. They would
// otherwise push the application's files out of the cache. Pages that come round again are also
// three times cheaper to fill than fresh ones, in a virtual machine.
class CacheRelease {
 public:
  // Smaller files stay cached for the command that reads them next.
  static constexpr uint64_t kLeastSize = 32 << 20;

  // Call it as the file grows. Never waits for the disk.
  void Advance(int fd, uint64_t size);

 private:
  uint64_t due_size_ = kLeastSize;
  std::shared_ptr<std::atomic<bool>> is_under_way_ = std::make_shared<std::atomic<bool>>(false);
};

}  // namespace spanprof::agent
