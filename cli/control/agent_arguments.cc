#include "cli/control/agent_arguments.h"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "common/class_archives.h"

namespace spanprof {
namespace {

std::string_view Variable(const char* name) { return absl::NullSafeStringView(std::getenv(name)); }

std::string FindProgram(const std::string& program) {
  if (absl::StrContains(program, '/')) return program;
  for (const std::string_view folder : absl::StrSplit(Variable("PATH"), ':')) {
    const std::filesystem::path path = std::filesystem::path(folder) / program;
    if (access(path.c_str(), X_OK) == 0) return path;
  }
  return program;
}

bool IsScript(const std::string& program) {
  return std::ifstream(FindProgram(program)).get() == '#';
}

bool IsSureToTakeAgents(std::span<const std::string> command) {
  if (!IsJava(command[0]) || IsScript(command[0])) return false;
  std::string options = absl::StrJoin(command.subspan(1), " ");
  for (const char* name : {"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"}) {
    absl::StrAppend(&options, " ", Variable(name));
  }
  for (const std::string_view more_in_a_file : {"@", "-XX:VMOptionsFile", "-XX:Flags"}) {
    if (absl::StrContains(options, more_in_a_file)) return false;
  }
  return !MayArchiveClasses(options);
}

}  // namespace

bool IsJava(std::string_view program) { return program == "java" || program.ends_with("/java"); }

absl::StatusOr<std::vector<std::string>> AgentArguments(std::span<const std::string> command,
                                                        const std::string& library,
                                                        std::string_view options) {
  const bool direct = IsSureToTakeAgents(command);
  if (const char* separator = direct ? "=" : ":"; absl::StrContains(library, separator)) {
    return absl::FailedPreconditionError(absl::StrCat("a JVM cannot load ", library,
                                                      ", because of the ", separator,
                                                      " in its path; move spanprof elsewhere"));
  }
  if (direct) return std::vector{absl::StrCat("-agentpath:", library, "=", options)};
  const std::string folder = std::filesystem::path(library).parent_path();
  return std::vector{absl::StrCat("-Dsun.boot.library.path=", folder),
                     absl::StrCat("-Xrunspanprof:", options)};
}

}  // namespace spanprof
