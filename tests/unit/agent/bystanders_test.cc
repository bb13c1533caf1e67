// What the wall sampler records beside its samples. A tick is 10 ms.
#include "agent/wall/bystanders.h"

#include "agent/wall/wall_scheduler.h"
#include "tests/unit/agent/fake_inspector.h"
#include "tests/unit/catch.h"

namespace spanprof::agent {
namespace {

using namespace std::chrono_literals;

struct TickedProcess : FakeProcess {
  void Start() {
    Options options;
    options.wall = 10ms;
    scheduler.emplace(jvm, kernel, events, log, options);
  }
  void Pass(std::chrono::milliseconds time) {
    for (; time > 0ms; time -= 10ms) {
      FakeTime::Advance(10ms);
      scheduler->Tick(0, false);
      Drain();
    }
  }
  // The thread runs for a moment, and then waits there.
  void Move(const ThreadRecord& thread, const FakeWaits::Wait& wait) {
    kernel.Run(thread.tid, 1us);
    waits.Set(thread.java_id, wait);
  }

  // As far as it is written.
  template <typename Event = events::Standstill>
  double Millis(ThreadKey thread, uintptr_t stack) {
    double millis = 0;
    for (const auto& [event, frames] : All<Event>()) {
      if (event.thread.id == thread && (frames.empty() ? 0 : frames[0].id) == stack)
        millis += static_cast<double>(event.duration) / 1e6;
    }
    return millis;
  }
  size_t Count(ThreadKey thread, uintptr_t stack) {
    return std::ranges::count_if(All<events::Standstill>(), [&](const auto& one) {
      return one.event.thread.id == thread && one.frames[0].id == stack;
    });
  }

