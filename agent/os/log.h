#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "common/file.h"

namespace spanprof::agent {

enum class LogLevel : uint8_t { kInfo, kWarning, kError, kNone };

// One-line messages to the JVM's standard error, or to a file. Copies share the file.
// A stalled disk or a full pipe holds up a message's sender for a limited time only.
class Log {
 public:
  // Appends to `path` from now on.
  absl::Status RedirectTo(const std::string& path);
  void SetLevel(LogLevel level) { level_ = level; }

  void Info(std::string_view message) const { Write(LogLevel::kInfo, "", message); }
  void Warning(std::string_view message) const { Write(LogLevel::kWarning, "warning: ", message); }
  void Error(std::string_view message) const { Write(LogLevel::kError, "error: ", message); }

  // What the user asked for, so it appears at every level.
  void Answer(std::string_view message) const { Write(LogLevel::kNone, "", message); }

 private:
  void Write(LogLevel level, std::string_view label, std::string_view message) const;

  std::shared_ptr<const FileDescriptor> file_;
  LogLevel level_ = LogLevel::kInfo;
};

}  // namespace spanprof::agent
