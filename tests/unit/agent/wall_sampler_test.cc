#include "agent/wall/wall_sampler.h"

#include <memory>
#include <optional>

#include "tests/unit/agent/fake_inspector.h"
#include "tests/unit/catch.h"

namespace spanprof::agent {
namespace {

using namespace std::chrono_literals;

// A WallSampler on its own thread, at an interval of 1 ms of made-up time.
struct SampledProcess : FakeProcess {
  void Start() {
    Options options;
    options.wall = 1ms;
    REQUIRE(events
                .Start(nullptr, log,
                       {.wall_interval = 1'000'000, .lock_threshold = std::nullopt, .polls = true})
                .ok());
    sampler.emplace(std::make_unique<FakeInspector>(*this, waits), kernel, events, log, options);
    // Only then does it have its first deadline.
    while (waits.rounds == 0) sampler->ReportUnfinished([] {});
    AwaitIdle();
  }

  // An idle sampler does nothing but read the clock, about once in an interval.
  static void AwaitIdle() {
    for (const uint64_t enough = FakeTime::reads + 10; FakeTime::reads < enough;)
      std::this_thread::sleep_for(50us);
  }

  // No step between ticks is longer than this one.
  void Tick(std::chrono::nanoseconds step = 1100us) {
    const uint64_t before = waits.rounds;
    FakeTime::Advance(step);
    while (waits.rounds == before) std::this_thread::sleep_for(50us);
    Drain();
  }

  void TickFor(std::chrono::nanoseconds time, std::chrono::nanoseconds step = 1100us) {
    for (const uint64_t end = Now() + time.count(); Now() < end;) Tick(step);
  }

  // And has the waits that are under way written.
  void Pass(std::chrono::nanoseconds time, std::chrono::nanoseconds step = 1100us) {
    TickFor(time, step);
    sampler->ReportUnfinished([this] { Drain(); });
  }

  // Of all threads if it is 0.
  double Millis(ThreadState state, ThreadKey thread = 0) {
    uint64_t weight = 0;
    for (const auto& one : All(state))
      weight += thread == 0 || one.event.thread.id == thread ? one.event.samples : 0;
    return static_cast<double>(weight);
  }

  uint64_t OpenSpan(ThreadRecord& thread, int64_t java_id) {
    const uint64_t start = Now();
    channels.open_spans.Open(thread, java_id, start);
    return start;
  }

