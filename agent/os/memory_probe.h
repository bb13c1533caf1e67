#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <optional>

#include "common/file.h"

namespace spanprof::agent {

// Reads memory that another thread may have freed. The bytes go through a pipe, so a bad address
// is an error from the kernel and not a fault. For one thread, and not for hot paths.
class MemoryProbe {
 public:
  MemoryProbe() {
    if (std::array<int, 2> ends{}; pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK) == 0) {
      read_end_ = FileDescriptor(ends[0]);
      write_end_ = FileDescriptor(ends[1]);
    }
  }

  template <typename T>
  [[nodiscard]] std::optional<T> Read(uintptr_t address) const {
    T value{};
    const bool whole =
        write(write_end_.get(), reinterpret_cast<const void*>(address), sizeof(T)) > 0 &&
        read(read_end_.get(), &value, sizeof(T)) == sizeof(T);
    return whole ? std::optional<T>(value) : std::nullopt;
  }

 private:
  FileDescriptor read_end_;
  FileDescriptor write_end_;
};

}  // namespace spanprof::agent
