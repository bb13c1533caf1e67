#include "agent/os/name_claim.h"

#include <fcntl.h>

#include <cstdint>
#include <filesystem>
#include <system_error>

#include "absl/hash/hash.h"
#include "agent/os/clock.h"
#include "common/newer_linux.h"

namespace spanprof::agent {
namespace {

// A folder takes only shared locks. So each name has a range of offsets, each process locks its own
// offset in that range, and a lock anywhere else in it is a rival's.
constexpr int64_t kOffsetsPerName = int64_t{1} << 28;
constexpr uint64_t kNameRanges = uint64_t{1} << 34;

// FNV-1a: unlike the libraries' hashes, it is the same in every process and build.
int64_t FirstOffsetOf(const std::string& name) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : name) hash = (hash ^ static_cast<uint8_t>(byte)) * 0x100000001b3;
  return static_cast<int64_t>((hash ^ (hash >> 32)) % kNameRanges) * kOffsetsPerName;
}

// Not the process id, which containers that share a folder have in common. Never at a range's edge.
int64_t OwnOffset() {
  static const uint64_t kRandom = absl::HashOf(ReadClockNanos(CLOCK_REALTIME));
  return 1 + static_cast<int64_t>(kRandom % (kOffsetsPerName - 2));
}

struct flock LockOf(int16_t type, int64_t begin, int64_t end) {
  return {.l_type = type, .l_whence = SEEK_SET, .l_start = begin, .l_len = end - begin, .l_pid = 0};
}

bool IsLocked(const FileDescriptor& folder, int64_t begin, int64_t end) {
  struct flock lock = LockOf(F_WRLCK, begin, end);
  return fcntl(folder.get(), kGetOpenFileLock, &lock) == 0 && lock.l_type != F_UNLCK;
}

}  // namespace

std::optional<NameClaim> NameClaim::Take(const std::string& path) {
  std::error_code ignored;
  const std::filesystem::path target =
      std::filesystem::weakly_canonical(std::filesystem::absolute(path, ignored), ignored);
  FileDescriptor folder(open(target.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  const int64_t first = FirstOffsetOf(target.filename());
  const int64_t own = first + OwnOffset();
  const auto has_rival = [&] {
    return IsLocked(folder, first, own) || IsLocked(folder, own + 1, first + kOffsetsPerName);
  };
  // Looking first keeps a latecomer from ever appearing as a rival to the name's owner.
  if (has_rival()) return std::nullopt;
  const struct flock lock = LockOf(F_RDLCK, own, own + 1);
  fcntl(folder.get(), kSetOpenFileLock, &lock);
  if (has_rival()) return std::nullopt;
  return NameClaim(std::move(folder));
}

}  // namespace spanprof::agent
