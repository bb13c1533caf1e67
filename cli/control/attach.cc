#include "cli/control/attach.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <thread>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "cli/control/held_signals.h"
#include "common/status_macros.h"

namespace spanprof {
namespace {

constexpr size_t kMaxArgumentSize = 1024;
// Longer than the agent waits for a stalled disk, so that its own message gets through.
constexpr timeval kAnswerTimeout{.tv_sec = 15, .tv_usec = 0};

absl::Status Squatted(const JvmProcess& jvm, std::string_view path) {
  return jvm.Error(
      absl::StrCat("cannot be attached to while ", path, " belongs to someone else; remove it"));
}

// The descriptor is invalid if the JVM is not listening.
absl::StatusOr<FileDescriptor> TryToConnect(const JvmProcess& jvm) {
  const std::string path = absl::StrCat("/tmp/.java_pid", jvm.identity().inner_pid);
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  jvm.Reach(path).copy(address.sun_path, sizeof address.sun_path - 1);
  struct stat file{};
  if (lstat(address.sun_path, &file) != 0) return FileDescriptor();
  if (file.st_uid != jvm.identity().uid) return Squatted(jvm, path);

  FileDescriptor connection(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  for (const int option : {SO_SNDTIMEO, SO_RCVTIMEO}) {
    setsockopt(connection.get(), SOL_SOCKET, option, &kAnswerTimeout, sizeof kAnswerTimeout);
  }
  if (connect(connection.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0) {
    // A killed JVM with the same id leaves a dead socket, which this one will replace.
    if (errno == ECONNREFUSED || errno == ENOENT) return FileDescriptor();
    return ErrnoError("connect to", path);
  }
  // Containers that share /tmp can have JVMs with the same id. gVisor may name us as the peer.
  ucred peer{};
  socklen_t size = sizeof peer;
  getsockopt(connection.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size);
  if (peer.pid != jvm.pid() && peer.pid != getpid()) return Squatted(jvm, path);
  return connection;
}

// A JVM that gets SIGQUIT while the trigger file exists opens its socket; without, it prints a
// thread dump.
absl::StatusOr<FileDescriptor> WakeAndConnect(const JvmProcess& jvm) {
  const HeldSignals until_the_trigger_is_removed;
  const std::string path = absl::StrCat("/tmp/.attach_pid", jvm.identity().inner_pid);
  const std::string reached = jvm.Reach(path);
  const FileDescriptor trigger(
      open(reached.c_str(), O_RDONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600));
  const absl::Status opened = trigger.valid() ? absl::OkStatus() : ErrnoError("create", path);
  if (struct stat file{}; lstat(reached.c_str(), &file) == 0 && file.st_uid != jvm.identity().uid) {
    return Squatted(jvm, path);
  }
  RETURN_IF_ERROR(opened);
  // Of several commands at once, one signals and the others wait.
  const bool first = flock(trigger.get(), LOCK_EX | LOCK_NB) == 0;
  const absl::Cleanup remove = [&] {
    if (first) unlink(reached.c_str());
  };

  const auto deadline = std::chrono::steady_clock::now() + kJvmPatience;
  for (bool must_signal = first; std::chrono::steady_clock::now() < deadline; must_signal = false) {
    RETURN_IF_ERROR(jvm.CheckRunning());
    ASSIGN_OR_RETURN(FileDescriptor connection, TryToConnect(jvm));
    if (connection.valid()) return connection;
    if (must_signal) RETURN_IF_ERROR(jvm.SendQuit());
    std::this_thread::sleep_for(kPollPeriod);
  }
  return jvm.Error(absl::StrCat(
      "did not open its attach socket within ", kJvmPatience.count(),
      " s; if it is frozen or in a long pause, try again; if it has -XX:+DisableAttachMechanism, "
      "restart it without that, or under `spanprof run`"));
}

absl::StatusOr<FileDescriptor> Connect(const JvmProcess& jvm) {
  if (jvm.attach_disabled()) {
    return jvm.Error(
        "has attach disabled; restart it without -XX:+DisableAttachMechanism, or under "
        "`spanprof run`");
  }
  RETURN_IF_ERROR(jvm.CheckRunning());
  ASSIGN_OR_RETURN(FileDescriptor connection, TryToConnect(jvm));
  if (connection.valid()) return connection;
  return WakeAndConnect(jvm);
}

}  // namespace

absl::StatusOr<LoadResult> LoadAgent(const JvmProcess& jvm, std::string_view library,
                                     std::string_view options) {
  std::string request;
  for (const std::string_view word : {{"1"}, {"load"}, library, {"true"}, options}) {
    if (word.size() > kMaxArgumentSize) {
      return absl::InvalidArgumentError(
          absl::StrCat("a JVM takes at most ", kMaxArgumentSize,
                       " bytes of options on attach; use a shorter path than in '", word, "'"));
    }
    request.append(word).push_back('\0');
  }
  ASSIGN_OR_RETURN(const FileDescriptor connection, Connect(jvm));
  if (send(connection.get(), request.data(), request.size(), MSG_NOSIGNAL) < 0) {
    return ErrnoError("write to JVM", absl::StrCat(jvm.pid()));
  }
  std::string answer;
  if (!ReadBounded(connection.get(), answer) && errno == EAGAIN) {
    return absl::DeadlineExceededError(absl::StrCat(
        "JVM ", jvm.pid(), " did not answer within ", kAnswerTimeout.tv_sec,
        " s, and may still carry the command out; check with `spanprof status ", jvm.pid(), "`"));
  }
  if (answer.empty()) return jvm.Error("hung up without an answer; it may be exiting");
  return ParseLoadResult(answer);
}

}  // namespace spanprof
