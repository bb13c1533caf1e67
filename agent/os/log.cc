#include "agent/os/log.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "agent/os/time_limit.h"

namespace spanprof::agent {

absl::Status Log::RedirectTo(const std::string& path) {
  // Non-blocking, so that a pipe with no reader is an error and not a hang.
  FileDescriptor file(
      open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NONBLOCK, 0600));
  if (!file.valid()) return ErrnoError("write", path);
  file_ = std::make_shared<FileDescriptor>(std::move(file));
  return absl::OkStatus();
}

void Log::Write(LogLevel level, std::string_view label, std::string_view message) const {
  if (level < level_) return;
  std::string line = absl::StrCat("spanprof: ", label, message);
  std::ranges::replace_if(line, absl::ascii_iscntrl, '?');
  line += '\n';
  RunUnlessStalled(
      [file = file_, line] { WriteAll(file != nullptr ? file->get() : STDERR_FILENO, line); });
}

}  // namespace spanprof::agent
