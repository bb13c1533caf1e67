#include "cli/commands/recording.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "cli/commands/reading.h"
#include "cli/control/agent_arguments.h"
#include "cli/control/agent_options.h"
#include "cli/control/held_signals.h"
#include "cli/control/remote_agent.h"
#include "cli/control/spare_memory.h"
#include "cli/text/format.h"
#include "cli/text/json_writer.h"
#include "cli/text/messages.h"
#include "cli/text/output.h"
#include "common/quantity.h"
#include "common/status_macros.h"

namespace spanprof {
namespace {

using namespace std::chrono_literals;
using std::chrono::nanoseconds;
using std::chrono::steady_clock;

constexpr auto kDefaultDuration = 30s;
// How long after its time the agent stops by itself, in case `record` was killed.
constexpr auto kTimeoutMargin = 3s;
constexpr nanoseconds kWatchPeriod = 100ms;

absl::Status Execute(std::vector<std::string> command) {
  std::vector<char*> arguments;
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  execvp(arguments[0], arguments.data());
  if (errno != ENOENT) return ErrnoError("run", command[0]);
  return absl::NotFoundError(
      absl::StrCat("cannot run ", command[0], ": command not found; check its name and PATH"));
}

absl::StatusOr<std::string> StartOptions(const ControlOptions& options, std::string_view folder) {
  ASSIGN_OR_RETURN(const std::string extra,
                   ExtraOptions(options.interval, options.agent_options, folder));
  ASSIGN_OR_RETURN(const std::string traces, TraceOptions(options.traces));
  return extra + traces;
}

void SuggestReading(std::string_view file) {
  PrintNote(absl::StrCat("next, try: spanprof why ", Quoted(file)));
}

// Gives the file, if there is one.
absl::StatusOr<std::string> Save(RemoteAgent& agent, std::string_view action,
                                 std::string_view copy) {
  ASSIGN_OR_RETURN(const RemoteAgent::Report report, agent.Save(action, copy));
  PrintNote(report.text);
  return report.summary ? report.summary->file : "";
}

absl::Status SaveAndSuggest(const ControlOptions& options, std::string_view action) {
  ASSIGN_OR_RETURN(RemoteAgent agent, RemoteAgent::In(options.jvm));
  ASSIGN_OR_RETURN(const std::string file, Save(agent, action, options.output));
  if (!file.empty()) SuggestReading(file);
  return absl::OkStatus();
}

absl::StatusOr<nanoseconds> RecordDuration(const ControlOptions& options) {
  if (HasOption(options.agent_options, "timeout") || HasOption(options.agent_options, "loop")) {
    return absl::InvalidArgumentError(
        "`record` writes one file for as long as -d says; for timeout= or loop=, use `start`");
  }
  if (HasOption(options.agent_options, "slow"))
    return absl::InvalidArgumentError("`record` keeps everything; for slow=, use `watch`");
  if (options.duration.empty()) return kDefaultDuration;
  const auto duration = ParseDuration(absl::StripAsciiWhitespace(options.duration), 1s);
  if (duration > 0s) return *duration;
  return absl::InvalidArgumentError(absl::StrCat("bad --duration '", options.duration,
                                                 "': expected a time above 0, such as 30s or 5m"));
}

// Returns when the time is up, the JVM exits or a signal comes, which it gives. A terminal shows
// how far the recording is.
int AwaitEnd(const JvmProcess& jvm, nanoseconds duration, const FileDescriptor& file,
             const HeldSignals& signals) {
  constexpr int kBarWidth = 30;
  const bool terminal = isatty(STDERR_FILENO) != 0;
  const auto show = [&](std::string_view line) {
    if (terminal) WriteAll(STDERR_FILENO, absl::StrFormat("\r%-72s\r", line));
  };
  const auto end = steady_clock::now() + duration;
  int signal = 0;
  for (nanoseconds left = duration; left > 0s && signal == 0 && jvm.CurrentStatus();
       left = end - steady_clock::now()) {
    struct stat status{};
    fstat(file.get(), &status);
    show(absl::StrFormat("recording [%-*s] %d s left, %s", kBarWidth,
                         std::string(kBarWidth * (duration - left) / duration, '#'),
                         std::chrono::ceil<std::chrono::seconds>(left).count(),
                         FormatBytes(status.st_size)));
    signal = signals.Take(std::min(left, kWatchPeriod));
  }
  show("");
  return signal;
}

// Every recording makes a new file, even under an old name.
bool WasReplaced(const std::string& path, const FileDescriptor& original) {
  struct stat before{};
  struct stat now{};
  return fstat(original.get(), &before) == 0 && stat(path.c_str(), &now) == 0 &&
         before.st_ino != now.st_ino;
}

absl::StatusOr<std::string> StopOwnRecording(RemoteAgent& agent, const std::string& path,
                                             const FileDescriptor& original) {
  ASSIGN_OR_RETURN(const RemoteAgent::Report now, agent.Status());
  const bool replaced = WasReplaced(path, original);
  if (now.summary && now.summary->file == path && !replaced) return Save(agent, "stop", "");
  if (replaced) {
    return absl::AbortedError(
        absl::StrCat("another recording has replaced ", path, "; leaving that one alone"));
  }
  PrintWarning(absl::StrCat("the recording to ", path, " had already been stopped",
                            now.summary ? "; leaving the one that runs now alone" : ""));
  return agent.Fetch(path);
}

// `signal` gets the one that ended it early, if any.
absl::StatusOr<std::string> RecordToFile(const ControlOptions& options, int& signal) {
  ASSIGN_OR_RETURN(const nanoseconds duration, RecordDuration(options));
  ASSIGN_OR_RETURN(std::string extra, AttachOptions(options));
  const auto timeout = std::chrono::ceil<std::chrono::milliseconds>(duration + kTimeoutMargin);
  absl::StrAppend(&extra, ",timeout=", timeout.count(), "ms");
  ASSIGN_OR_RETURN(RemoteAgent agent, RemoteAgent::In(options.jvm));

  // From here on, nothing may end this process before it has stopped the recording.
  std::signal(SIGPIPE, SIG_IGN);
  const HeldSignals signals;
  RETURN_IF_ERROR(agent.Start(options.output, extra));
  ASSIGN_OR_RETURN(const RemoteAgent::Report started, agent.Status());
  if (!started.summary) return agent.jvm().Error("stopped recording at once; see its log");
  const std::string& path = started.summary->file;
  // Held open, so that no later file gets its inode.
  const FileDescriptor original(open(path.c_str(), O_PATH | O_CLOEXEC));
  if (const std::string destination = agent.destination(); !destination.empty()) {
    PrintNote(absl::StrCat("the JVM cannot write ", destination, "; it moves there at the end"));
  }
  PrintNote(absl::StrCat("recording JVM ", agent.jvm().pid(), " to ", path, " for ",
                         FormatDuration(duration.count()), "; Ctrl-C ends it early"));

  signal = AwaitEnd(agent.jvm(), duration, original, signals);
  absl::StatusOr<std::string> stopped = StopOwnRecording(agent, path, original);
  if (stopped.ok() || absl::IsAborted(stopped.status()) || !agent.jvm().ExitsSoon()) return stopped;
  PrintWarning(absl::StrCat("JVM ", agent.jvm().pid(), " exited; the recording ends there"));
  return agent.Fetch(path);
}

// The recording has succeeded, whatever comes of this.
void PrintAnswerFor(const std::string& file) {
  YieldToOthers();
  ReadOptions read;
  read.files = {file};
  if (const absl::Status status = Why(read, {}); !status.ok()) PrintNote(status.message());
  PrintNote(absl::StrCat("to see this again: spanprof why ", Quoted(file)));
  PrintNote(absl::StrCat("for a page to share: spanprof report ", Quoted(file), " -o ",
                         Quoted(std::filesystem::path(file).replace_extension(".html").native())));
}

}  // namespace

absl::StatusOr<std::string> AttachOptions(const ControlOptions& options) {
  return StartOptions(options, CurrentFolder().value_or(""));
}

bool HasRoomToRead(const std::string& file) {
  constexpr uint64_t kBytesPerByte = 16;  // twice what reading has been seen to take
  constexpr uint64_t kMargin = 64 << 20;
  std::error_code error;
  const uint64_t size = std::filesystem::file_size(file, error);
  if (error) return false;
  if (kMargin + (kBytesPerByte * size) <= SpareMemory()) return true;
  PrintNote("too little memory is free here to read the recording safely; read it elsewhere");
  return false;
}

absl::Status Run(const ControlOptions& options) {
  std::vector<std::string> command = options.command;
  if (command.empty()) return absl::InvalidArgumentError("give the command to run, after --");
  const bool is_java = IsJava(command[0]);
  const std::string_view output = options.output.empty() ? kDefaultOutput : options.output;
  std::string folder;
  if (!is_java) {
    // It may start any number of JVMs, in any folder.
    if (!HasPidPattern(output)) {
      return absl::InvalidArgumentError(
          absl::StrCat(command[0], " is not java, and each JVM that it starts needs its own file; ",
                       "put %p, the process id, into -o, as in app-%p.jfr"));
    }
    ASSIGN_OR_RETURN(folder, CurrentFolder());
  }
  ASSIGN_OR_RETURN(const std::string file, FileOption(output, folder));
  ASSIGN_OR_RETURN(const std::string extra, StartOptions(options, folder));
  ASSIGN_OR_RETURN(const std::string library, FindAgentLibrary(Libc::kGlibc));
  ASSIGN_OR_RETURN(const std::vector<std::string> agent,
                   AgentArguments(command, library, absl::StrCat("start", extra, file)));
  if (is_java) {
    command.insert(command.begin() + 1, agent.begin(), agent.end());
  } else {
    std::string value = absl::StrJoin(
        agent, " ", [](std::string* out, const std::string& word) { *out += Quoted(word); });
    if (const char* others = std::getenv("JAVA_TOOL_OPTIONS")) absl::StrAppend(&value, " ", others);
    setenv("JAVA_TOOL_OPTIONS", value.c_str(), 1);
  }
  return Execute(std::move(command));
}

absl::Status Record(const ControlOptions& options) {
  int signal = 0;
  ASSIGN_OR_RETURN(const std::string file, RecordToFile(options, signal));
  if (file.empty()) return absl::OkStatus();
  // Any other signal than Ctrl-C's wants this process gone.
  const bool is_wanted = !options.skips_answer && (signal == 0 || signal == SIGINT);
  if (is_wanted && HasRoomToRead(file)) {
    PrintAnswerFor(file);
  } else {
    SuggestReading(file);
  }
  return absl::OkStatus();
}

absl::Status Start(const ControlOptions& options) {
  ASSIGN_OR_RETURN(const std::string extra, AttachOptions(options));
  ASSIGN_OR_RETURN(RemoteAgent agent, RemoteAgent::In(options.jvm));
  ASSIGN_OR_RETURN(const bool elsewhere, agent.StartAndLeave(options.output, extra));
  ASSIGN_OR_RETURN(const RemoteAgent::Report started, agent.Status());
  PrintNote(started.summary ? absl::StrCat("recording to ", started.summary->file,
                                           "; end it with: spanprof stop ", agent.jvm().pid(),
                                           elsewhere ? " -o FILE" : "")
                            : "the recording started, and has already ended");
  return absl::OkStatus();
}

absl::Status Stop(const ControlOptions& options) { return SaveAndSuggest(options, "stop"); }

absl::Status Dump(const ControlOptions& options) { return SaveAndSuggest(options, "dump"); }

absl::Status ShowStatus(const ControlOptions& options) {
  ASSIGN_OR_RETURN(RemoteAgent agent, RemoteAgent::In(options.jvm));
  ASSIGN_OR_RETURN(const RemoteAgent::Report report, agent.Status());
  Output out = Output::Stdout();
  if (options.json) {
    const RecordingSummary summary = report.summary.value_or(RecordingSummary());
    JsonWriter json(out);
    json.Document([&] {
      json.Field("recording", report.summary.has_value())
          .Field("file", report.summary ? std::optional(summary.file) : std::nullopt)
          .Field("samples", summary.samples)
          .Field("spans", summary.spans);
    });
  } else {
    out.Write(Printable(report.text) + "\n");
  }
  return out.Finish();
}

}  // namespace spanprof
