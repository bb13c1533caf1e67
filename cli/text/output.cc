#include "cli/text/output.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>

#include "absl/strings/str_cat.h"

namespace spanprof {

bool WantsColour(int fd) {
  const std::string_view opt_out = absl::NullSafeStringView(std::getenv("NO_COLOR"));
  return isatty(fd) != 0 && opt_out.empty() &&
         absl::NullSafeStringView(std::getenv("TERM")) != "dumb";
}

std::string Styled(std::string_view text, Style style, bool colour) {
  constexpr auto kCodes = std::to_array<std::string_view>({"", "1", "2", "1;33", "1;31", "31"});
  if (!colour || style == Style::kPlain || text.empty()) return std::string(text);
  return absl::StrCat("\033[", kCodes[static_cast<size_t>(style)], "m", text, "\033[0m");
}

Output::Output(FileDescriptor file, std::string name)
    : file_(std::move(file)), name_(std::move(name)), colour_(WantsColour(file_.get())) {
  std::signal(SIGPIPE, SIG_IGN);
}

Output Output::Stdout() { return {FileDescriptor(dup(STDOUT_FILENO)), "standard output"}; }

absl::StatusOr<Output> Output::Create(const std::string& path) {
  if (path == "-") return Stdout();
  FileDescriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!file.valid()) return ErrnoError("write", path);
  return Output(std::move(file), path);
}

void Output::Flush() {
  if (status_.ok() && !WriteAll(file_.get(), buffer_)) {
    if (errno == EPIPE) std::_Exit(EXIT_SUCCESS);
    status_ = ErrnoError("write", name_);
  }
  buffer_.clear();
}

absl::Status Output::Finish() {
  Flush();
  return status_;
}

}  // namespace spanprof
