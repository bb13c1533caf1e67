// The threads of this process as the kernel sees them.
#pragma once

#include <sys/types.h>

#include <string>

namespace spanprof::agent {

pid_t CurrentTid();

// The kernel's name of a thread, at most 15 bytes; empty once the thread has ended.
std::string TaskName(pid_t tid);

}  // namespace spanprof::agent
