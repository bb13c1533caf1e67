#include "agent/os/kernel.h"

#include <dirent.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <ctime>
#include <memory>
#include <string>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "agent/os/clock.h"
#include "common/file.h"

#ifndef sigev_notify_thread_id
#define sigev_notify_thread_id _sigev_un._tid
#endif

namespace spanprof::agent {
namespace {

// The kernel's encoding of "scheduler CPU time of this thread"; libc offers it for a pthread_t
// only.
clockid_t CpuClockOf(pid_t tid) {
  return static_cast<clockid_t>((~static_cast<uint32_t>(tid) << 3) | 6);
}

timespec ToTimespec(std::chrono::nanoseconds time) {
  return {.tv_sec = time.count() / 1'000'000'000, .tv_nsec = time.count() % 1'000'000'000};
}

// Linux ticks at most 1000 times a second. gVisor gives 1 ns for every clock.
constexpr std::chrono::microseconds kShortestTick{1000};
constexpr std::chrono::milliseconds kGvisorTick{10};

std::chrono::nanoseconds CoarseResolution() {
  timespec resolution{};
  clock_getres(CLOCK_MONOTONIC_COARSE, &resolution);
  return std::chrono::seconds(resolution.tv_sec) + std::chrono::nanoseconds(resolution.tv_nsec);
}

// Until a timer on a stepping clock expires, gVisor looks at it as often as it lacks time, even
// while its thread sleeps. One that lacks a whole tick expires on the same tick, and costs least.
std::chrono::nanoseconds OnAStep(std::chrono::nanoseconds expiry) {
  return (expiry + kGvisorTick - std::chrono::nanoseconds(1)) / kGvisorTick * kGvisorTick;
}

}  // namespace

std::vector<pid_t> Kernel::ListThreads() {
  std::vector<pid_t> tids;
  const std::unique_ptr<DIR, int (*)(DIR*)> tasks(opendir("/proc/self/task"), closedir);
  if (tasks == nullptr) return tids;
  while (const dirent* entry = readdir(tasks.get())) {
    if (pid_t tid = 0; absl::SimpleAtoi(entry->d_name, &tid)) tids.push_back(tid);
  }
  return tids;
}

size_t Kernel::CountThreads() {
  // A folder has a link for each of its folders, besides its own two.
  struct stat status;
  return stat("/proc/self/task", &status) == 0 && status.st_nlink > 2 ? status.st_nlink - 2 : 0;
}

bool Kernel::IsAlive(pid_t tid) {
  return syscall(SYS_tgkill, getpid(), tid, 0) == 0 || errno != ESRCH;
}

bool Kernel::CpuClocksAreExact() {
  static const bool kExact = CoarseResolution() > kShortestTick / 2;
  return kExact;
}

Kernel::Nanos Kernel::SchedulerTick() {
  return CpuClocksAreExact() ? CoarseResolution() : kGvisorTick;
}

Kernel::Nanos Kernel::CpuTimeOf(pid_t tid) { return Nanos(ReadClockNanos(CpuClockOf(tid))); }

Kernel::Nanos Kernel::OwnCpuTime() { return Nanos(ReadClockNanos(CLOCK_THREAD_CPUTIME_ID)); }

Kernel::Nanos Kernel::ProcessCpuTime() { return Nanos(ReadClockNanos(CLOCK_PROCESS_CPUTIME_ID)); }

int64_t Kernel::SpareTimers() {
  constexpr int64_t kPlenty = INT32_MAX;
  constexpr int64_t kMostLeftFree = 4096;
  using Halves = std::pair<std::string_view, std::string_view>;
  const std::string status = ReadKernelFile("/proc/thread-self/status");
  const std::string_view line = Halves(absl::StrSplit(status, "\nSigQ:")).second;
  const Halves queue = absl::StrSplit(line, absl::ByAnyChar("/\n"));
  int64_t used = 0;
  int64_t limit = 0;
  // "Unlimited" is too large to parse.
  if (!absl::SimpleAtoi(queue.first, &used) || !absl::SimpleAtoi(queue.second, &limit))
    return kPlenty;
  return limit - std::min((limit + 1) / 2, kMostLeftFree) - used;
}

// The system calls are made directly because older libcs keep their wrappers in librt.
std::optional<Kernel::TimerId> Kernel::StartTimer(pid_t tid, const TimerSetting& setting) {
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = setting.signal;
  event.sigev_value.sival_ptr = reinterpret_cast<void*>(setting.value);
  event.sigev_notify_thread_id = tid;
  TimerId id = 0;
  if (syscall(SYS_timer_create, CpuClockOf(tid), &event, &id) != 0) return std::nullopt;
  const Nanos first = CpuClocksAreExact() ? setting.first_expiry : OnAStep(setting.first_expiry);
  const itimerspec times{.it_interval = ToTimespec(setting.interval),
                         .it_value = ToTimespec(first)};
  if (syscall(SYS_timer_settime, id, 0, &times, nullptr) == 0) return id;
  DeleteTimer(id);
  return std::nullopt;
}

void Kernel::DeleteTimer(TimerId timer) { syscall(SYS_timer_delete, timer); }

}  // namespace spanprof::agent
