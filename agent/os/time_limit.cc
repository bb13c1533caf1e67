#include "agent/os/time_limit.h"

#include <pthread.h>

#include <atomic>
#include <condition_variable>
#include <csignal>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>

#include "agent/base/exceptions.h"

namespace spanprof::agent {
namespace {

constexpr int kMaxErrands = 8;
std::atomic<int> errands_under_way{0};

struct Errand {
  void Run() {
    pthread_setname_np(pthread_self(), "spanprof-io");
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    ++errands_under_way;
    SwallowExceptions(work);
    --errands_under_way;
    const std::scoped_lock lock(mutex);
    done = true;
    ended.notify_one();
  }

  std::function<void()> work;
  std::mutex mutex;
  std::condition_variable ended;
  bool done = false;
};

}  // namespace

bool RunUnlessStalled(const std::function<void()>& work) {
  if (errands_under_way >= kMaxErrands) return false;
  const auto errand = std::make_shared<Errand>();
  errand->work = work;
  std::thread thread;
  try {
    thread = std::thread([errand] { errand->Run(); });
  } catch (const std::system_error&) {
    // Out of threads, which is just when a message matters.
    work();
    return true;
  }
  std::unique_lock lock(errand->mutex);
  if (!errand->ended.wait_for(lock, kDiskTimeout, [&] { return errand->done; })) {
    thread.detach();
    return false;
  }
  thread.join();
  return true;
}

}  // namespace spanprof::agent
