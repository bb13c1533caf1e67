#include "agent/threads/thread_registry.h"

#include <atomic>
#include <map>
#include <thread>
#include <vector>

#include "tests/unit/agent/fake_kernel.h"
#include "tests/unit/catch.h"

namespace spanprof::agent {
namespace {

using namespace std::chrono_literals;

struct RegisteredThreads {
  void StartTimers() {
    registry.StartTimers({.signal = signal,
                          .interval = 10ms,
                          .on_overdue = [this](ThreadKey key, uint64_t n) { overdue[key] += n; },
                          .renew_signal = [this](int) { return signal; }});
  }
  ThreadRecord* Find(pid_t tid) const { return registry.table().Find(tid); }

  FakeKernel kernel;
  Wakeup writer;
  SpanBuffers spans{writer};
  Losses losses;
  ThreadRegistry registry{kernel, spans, losses};
  int signal = 30;
  std::map<ThreadKey, uint64_t> overdue;
};

TEST_CASE("a scan gives each thread a timer, and a record that is used again under a new key") {
  RegisteredThreads process;
  process.kernel.Run(1, 0ms);
  process.StartTimers();
  process.registry.Rescan();
  const ThreadRecord* record = process.Find(1);
  REQUIRE(record != nullptr);
  const ThreadKey first_key = record->key;
  CHECK(process.kernel.timers().at(0).setting.value == reinterpret_cast<uintptr_t>(record));

  process.kernel.End(1);
  process.kernel.Run(2, 0ms);
  process.registry.Rescan();
  CHECK(process.Find(2) == record);
  CHECK(record->key != first_key);
  REQUIRE(process.kernel.timers().size() == 1);
  CHECK(process.kernel.timers()[0].tid == 2);
  process.registry.StopTimers();
  CHECK(process.kernel.timers().empty());
}

TEST_CASE("threads beyond the spare timers are counted as lost") {
  RegisteredThreads process;
  process.kernel.timer_limit = 3;
  for (pid_t tid = 1; tid <= 5; ++tid) process.kernel.Run(tid, 0ms);
  process.registry.Rescan();
  process.StartTimers();
  CHECK(process.kernel.timers().size() == 3);
  CHECK(process.losses.Take(Loss::kThreadsWithoutTimer) == 2);
}

TEST_CASE("CPU time that no signal told of is made up, early for a thread that blocks them") {
  RegisteredThreads process;
  for (const pid_t tid : {1, 2}) process.kernel.Run(tid, 5s);
  process.registry.Rescan();
  process.registry.SetJavaIdentity(1, {.java_thread = 8, .java_id = 1});
  process.StartTimers();
  for (const pid_t tid : {1, 2}) process.kernel.Run(tid, 1004ms);
  process.Find(1)->total_weight = 30;
  process.registry.Rescan();
  CHECK(process.overdue == std::map<ThreadKey, uint64_t>{{process.Find(2)->key, 100}});
  process.registry.StopTimers();
  CHECK(process.overdue[process.Find(1)->key] == 70);
  CHECK(process.overdue[process.Find(2)->key] == 100);
}

TEST_CASE("all timers move to another signal when ours is taken") {
  RegisteredThreads process;
  for (const pid_t tid : {1, 2}) process.kernel.Run(tid, 0ms);
  process.registry.Rescan();
  process.StartTimers();
  process.signal = 40;
  process.registry.Rescan();
  REQUIRE(process.kernel.timers().size() == 2);
  for (const auto& timer : process.kernel.timers()) CHECK(timer.setting.signal == 40);
}

TEST_CASE("threads come and go amid scans, starts and stops, and leave nothing behind") {
  RegisteredThreads process;
  std::atomic<int> spawning = 2;
  std::atomic<int> strays = 0;
  {
    const auto spawn = [&] {
      for (int i = 0; i < 100; ++i) {
        pid_t tid = 0;
        std::jthread([&] {
          process.kernel.Run(tid = CurrentTid(), 0ms);
          process.registry.AddCurrentThread();
          if (process.registry.Current()->tid != tid) ++strays;
        }).join();
        process.kernel.End(tid);
      }
      --spawning;
    };
    const std::jthread first(spawn);
    const std::jthread second(spawn);
    while (spawning != 0) {
      process.StartTimers();
      process.registry.Rescan();
      process.registry.StopTimers();
      std::this_thread::yield();
    }
  }
  process.registry.Rescan();
  CHECK(strays == 0);
  CHECK(process.kernel.timers().empty());
  CHECK(process.kernel.bad_deletions == 0);
  for (const ThreadRecord& record : process.registry.table().used()) CHECK(record.tid == 0);
}

}  // namespace
}  // namespace spanprof::agent