  FakeWaits waits;
  FakeInspector jvm{*this, waits};
  std::optional<WallScheduler> scheduler;
};

TEST_CASE("a standstill takes one walk, and reaches from the first look to the last") {
  TickedProcess process;
  const ThreadRecord& thread = process.AddJavaThread(1);
  process.Start();
  process.Move(thread, {.stack = 7});
  process.Pass(200ms);
  CHECK(process.waits.walks == 1);
  process.Move(thread, {.stack = 8});
  process.Pass(10ms);
  CHECK(process.Millis(thread.key, 7) == 190);
}

TEST_CASE("a standstill is written while it lasts, ever less often, and whole at a flush") {
  TickedProcess process;
  const ThreadRecord& thread = process.AddJavaThread(1);
  process.waits.Set(1, {.stack = 7});
  process.Start();
  process.Pass(700ms);
  CHECK(process.Millis(thread.key, 7) == Approx(500).margin(10));
  process.Pass(59'300ms);
  CHECK(process.Count(thread.key, 7) < 20);
  REQUIRE(process.scheduler->Flush());
  CHECK(process.Millis(thread.key, 7) == Approx(60'000).margin(10));
}

TEST_CASE("a thread has no standstill while it is in a span") {
  TickedProcess process;
  ThreadRecord& thread = process.AddJavaThread(1);
  process.Start();
  const uint64_t start = process.Now();
  process.channels.open_spans.Open(thread, 1, start);
  process.Move(thread, {.stack = 7});
  process.Pass(100ms);
  process.channels.open_spans.Close(thread, 1, start);
  process.Move(thread, {.stack = 8});
  process.Pass(100ms);
  REQUIRE(process.scheduler->Flush());
  CHECK(process.Count(thread.key, 7) == 0);
  CHECK(process.Millis(thread.key, 8) == 90);
}

TEST_CASE("brief waits are seen at each tick, until they become a habit") {
  TickedProcess process;
  const ThreadRecord& thread = process.AddJavaThread(1);
  process.Start();
  const auto chat = [&](uintptr_t stack, int ticks) {
    for (int tick = 0; tick < ticks; ++tick) {
      process.Move(thread, {.stack = stack});
      process.Pass(10ms);
    }
    process.scheduler->Flush();
    return process.Count(thread.key, stack);
  };
  CHECK(chat(7, 10) == 10);
  CHECK(chat(8, 417) == 117);
  CHECK(chat(9, 10) >= 7);
}

TEST_CASE("a crowd of deep stacks keeps to the budget, and a long standstill in it is whole") {
  TickedProcess process;
  std::vector<const ThreadRecord*> crowd;
  for (int id = 2; id < 200; ++id) crowd.push_back(&process.AddJavaThread(id));
  const ThreadRecord& job = process.AddJavaThread(1000);
  process.waits.nanos_per_walk = 50'000;
  process.Start();
  for (int tick = 0; tick < 200; ++tick) {
    for (const ThreadRecord* one : crowd) process.Move(*one, {.stack = process.Now()});
    if (tick <= 100) process.Move(job, {.stack = tick < 100 ? 6U : 7U});
    process.Pass(10ms);
  }
  // 1% of two seconds, and the savings.
  CHECK(process.waits.walks * 50 <= 20'000 + 6500);
  REQUIRE(process.scheduler->Flush());
  CHECK(process.Millis(job.key, 7) == Approx(1000).margin(30));
}

TEST_CASE("a busy process pays less for standstills until a request waits, or none comes") {
  TickedProcess process;
  std::vector<const ThreadRecord*> crowd;
  for (int id = 2; id < 200; ++id) crowd.push_back(&process.AddJavaThread(id));
  ThreadRecord& worker = process.AddJavaThread(1000);
  process.waits.nanos_per_walk = 10'000;
  process.Start();
  OpenSpans& spans = process.channels.open_spans;
  const auto walks_in_second = [&](bool serves) {
    const uint64_t before = process.waits.walks;
    for (int tick = 0; tick < 100; ++tick) {
      for (const ThreadRecord* one : crowd) process.Move(*one, {.stack = process.Now()});
      process.channels.history.CountCpuIntervals(1);
      const uint64_t start = process.Now() + 9'000'000;
      if (serves) spans.Open(worker, 1000, start);
      process.Pass(10ms);
      if (serves) spans.Close(worker, 1000, start);
    }
    return process.waits.walks - before;
  };
  walks_in_second(false);
  const auto usual = walks_in_second(false);
  walks_in_second(true);
  CHECK(walks_in_second(true) < usual / 3);

  SECTION("none comes") { CHECK(walks_in_second(false) > usual * 2 / 3); }
  SECTION("one waits") {
    ThreadRecord& waiter = process.AddJavaThread(1001);
    spans.Open(waiter, 1001, process.Now());
    process.Move(waiter, {.stack = 7});
    CHECK(walks_in_second(true) > usual * 2 / 3);
  }
}

TEST_CASE("the brief waits of a job are seen beside a crowd that is all at one place") {
  TickedProcess process;
  std::vector<const ThreadRecord*> crowd;
  for (int id = 2; id < 100; ++id) crowd.push_back(&process.AddJavaThread(id));
  const ThreadRecord& job = process.AddJavaThread(1000);
  process.waits.nanos_per_walk = 50'000;
  process.Start();
  for (int tick = 0; tick <= 200; ++tick) {
    for (const ThreadRecord* one : crowd) process.Move(*one, {.stack = 5});
    process.Move(job, {.stack = tick / 10 == 19 ? 7U : 8U + (tick % 2)});
    process.Pass(10ms);
  }
  CHECK(process.Count(job.key, 7) >= 7);
}

TEST_CASE("one of a crowd is looked at first once it has ended a request's long wait") {
  TickedProcess process;
  std::vector<const ThreadRecord*> crowd;
  for (int id = 1; id < 200; ++id) crowd.push_back(&process.AddJavaThread(id));
  process.waits.nanos_per_walk = 50'000;
  process.Start();
  process.events.wakeups().suspects().Add(*crowd[0], process.Now());
  for (int tick = 0; tick <= 200; ++tick) {
    for (const ThreadRecord* one : crowd) process.Move(*one, {.stack = 5});
    if (tick / 10 == 19) process.Move(*crowd[0], {.stack = 7});
    process.Pass(10ms);
  }
  CHECK(process.Count(crowd[0]->key, 7) >= 7);
}

TEST_CASE("a thread outside spans that waits for a monitor has its holder noted") {
  TickedProcess process;
  const ThreadRecord& waiter = process.AddJavaThread(1);
  const ThreadRecord& holder = process.AddJavaThread(2);
  process.Start();
  process.Move(waiter, {1, ThreadState::kBlocked, AwaitedLock{true, process.jvm.On(holder)}});
  process.Pass(100ms);
  const auto holders = process.All<events::LockHolder>();
  REQUIRE(holders.size() == 1);
  CHECK(holders[0].event.thread.id == waiter.key);
  CHECK(holders[0].event.holder.id == holder.key);
}

TEST_CASE("a new virtual thread is followed in a crowd of parked ones, and let go at its end") {
  TickedProcess process;
  for (int id = 100; id < 1100; ++id) {
    process.waits.unmounted.push_back(id);
    process.waits.Set(id, {});
  }
  process.Start();
  process.Pass(500ms);
  process.waits.unmounted.push_back(2000);
  process.waits.Set(2000, {.stack = 7});
  process.Pass(200ms);
  CHECK(process.waits.borrowed.size() == UnmountedBystanders::kMostFollowed);
  process.waits.unmounted.pop_back();
  process.waits.Clear(2000);
  process.Pass(50ms);
  CHECK(process.Millis(VirtualThreadKey(2000), 7) == 190);
  CHECK_FALSE(process.waits.borrowed.contains(2000));
}

TEST_CASE("a wait for a socket has its peer, in a span or not, mounted or not") {
  TickedProcess process;
  ThreadRecord& thread = process.AddJavaThread(1);
  const int64_t java_id = GENERATE(1, 100);
  const bool in_span = GENERATE(false, true);
  process.Start();
  process.Pass(10ms);
  if (java_id == 100) process.waits.unmounted = {java_id};
  if (in_span) process.channels.open_spans.Open(thread, java_id, process.Now());
  // The buffers keep the text only until they are drained.
  std::map<std::string, uint64_t> times;
  for (const char* peer : {"10.0.0.7:5432", "10.0.0.8:5432"}) {
    process.kernel.Run(thread.tid, 1us);
    process.waits.Set(java_id, {.peer = peer});
    for (int tick = 0; tick < 10; ++tick) {
      FakeTime::Advance(10ms);
      process.scheduler->Tick(0, false);
    }
  }
  REQUIRE(process.scheduler->Flush());
  process.buffers.Drain([&](const BufferedEvent& one) {
    if (!one.Is<events::SocketPeer>()) return;
    const auto event = one.As<events::SocketPeer>();
    times[std::string(event.address)] += event.duration / 1'000'000;
  });
  CHECK(times == std::map<std::string, uint64_t>{{"10.0.0.7:5432", 90}, {"10.0.0.8:5432", 90}});
}

TEST_CASE("a hold of a carrier has a stack only if it blocks while all are taken") {
  TickedProcess process;
  const auto mount = [&](int64_t carrier, int64_t java_id) {
    return SampledThread{.running = {8, java_id, VirtualThreadKey(java_id)},
                         .record = &process.AddJavaThread(carrier)};
  };
  const std::array mounted = {mount(1, 101), mount(2, 102)};
  process.waits.Set(101, {.stack = 7});
  CarrierWatch watch(process.jvm, process.kernel, process.log);
  for (const size_t count : {1, 2, 0}) {
    for (int tick = 0; tick < 10; ++tick) {
      FakeTime::Advance(10ms);
      watch.Tick(std::span(mounted).first(count), 50us);
    }
  }
  CHECK(process.waits.walks == 1);
  std::set<std::tuple<int64_t, bool, ThreadState, size_t, uint64_t>> holds;
  for (const auto& [hold, frames] : process.All<events::CarrierHold>()) {
    holds.emplace(VirtualThreadId(hold.thread.id), hold.all_taken, hold.state, frames.size(),
                  hold.duration / 1'000'000);
  }
  CHECK(holds == decltype(holds){{101, false, ThreadState::kRunning, 0, 90},
                                 {101, true, ThreadState::kSleeping, 1, 90},
                                 {102, true, ThreadState::kRunning, 0, 90}});
}

}  // namespace
}  // namespace spanprof::agent
