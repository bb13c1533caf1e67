#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "common/file.h"

namespace spanprof {

enum class Style : uint8_t { kPlain, kBold, kDim, kWarning, kError, kHot };

// True for a terminal that is not dumb, unless NO_COLOR is set.
bool WantsColour(int fd);
std::string Styled(std::string_view text, Style style, bool colour);

// Buffered output. When the reader of a pipe has gone, the process ends quietly.
class Output {
 public:
  static Output Stdout();
  // "-" is standard output.
  static absl::StatusOr<Output> Create(const std::string& path);

  void Write(std::string_view bytes) {
    buffer_ += bytes;
    if (buffer_.size() >= kBufferSize) Flush();
  }
  void Write(std::string_view text, Style style) { Write(Styled(text, style, colour_)); }

  // Reports the first write that failed.
  absl::Status Finish();

 private:
  static constexpr size_t kBufferSize = 64 << 10;

  Output(FileDescriptor file, std::string name);
  void Flush();

  FileDescriptor file_;
  std::string name_;
  bool colour_;
  std::string buffer_;
  absl::Status status_;
};

}  // namespace spanprof
