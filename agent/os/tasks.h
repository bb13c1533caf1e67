// The threads of this process as the kernel sees them.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace spanprof {

pid_t CurrentTid();
std::vector<pid_t> ListTids();
// Far quicker. 0 if it is unknown.
size_t CountTasks();
bool IsTaskAlive(pid_t tid);

// The kernel's name of a thread, at most 15 bytes; empty once the thread has ended.
std::string TaskName(pid_t tid);

}  // namespace spanprof