  FakeWaits waits;
  std::optional<WallSampler> sampler;
};

TEST_CASE("the wall sampler accounts for a wait in a span, from one walk, and for none outside") {
  SampledProcess process;
  ThreadRecord& inside = process.AddJavaThread(1);
  const ThreadRecord& outside = process.AddJavaThread(2);
  process.waits.Set(0, {.stack = 7});
  process.Start();
  process.OpenSpan(inside, 1);
  process.Pass(100ms);
  CHECK(process.Millis(ThreadState::kSleeping, inside.key) == Approx(100).margin(6));
  CHECK(process.Millis(ThreadState::kSleeping, outside.key) == 0);
  CHECK(process.All(ThreadState::kSleeping).at(0).frames == std::vector{FakeFrame(7)});
  // The others are for the thread outside.
  CHECK(process.waits.walks < 10);

  process.sampler.reset();
  CHECK(process.waits.destroyed_on != std::thread::id());
  CHECK(process.waits.destroyed_on != std::this_thread::get_id());
}

TEST_CASE("where CPU clocks only step, a walk during which the span changed is no sample") {
  SampledProcess process;
  process.kernel.has_exact_clocks = false;
  ThreadRecord& thread = process.AddJavaThread(1);
  uint64_t start = process.OpenSpan(thread, 1);
  std::atomic<bool> moves_on = true;
  process.waits.Set(1, {});
  process.waits.during_walk = [&] {
    if (!moves_on) return;
    process.channels.open_spans.Close(thread, 1, start);
    FakeTime::Advance(1ns);
    start = process.OpenSpan(thread, 1);
  };
  process.Start();
  process.Pass(20ms);
  CHECK(process.waits.walks >= 10);
  CHECK(process.Millis(ThreadState::kSleeping) == 0);
  moves_on = false;
  process.Pass(20ms);
  CHECK(process.Millis(ThreadState::kSleeping) == Approx(20).margin(4));
  process.sampler.reset();
}

TEST_CASE("the wall sampler follows holders that are in no span") {
  SampledProcess process;
  ThreadRecord& waiter = process.AddJavaThread(1);
  const ThreadRecord& middle = process.AddJavaThread(2);
  const FakeInspector inspector(process, process.waits);
  process.waits.Set(1, {1, ThreadState::kBlocked, AwaitedLock{true, inspector.On(middle)}});
  process.waits.Set(2, {2, ThreadState::kBlocked, AwaitedLock{true, SampledThread::Unmounted(3)}});
  process.waits.Set(3, {3});
  process.Start();
  process.OpenSpan(waiter, 1);
  process.Pass(50ms);
  CHECK(process.Millis(ThreadState::kBlocked, middle.key) == Approx(50).margin(5));
  CHECK(process.Millis(ThreadState::kSleeping, VirtualThreadKey(3)) == Approx(50).margin(5));
  std::map<ThreadKey, ThreadKey> holders;
  for (const auto& one : process.All<events::LockHolder>())
    holders[one.event.thread.id] = one.event.holder.id;
  CHECK(holders == std::map<ThreadKey, ThreadKey>{{waiter.key, middle.key},
                                                  {middle.key, VirtualThreadKey(3)}});
}

TEST_CASE("a wall sampler that was held up says so, and loses none of a wait that went on") {
  SampledProcess process;
  ThreadRecord& thread = process.AddJavaThread(1);
  process.waits.Set(1, {});
  process.Start();
  process.OpenSpan(thread, 1);
  process.Pass(10ms);
  SampledProcess::AwaitIdle();
  process.Pass(300ms, 300ms);
  CHECK(process.Millis(ThreadState::kSleeping) == Approx(310).margin(5));
  const auto delays = process.All<events::SamplerDelay>();
  REQUIRE(delays.size() == 1);
  CHECK(delays[0].event.duration == Approx(300e6).epsilon(0.01));
}

TEST_CASE("a thread that stands still in no span is reported as stuck until it runs") {
  SampledProcess process;
  const ThreadRecord& thread = process.AddJavaThread(1);
  process.waits.Set(1, {});
  process.Start();
  process.Pass(1ms);
  REQUIRE_FALSE(process.All<events::StuckThread>().empty());
  const events::StuckThread report = process.All<events::StuckThread>().back().event;
  CHECK_FALSE(report.ended);
  process.kernel.Run(thread.tid, 1ms);
  process.Pass(1ms);
  const events::StuckThread withdrawal = process.All<events::StuckThread>().back().event;
  CHECK(withdrawal.ended);
  CHECK(withdrawal.start == report.start);
}

TEST_CASE("a crowd of unmounted threads is thinned, and its waits add up") {
  constexpr int kThreads = 3000;
  SampledProcess process;
  ThreadRecord& carrier = process.AddJavaThread(1);
  process.waits.Set(0, {});
  process.waits.nanos_per_walk = 5000;
  process.Start();
  const uint64_t start = process.Now();
  for (int id = 100; id < 100 + kThreads; ++id) process.OpenSpan(carrier, id);
  process.Pass(400ms);
  const double elapsed = static_cast<double>(process.Now() - start) / 1e6;
  CHECK(process.Millis(ThreadState::kSleeping) == Approx(kThreads * elapsed).epsilon(0.1));
  CHECK(static_cast<double>(process.waits.walks) < kThreads * elapsed / 50);
}

TEST_CASE("no batch of an unmounted thread reaches across a span's start or end") {
  SampledProcess process;
  process.waits.Set(0, {});
  process.Start();
  std::vector<std::pair<uint64_t, uint64_t>> spans;
  {
    std::atomic<bool> done = false;
    const std::jthread carrier = process.StartJavaThread(1, [&](ThreadRecord& record, auto&) {
      while (!done) {
        FakeTime::Advance(1ns);
        const uint64_t start = process.OpenSpan(record, 100);
        std::this_thread::sleep_for(std::chrono::microseconds(spans.size() * 777 % 5000));
        process.channels.open_spans.Close(record, 100, start);
        spans.emplace_back(start, process.Now());
      }
    });
    while (process.All(ThreadState::kSleeping).size() < 30) process.Tick();
    done = true;
  }
  auto batches = process.All(ThreadState::kSleeping);
  std::erase_if(batches, [](auto& one) { return !IsVirtualThread(one.event.thread.id); });
  REQUIRE_FALSE(batches.empty());
  for (const auto& batch : batches) {
    const uint64_t first = batch.event.start;
    const uint64_t last = first + batch.event.time_span;
    CHECK(std::ranges::any_of(
        spans, [&](const auto& span) { return span.first <= first && last <= span.second; }));
  }
}

TEST_CASE("at a safepoint, an unmounted thread keeps the stack that it had, or gets none") {
  SampledProcess process;
  ThreadRecord& carrier = process.AddJavaThread(1);
  process.waits.Set(0, {.stack = 7});
  process.Start();
  process.OpenSpan(carrier, 100);
  process.Pass(5ms);
  process.waits.at_safepoint = true;
  process.OpenSpan(carrier, 101);
  process.TickFor(20ms);
  process.sampler.reset();
  CHECK(process.Millis(ThreadState::kSleeping, VirtualThreadKey(100)) == Approx(26).margin(4));
  CHECK(process.Millis(ThreadState::kSleeping, VirtualThreadKey(101)) == Approx(21).margin(4));
  for (const auto& one : process.All(ThreadState::kSleeping)) {
    const bool was_seen = one.event.thread.id == VirtualThreadKey(100);
    CHECK(one.frames.at(0) == (was_seen ? FakeFrame(7) : MarkerFrame(Marker::kAtSafepoint)));
  }
}

TEST_CASE("unmounted threads that cannot be read get mount events, for as long as they need them") {
  SampledProcess process;
  ThreadRecord& carrier = process.AddJavaThread(1);
  process.waits.may_read_unmounted = false;
  process.Start();
  process.Pass(5ms);
  CHECK_FALSE(process.hooks.IsOn(JvmHooks::Hook::kMounts));
  const uint64_t start = process.OpenSpan(carrier, 100);
  process.Pass(5ms);
  CHECK(process.hooks.IsOn(JvmHooks::Hook::kMounts));
  process.channels.open_spans.Close(carrier, 100, start);
  process.Pass(12s, 1s);
  CHECK_FALSE(process.hooks.IsOn(JvmHooks::Hook::kMounts));
}

}  // namespace
}  // namespace spanprof::agent
