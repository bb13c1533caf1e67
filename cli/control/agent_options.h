// From what the user typed to what the agent and the JVM are given.
#pragma once

#include <sys/types.h>

#include <span>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "cli/control/parsers.h"

namespace spanprof {

inline constexpr std::string_view kAgentName = "libspanprof.so";
inline constexpr std::string_view kDefaultOutput = "spanprof-%p-%t.jfr";

// The agent that came with this executable.
absl::StatusOr<std::string> FindAgentLibrary(Libc libc);

absl::StatusOr<std::string> CurrentFolder();

// ",file=..." for the pattern `output`. A relative one goes below `folder`, which is no pattern, or
// stays relative if that is empty.
absl::StatusOr<std::string> FileOption(std::string_view output, std::string_view folder);

// The name of a file that we write in the stead of the JVM that knows itself as `pid`.
absl::StatusOr<std::string> ExpandOutput(std::string_view output, pid_t pid);

// Full capture and `auto`, then --interval and --options, each option after a comma. A relative
// log= goes below `folder`.
absl::StatusOr<std::string> ExtraOptions(std::string_view interval, std::string_view list,
                                         std::string_view folder);

// The options for --trace, each after a comma.
absl::StatusOr<std::string> TraceOptions(std::span<const std::string> patterns);

bool HasOption(std::string_view list, std::string_view name);

// Whether the pattern gives each process a file of its own.
bool HasPidPattern(std::string_view output);

}  // namespace spanprof
