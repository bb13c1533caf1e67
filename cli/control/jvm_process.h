#pragma once

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/control/parsers.h"
#include "common/file.h"

namespace spanprof {

// How often to look again when waiting for a JVM, and when to give up.
inline constexpr std::chrono::milliseconds kPollPeriod{10};
inline constexpr std::chrono::seconds kJvmPatience{5};

inline constexpr std::string_view kHowToList = "`spanprof ps` lists the JVMs";
inline constexpr std::string_view kNoJvm =
    "found no HotSpot JVM that this user may attach to; for another user's, run as that user or as "
    "root";

// At most the first megabyte of a file or socket. False, with errno set, if a read fails.
bool ReadBounded(int fd, std::string& content);

// While it lives, root acts as another user. It changes nothing for anyone else.
class ActingAs {
 public:
  explicit ActingAs(const ProcessStatus& owner);
  ActingAs(const ActingAs&) = delete;
  ActingAs& operator=(const ActingAs&) = delete;
  ~ActingAs();

  // Whether the effective ids are now the owner's.
  [[nodiscard]] bool ok() const { return ok_; }

 private:
  uid_t uid_;
  gid_t gid_;
  bool ok_;
};

// A HotSpot JVM that has finished starting. It is held by its folder in /proc, so a process that
// later gets the same id is never mistaken for it.
class JvmProcess {
 public:
  // What it calls its working folder.
  static constexpr std::string_view kOwnFolder = "/proc/self/cwd";

  // Waits a few seconds for a JVM that is still starting.
  static absl::StatusOr<JvmProcess> Find(pid_t pid);
  // Those that this user may look into, by id. It neither waits for any nor signals one.
  static std::vector<JvmProcess> List();

  [[nodiscard]] pid_t pid() const { return identity_.process; }
  [[nodiscard]] const ProcessStatus& identity() const { return identity_; }
  // Its main class or jar as it was given, or failing that the name of the process.
  [[nodiscard]] const std::string& program() const { return program_; }
  [[nodiscard]] std::chrono::duration<double> Age() const;
  // These are as they were when it was found.
  [[nodiscard]] bool has_agent() const { return has_agent_; }
  [[nodiscard]] bool attach_disabled() const { return attach_disabled_; }
  [[nodiscard]] Libc libc() const { return libc_; }

  // Empty once it has exited.
  [[nodiscard]] std::optional<ProcessStatus> CurrentStatus() const;
  // Waits a little: a JVM stops answering a moment before it is gone.
  [[nodiscard]] bool ExitsSoon() const;
  // An error if it has exited or is stopped.
  [[nodiscard]] absl::Status CheckRunning() const;
  // Sends SIGQUIT, unless that would kill it.
  [[nodiscard]] absl::Status SendQuit() const;

  // A path that exists for as long as its thread of this name does. Empty if it has none.
  [[nodiscard]] std::string FindThread(std::string_view name) const;

  // Our way to what the JVM calls `path`.
  [[nodiscard]] std::string Reach(std::string_view path) const;
  // Invalid, with errno set, on failure.
  [[nodiscard]] FileDescriptor OpenFolder(std::string_view path) const;
  // Whether `path` is the same file or folder for the JVM as for us.
  [[nodiscard]] bool Shares(const std::string& path) const;

  // An error that begins "JVM 4242 ".
  [[nodiscard]] absl::Status Error(std::string_view predicate) const;

 private:
  explicit JvmProcess(pid_t pid);

  [[nodiscard]] bool RunsHotspot() const;
  void Describe(const Mappings& mappings, const PerfData& perf_data);
  absl::Status AwaitStart();
  absl::StatusOr<Mappings> Inspect();
  [[nodiscard]] std::optional<PerfData> ReadPerfData(const Mappings& mappings) const;
  [[nodiscard]] std::string ProcPath(std::string_view name) const;

  FileDescriptor folder_;
  FileDescriptor root_;
  FileDescriptor working_folder_;
  FileDescriptor tmp_;
  ProcessStatus identity_;
  std::string program_;
  Libc libc_ = Libc::kGlibc;
  bool has_agent_ = false;
  bool attach_disabled_ = false;
};

}  // namespace spanprof
