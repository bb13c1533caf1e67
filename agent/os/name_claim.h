#pragma once

#include <optional>
#include <string>
#include <utility>

#include "common/file.h"

namespace spanprof::agent {

// Keeps other processes' agents away from a file name, whether or not a file has it, until this
// is destroyed or the process dies. One process may claim a name any number of times.
//
// It is a lock on the folder, at an offset made from the name. A lock on the file would be lost
// each time the file is replaced, and a lock file would be left behind by kill -9.
class NameClaim {
 public:
  // Nothing if another process has the name. Where the folder cannot be locked, all claims succeed.
  static std::optional<NameClaim> Take(const std::string& path);

 private:
  explicit NameClaim(FileDescriptor folder) : folder_(std::move(folder)) {}

  FileDescriptor folder_;
};

}  // namespace spanprof::agent
