// The JVM options by which `run` loads the agent.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

namespace spanprof {

bool IsJava(std::string_view program);

// -agentpath, if the JVM that `command` starts is sure to take it. Otherwise -Xrun, which lets the
// agent decide how to start once it sees all of the JVM's options.
absl::StatusOr<std::vector<std::string>> AgentArguments(std::span<const std::string> command,
                                                        const std::string& library,
                                                        std::string_view options);

}  // namespace spanprof
