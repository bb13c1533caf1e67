#include "cli/control/jvm_process.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <thread>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "cli/control/folders.h"
#include "common/newer_linux.h"
#include "common/status_macros.h"

namespace spanprof {
namespace {

using namespace std::chrono_literals;

// A younger process may be a shell or launcher about to become a JVM, or a JVM that is not ready.
constexpr auto kStartUpTime = 2s;

}  // namespace

bool ReadBounded(int fd, std::string& content) {
  constexpr size_t kLimit = 1 << 20;
  std::array<char, 4096> block{};
  while (content.size() < kLimit) {
    const ssize_t size = read(fd, block.data(), block.size());
    if (size == 0) break;
    if (size < 0 && errno != EINTR) return false;
    if (size > 0) content.append(block.data(), size);
  }
  return true;
}

ActingAs::ActingAs(const ProcessStatus& owner) : uid_(geteuid()), gid_(getegid()) {
  ok_ = uid_ == 0 ? setegid(owner.gid) == 0 && seteuid(owner.uid) == 0
                  : uid_ == owner.uid && gid_ == owner.gid;
}

ActingAs::~ActingAs() {
  if (uid_ == 0 && (seteuid(uid_) != 0 || setegid(gid_) != 0)) std::abort();
}

JvmProcess::JvmProcess(pid_t pid)
    : folder_(open(absl::StrCat("/proc/", pid).c_str(), O_RDONLY | O_CLOEXEC)) {}

std::vector<JvmProcess> JvmProcess::List() {
  std::vector<JvmProcess> found;
  std::error_code error;
  for (std::filesystem::directory_iterator entry("/proc", error), end; !error && entry != end;
       entry.increment(error)) {
    pid_t pid = 0;
    if (!absl::SimpleAtoi(entry->path().filename().native(), &pid)) continue;
    JvmProcess jvm(pid);
    if (!jvm.RunsHotspot()) continue;
    if (const absl::StatusOr<Mappings> mappings = jvm.Inspect(); mappings.ok()) {
      jvm.Describe(*mappings, jvm.ReadPerfData(*mappings).value_or(PerfData()));
      found.push_back(std::move(jvm));
    }
  }
  std::ranges::sort(found, {}, &JvmProcess::pid);
  return found;
}

// Unlike Inspect(), it opens nothing in the process's own folders, where a mount may hang.
bool JvmProcess::RunsHotspot() const {
  const std::optional<ProcessStatus> status = CurrentStatus();
  if (!status) return false;
  std::string maps = ReadKernelFile(ProcPath("/maps"));
  if (maps.empty()) {
    const ActingAs owner(*status);
    maps = ReadKernelFile(ProcPath("/maps"));
  }
  return ParseMappings(maps).hotspot;
}

void JvmProcess::Describe(const Mappings& mappings, const PerfData& perf_data) {
  has_agent_ = mappings.agent;
  libc_ = mappings.libc;
  attach_disabled_ = perf_data.attach_disabled;
  program_ = ParseJavaProgram(ReadKernelFile(ProcPath("/cmdline")));
  if (program_.empty()) program_ = perf_data.program.empty() ? identity_.name : perf_data.program;
}

absl::StatusOr<JvmProcess> JvmProcess::Find(pid_t pid) {
  JvmProcess jvm(pid);
  const std::optional<ProcessStatus> status = jvm.CurrentStatus();
  if (!status) {
    return absl::NotFoundError(absl::StrCat("no process ", pid, " is running; ", kHowToList));
  }
  if (status->process != pid) {
    return absl::InvalidArgumentError(
        absl::StrCat(pid, " is a thread of process ", status->process, "; give the process's id"));
  }
  jvm.identity_ = *status;
  RETURN_IF_ERROR(jvm.AwaitStart());
  return jvm;
}

absl::Status JvmProcess::AwaitStart() {
  const auto deadline = std::chrono::steady_clock::now() + kJvmPatience;
  for (;; std::this_thread::sleep_for(kPollPeriod)) {
    const bool late = std::chrono::steady_clock::now() > deadline;
    const bool young = Age() < kStartUpTime && !late;
    ASSIGN_OR_RETURN(const Mappings mappings, Inspect());
    if (!mappings.hotspot) {
      if (young) continue;
      return absl::FailedPreconditionError(absl::StrCat("process ", pid(), " (", identity_.name,
                                                        ") is not a HotSpot JVM; ", kHowToList));
    }
    const std::optional<PerfData> perf_data = ReadPerfData(mappings);
    if (perf_data ? perf_data->started : !young) {
      Describe(mappings, perf_data.value_or(PerfData()));
      return absl::OkStatus();
    }
    RETURN_IF_ERROR(CheckRunning());
    if (late) return Error("is still starting, or waits for a debugger; try again once it runs");
  }
}

absl::StatusOr<Mappings> JvmProcess::Inspect() {
  const std::optional<ProcessStatus> status = CurrentStatus();
  if (!status) return absl::NotFoundError(absl::StrCat("process ", pid(), " has exited"));
  identity_ = *status;
  std::string maps;
  const auto look = [&] {
    root_ = FileDescriptor(open(ProcPath("/root").c_str(), O_PATH | O_CLOEXEC));
    working_folder_ = FileDescriptor(open(ProcPath("/cwd").c_str(), O_PATH | O_CLOEXEC));
    tmp_ = OpenFolder("/tmp");
    maps = ReadKernelFile(ProcPath("/maps"));
    return root_.valid();
  };
  // Only root may look at a JVM with capabilities, and in most containers only the owner at any.
  const bool seen = look();
  const ActingAs owner(identity_);
  if (!owner.ok() || !(seen || look())) {
    return absl::PermissionDeniedError(absl::StrCat(
        "no permission to attach to process ", pid(), " (", identity_.name, "), which has uid ",
        identity_.uid, " and gid ", identity_.gid, "; run spanprof with those ids, or as root"));
  }
  return ParseMappings(maps);
}

std::optional<PerfData> JvmProcess::ReadPerfData(const Mappings& mappings) const {
  const ActingAs owner(identity_);
  for (const std::string& path : mappings.perf_data_files) {
    if (!path.ends_with(absl::StrCat("/", identity_.inner_pid))) continue;
    const FileDescriptor file(
        open(Reach(path).c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
    if (std::string bytes; ReadBounded(file.get(), bytes)) return ParsePerfData(bytes);
  }
  return std::nullopt;
}

std::chrono::duration<double> JvmProcess::Age() const {
  timespec now{};
  clock_gettime(CLOCK_BOOTTIME, &now);
  const uint64_t ticks = ParseStartTicks(ReadKernelFile(ProcPath("/stat"))).value_or(0);
  const std::chrono::duration<double> start(static_cast<double>(ticks) /
                                            static_cast<double>(sysconf(_SC_CLK_TCK)));
  return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec) - start;
}

std::optional<ProcessStatus> JvmProcess::CurrentStatus() const {
  std::optional<ProcessStatus> status = ParseProcessStatus(ReadKernelFile(ProcPath("/status")));
  if (status && (status->state == 'Z' || status->state == 'X')) status.reset();
  return status;
}

absl::Status JvmProcess::CheckRunning() const {
  const std::optional<ProcessStatus> status = CurrentStatus();
  if (!status) return Error("has exited");
  if (status->state == 't') return Error("is stopped by a debugger; let it continue first");
  if (status->state != 'T') return absl::OkStatus();
  return Error(absl::StrCat("is stopped; resume it with `kill -CONT ", pid(), "`"));
}

absl::Status JvmProcess::SendQuit() const {
  const std::optional<ProcessStatus> status = CurrentStatus();
  // A JVM starts that thread as it takes SIGQUIT, and not with -Xrs.
  if (status &&
      !(status->catches_sigquit ? *status->catches_sigquit : !FindThread("Signal ").empty())) {
    return Error(
        "has no attach socket, and cannot be asked to open one because it does not handle SIGQUIT, "
        "as with -Xrs; restart it without -Xrs, or under `spanprof run`");
  }
  if (syscall(kPidfdSendSignal, folder_.get(), SIGQUIT, nullptr, 0) == 0) return absl::OkStatus();
  // gVisor and older kernels lack that call. The id was still the JVM's a moment ago.
  if (errno == ENOSYS && status && kill(pid(), SIGQUIT) == 0) return absl::OkStatus();
  return ErrnoError("signal JVM", absl::StrCat(pid()));
}

bool JvmProcess::ExitsSoon() const {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(2);
  while (CurrentStatus() && std::chrono::steady_clock::now() < deadline)
    std::this_thread::sleep_for(kPollPeriod);
  return !CurrentStatus();
}

std::string JvmProcess::FindThread(std::string_view name) const {
  std::error_code error;
  for (std::filesystem::directory_iterator task(ProcPath("/task"), error), end;
       !error && task != end; task.increment(error)) {
    if (ReadKernelFile(task->path() / "comm").starts_with(name)) return task->path();
  }
  return "";
}

std::string JvmProcess::Reach(std::string_view path) const {
  // Its /tmp may be a link, which must not lead to our files.
  if (absl::ConsumePrefix(&path, "/tmp/")) return Through(tmp_, absl::StrCat("/", path));
  return Through(root_, path);
}

FileDescriptor JvmProcess::OpenFolder(std::string_view path) const {
  return path == kOwnFolder ? OpenFolderBelow(working_folder_, "", Links::kAll)
                            : OpenFolderBelow(root_, path, Links::kAll);
}

bool JvmProcess::Shares(const std::string& path) const {
  // Resolved first, because an absolute link below the JVM's root would lead back to ours.
  std::error_code error;
  const std::filesystem::path real = std::filesystem::canonical(path, error);
  return !error && std::filesystem::equivalent(real, Reach(real.native()), error);
}

absl::Status JvmProcess::Error(std::string_view predicate) const {
  return absl::FailedPreconditionError(absl::StrCat("JVM ", pid(), " ", predicate));
}

std::string JvmProcess::ProcPath(std::string_view name) const { return Through(folder_, name); }

}  // namespace spanprof
