// Parsers for what the kernel, a JVM and the agent say. Another user's process controls much of it.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace spanprof {

struct ProcessStatus {
  std::string name;
  char state = '?';
  pid_t process = 0;    // not the id that was asked about, if that is a thread's
  pid_t inner_pid = 0;  // as the process itself sees it
  uid_t uid = 0;        // effective
  gid_t gid = 0;
  std::optional<bool> catches_sigquit;  // gVisor does not tell
};

// /proc/PID/status.
std::optional<ProcessStatus> ParseProcessStatus(std::string_view text);

// When the process began, in clock ticks since boot, from /proc/PID/stat.
std::optional<uint64_t> ParseStartTicks(std::string_view text);

// The number after `key` on a line of its own, as in /proc/meminfo.
std::optional<uint64_t> ParseFigure(std::string_view text, std::string_view key);

enum class Libc : uint8_t { kGlibc, kMusl };

struct Mappings {
  Libc libc = Libc::kGlibc;
  bool hotspot = false;
  bool agent = false;
  std::vector<std::string> perf_data_files;  // its own, and those of JVMs that it watches
};

// /proc/PID/maps.
Mappings ParseMappings(std::string_view text);

struct PerfData {
  bool started = false;
  bool attach_disabled = false;
  std::string program;  // its main class or jar
};

// HotSpot's hsperfdata file.
PerfData ParsePerfData(std::string_view bytes);

// The main class, jar, module or source file in /proc/PID/cmdline. Empty if the launcher is not
// `java`, or a file of arguments may name it.
std::string ParseJavaProgram(std::string_view command_line);

struct LoadResult {
  std::optional<int> agent_code;  // empty if the agent was never called
  std::string complaint;          // the JVM's, in that case
};

// The JVM's answer to a `load` request.
LoadResult ParseLoadResult(std::string_view text);

struct AgentReply {
  std::vector<std::string> notes;
  std::vector<std::string> warnings;
  std::string error;
};

// The file that the agent's `reply` option names.
AgentReply ParseAgentReply(std::string_view text);

struct RecordingSummary {
  std::string file;
  uint64_t samples = 0;
  uint64_t spans = 0;
};

// A note such as "recording to a.jfr (3 samples, 2 spans)", which must begin with `prefix`.
std::optional<RecordingSummary> ParseSummary(std::string_view note, std::string_view prefix);

}  // namespace spanprof
