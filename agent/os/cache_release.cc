#include "agent/os/cache_release.h"

#include <fcntl.h>
#include <pthread.h>

#include <system_error>
#include <thread>

#include "common/file.h"

namespace spanprof::agent {

// The advice drops the clean pages and starts the writing of the others, for the next one to drop.
// That can block, so it has a thread of its own.
void CacheRelease::Advance(int fd, uint64_t size) {
  constexpr uint64_t kStep = 8 << 20;
  // At both ends: the writer checks the first byte, and goes back over the last.
  constexpr off_t kStillInUse = 2 << 20;
  if (size < due_size_ || is_under_way_->exchange(true)) return;
  due_size_ = size + kStep;
  try {
    std::thread([file = FileDescriptor(fcntl(fd, F_DUPFD_CLOEXEC, 0)), size,
                 is_under_way = is_under_way_] {
      pthread_setname_np(pthread_self(), "spanprof-io");
      posix_fadvise(file.get(), kStillInUse, static_cast<off_t>(size) - (2 * kStillInUse),
                    POSIX_FADV_DONTNEED);
      *is_under_way = false;
    }).detach();
  } catch (const std::system_error&) {
    *is_under_way_ = false;
  }
}

}  // namespace spanprof::agent
