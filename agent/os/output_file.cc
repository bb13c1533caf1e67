#include "agent/os/output_file.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "agent/os/time_limit.h"
#include "common/status_macros.h"

namespace spanprof::agent {
namespace {

absl::Status WriteError(std::string_view path) {
  const bool no_room = errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
  const absl::Status error = ErrnoError("write", path);
  return no_room ? absl::ResourceExhaustedError(error.message()) : error;
}

// A write beyond `ulimit -f` would be cut anywhere, or raise SIGXFSZ in the application.
absl::Status CheckSizeLimit(uint64_t size, std::string_view path) {
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || size <= limit.rlim_cur) return absl::OkStatus();
  errno = EFBIG;
  return WriteError(path);
}

// The application may need the same disk, and a recording has no bound of its own.
absl::Status CheckRoom(int fd, uint64_t size, std::string_view path) {
  constexpr uint64_t kMostLeftFree = 256 << 20;
  struct stat file;
  struct statvfs disk;
  if (fstat(fd, &file) != 0 || std::cmp_less_equal(size, file.st_size) ||
      fstatvfs(fd, &disk) != 0 || disk.f_blocks == 0) {
    return absl::OkStatus();
  }
  const uint64_t left_free = std::min(disk.f_blocks * disk.f_frsize / 100, kMostLeftFree);
  if (disk.f_bavail * disk.f_frsize >= left_free + (size - file.st_size)) return absl::OkStatus();
  errno = ENOSPC;
  const absl::Status full = WriteError(path);
  return {full.code(), absl::StrCat(full.message(), ", but for what is left to the application")};
}

}  // namespace

absl::StatusOr<std::unique_ptr<OutputFile>> OutputFile::Create(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::path target = fs::weakly_canonical(fs::absolute(path, error), error);
  if (error) {
    errno = error.value();
    return ErrnoError("write", path);
  }
  // Publishing replaces whatever has the name, so it must be a file that we could have written.
  if (fs::exists(target, error)) {
    if (!fs::is_regular_file(target, error)) {
      return absl::InvalidArgumentError(
          absl::StrCat("cannot write ", path, ": it is not a regular file"));
    }
    if (access(target.c_str(), W_OK) != 0) return ErrnoError("write", path);
  }
  std::string temporary_path = target.parent_path() / ".spanprof-XXXXXX";
  FileDescriptor fd(mkostemp(temporary_path.data(), O_CLOEXEC));
  if (!fd.valid()) return WriteError(path);
  return std::unique_ptr<OutputFile>(
      new OutputFile(std::move(fd), target, std::move(temporary_path)));
}

absl::Status OutputFile::Probe(const std::string& path) {
  const auto status = std::make_shared<absl::Status>();
  const bool answered = RunUnlessStalled([path, status] {
    const auto file = Create(path);
    *status = file.ok() ? (*file)->WriteAt(0, "?") : file.status();
  });
  if (answered) return *status;
  return absl::DeadlineExceededError(absl::StrCat("cannot write ", path, ": its disk has stalled"));
}

OutputFile::OutputFile(FileDescriptor fd, std::string path, std::string temporary_path)
    : fd_(std::move(fd)), path_(std::move(path)), temporary_path_(std::move(temporary_path)) {}

OutputFile::~OutputFile() {
  if (!temporary_path_.empty()) unlink(temporary_path_.c_str());
}

absl::Status OutputFile::WriteAt(uint64_t offset, std::string_view bytes) {
  RETURN_IF_ERROR(CheckSizeLimit(offset + bytes.size(), path_));
  RETURN_IF_ERROR(CheckRoom(fd_.get(), offset + bytes.size(), path_));
  while (!bytes.empty()) {
    const ssize_t written =
        pwrite(fd_.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (written < 0) {
      if (errno == EINTR) continue;
      return WriteError(path_);
    }
    bytes.remove_prefix(written);
    offset += written;
  }
  cache_.Advance(fd_.get(), offset);
  return absl::OkStatus();
}

absl::Status OutputFile::Truncate(uint64_t size) {
  if (ftruncate(fd_.get(), static_cast<off_t>(size)) != 0) return ErrnoError("truncate", path_);
  return absl::OkStatus();
}

absl::Status OutputFile::Publish() {
  claim_ = NameClaim::Take(path_);
  if (!claim_) {
    return absl::AlreadyExistsError(absl::StrCat(
        "cannot write ", path_, ": another process is recording to it; choose another name"));
  }
  if (rename(temporary_path_.c_str(), path_.c_str()) != 0) return WriteError(path_);
  temporary_path_.clear();
  return absl::OkStatus();
}

absl::Status OutputFile::CheckIntact(uint64_t size) const {
  struct stat now{};
  if (fstat(fd_.get(), &now) != 0) {
    // That is how NFS reports a deletion. Any other error is no reason to give up the file.
    return errno == ESTALE ? ErrnoError("write", path_) : absl::OkStatus();
  }
  // A write that overlapped the cut has restored the length, and left a hole at the start.
  char first = '?';
  const bool hollow = pread(fd_.get(), &first, 1, 0) == 1 && first == 0;
  if (now.st_nlink != 0 && std::cmp_greater_equal(now.st_size, size) && !hollow) {
    return absl::OkStatus();
  }
  return absl::NotFoundError(
      absl::StrCat(path_, now.st_nlink == 0 ? " was deleted" : " was cut short"));
}

absl::Status OutputFile::CopyTo(const std::string& path, uint64_t size) const {
  const auto copy = Create(path);
  if (!copy.ok()) return copy.status();
  if ((*copy)->path() == path_) return absl::OkStatus();
  RETURN_IF_ERROR(CheckSizeLimit(size, path));
  RETURN_IF_ERROR(CheckRoom((*copy)->fd_.get(), size, path));
  for (off_t offset = 0; static_cast<uint64_t>(offset) < size;) {
    if (sendfile((*copy)->fd_.get(), fd_.get(), &offset, size - offset) <= 0) {
      return ErrnoError("write", path);
    }
  }
  return (*copy)->Publish();
}

}  // namespace spanprof::agent
