// What Linux has gained since glibc 2.17, against which the packages are built. The numbers are the
// kernel's, and the same on both CPUs.
#pragma once

#include <sys/syscall.h>
#include <unistd.h>

namespace spanprof {

// F_OFD_GETLK and F_OFD_SETLK, from Linux 3.15.
inline constexpr int kGetOpenFileLock = 36;
inline constexpr int kSetOpenFileLock = 37;

// From Linux 5.1.
inline constexpr long kPidfdSendSignal = 424;

// Closed on exec. Negative, with errno set, on failure.
inline int CreateMemoryFile(const char* name) {
  constexpr unsigned kCloseOnExec = 1;
  return static_cast<int>(syscall(SYS_memfd_create, name, kCloseOnExec));
}

}  // namespace spanprof
