#include "agent/os/cache_release.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <chrono>
#include <string>
#include <thread>

#include "common/file.h"
#include "tests/unit/catch.h"

namespace spanprof::agent {
namespace {

TEST_CASE("a large file's pages leave the cache, but for those at its ends") {
  constexpr size_t kSize = CacheRelease::kLeastSize;
  std::string path = "cache_release.XXXXXX";
  const FileDescriptor file(mkstemp(path.data()));
  unlink(path.c_str());
  struct statfs disk{};
  REQUIRE(fstatfs(file.get(), &disk) == 0);
  if (disk.f_type == TMPFS_MAGIC) return;  // Its pages have nowhere else to be.
  REQUIRE(WriteAll(file.get(), std::string(kSize, 'x')));
  REQUIRE(fdatasync(file.get()) == 0);
  char* mapped = static_cast<char*>(mmap(nullptr, kSize, PROT_READ, MAP_SHARED, file.get(), 0));
  const auto is_cached = [&](size_t offset) {
    unsigned char flags = 0;
    REQUIRE(mincore(mapped + offset, 1, &flags) == 0);
    return (flags & 1) != 0;
  };
  REQUIRE(is_cached(kSize / 2));

  CacheRelease().Advance(file.get(), kSize);
  for (int wait = 0; wait < 1000 && is_cached(kSize / 2); ++wait)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  CHECK_FALSE(is_cached(kSize / 2));
  CHECK(is_cached(0));
  CHECK(is_cached(kSize - (1 << 16)));
  munmap(mapped, kSize);
}

}  // namespace
}  // namespace spanprof::agent
