#include "agent/writer/disk_watch.h"

#include <pthread.h>

#include <utility>

#include "absl/strings/str_cat.h"
#include "agent/base/exceptions.h"
#include "agent/os/time_limit.h"

namespace spanprof::agent {
namespace {

constexpr std::chrono::milliseconds kLookPeriod(500);
constexpr std::chrono::minutes kCalmTime(1);

}  // namespace

DiskWatch::DiskWatch(std::string file, const Log& log, std::atomic<bool>& stalled)
    : file_(std::move(file)), log_(log), stalled_(stalled), thread_([this] { Run(); }) {}

DiskWatch::~DiskWatch() {
  stopping_ = true;
  wakeup_.Notify();
  thread_.join();
}

void DiskWatch::Report(std::string_view trouble) {
  const auto now = std::chrono::steady_clock::now();
  if (now >= episode_end_.exchange(now + kCalmTime)) {
    log_.Warning(absl::StrCat(trouble, "; will keep trying, and count what is lost"));
  }
}

// Counts looks and not time, so that a process that was suspended does not blame its disk.
void DiskWatch::Run() {
  pthread_setname_np(pthread_self(), "spanprof-disk");
  uint64_t previous = 0;
  int looks = 0;
  while (!stopping_) {
    const uint64_t call = calls_;
    looks = call % 2 == 1 && call == previous ? looks + 1 : 0;
    previous = call;
    const bool stuck = looks * kLookPeriod >= kDiskTimeout;
    stalled_ = stuck;
    if (stuck)
      SwallowExceptions(
          [&] { Report(absl::StrCat("cannot write ", file_, ": its disk has stalled")); });
    wakeup_.Wait(kLookPeriod);
  }
}

}  // namespace spanprof::agent
