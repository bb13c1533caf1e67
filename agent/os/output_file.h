#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "agent/os/cache_release.h"
#include "agent/os/name_claim.h"
#include "common/file.h"

namespace spanprof::agent {

// Where a recording's bytes go. Tests put memory behind it to see every intermediate state.
class Storage {
 public:
  virtual ~Storage() = default;
  virtual absl::Status WriteAt(uint64_t offset, std::string_view bytes) = 0;
  virtual absl::Status Truncate(uint64_t size) = 0;
};

struct MemoryStorage final : Storage {
  absl::Status WriteAt(uint64_t offset, std::string_view part) override {
    bytes.replace(offset, part.size(), part);
    return absl::OkStatus();
  }
  absl::Status Truncate(uint64_t size) override {
    bytes.resize(size);
    return absl::OkStatus();
  }

  std::string bytes;
};

// True for a full disk, a size limit and a stall, as opposed to a wrong path.
inline bool IsTransient(const absl::Status& failure) {
  return absl::IsResourceExhausted(failure) || absl::IsDeadlineExceeded(failure);
}

// A file, private to its owner, that appears under its name only once Publish() is called.
class OutputFile final : public Storage {
 public:
  static absl::StatusOr<std::unique_ptr<OutputFile>> Create(const std::string& path);
  // Tries whether a file could be written there. Leaves nothing behind, and waits a limited time.
  static absl::Status Probe(const std::string& path);

  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile() override;

  absl::Status WriteAt(uint64_t offset, std::string_view bytes) override;
  absl::Status Truncate(uint64_t size) override;
  // Fails with AlreadyExists if another process is recording under the name.
  absl::Status Publish();

  // Fails if somebody has deleted or replaced the file, or cut it to less than `size`.
  // The file must not begin with a zero byte.
  [[nodiscard]] absl::Status CheckIntact(uint64_t size) const;

  // Publishes the first `size` bytes as another file. Other threads may go on writing after them.
  [[nodiscard]] absl::Status CopyTo(const std::string& path, uint64_t size) const;

  // Absolute, with links resolved.
  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  OutputFile(FileDescriptor fd, std::string path, std::string temporary_path);

  FileDescriptor fd_;
  std::string path_;
  std::string temporary_path_;
  std::optional<NameClaim> claim_;
  CacheRelease cache_;
};

}  // namespace spanprof::agent
