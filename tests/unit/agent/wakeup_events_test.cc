#include "agent/waits/wakeup_events.h"

#include <chrono>
#include <vector>

#include "tests/unit/agent/fake_process.h"
#include "tests/unit/catch.h"

namespace spanprof::agent {
namespace {

using namespace std::chrono_literals;
using WakeupDetail = WakeupBudget::Detail;

constexpr uint64_t Ticks(std::chrono::nanoseconds time) { return time.count(); }

// Waiters are only records. Each waker is a thread of the test's, which ends before the next step.
struct WakeupScene {
  struct Parker {
    ThreadRecord& record;
    FakeJavaThread thread;
  };

  WakeupScene() {
    REQUIRE(process.events
                .Start(nullptr, process.log,
                       {.wall_interval = Ticks(10ms), .lock_threshold = Ticks(10ms)})
                .ok());
  }

  Parker Outsider(int64_t java_id) { return {process.AddJavaThread(java_id), {java_id}}; }
  Parker Request(int64_t java_id) {
    Parker parker = Outsider(java_id);
    process.channels.open_spans.Open(parker.record, java_id, process.Now());
    return parker;
  }

  void Park(Parker& parker, uintptr_t blocker) {
    parker.thread.blocker = blocker;
    wakeups.OnParkStart(parker.record, process.Now());
  }
  void Return(Parker& parker, ParkTimeout timeout = {}) {
    wakeups.OnParkEnd(reinterpret_cast<JNIEnv*>(&parker.thread), parker.record, process.Now(),
                      timeout);
  }
  ThreadKey Unpark(Parker& parker) {
    return AsNewThread([&](FakeJavaThread& self) {
      if (const auto ending = wakeups.BeforeUnpark(parker.thread.id)) {
        wakeups.AfterUnpark(reinterpret_cast<JNIEnv*>(&self), *ending,
                            reinterpret_cast<jobject>(parker.thread.blocker));
      }
    });
  }
  ThreadKey Turn(Parker& parker, uintptr_t blocker, std::chrono::nanoseconds time) {
    Park(parker, blocker);
    FakeTime::Advance(time);
    const ThreadKey waker = Unpark(parker);
    Return(parker);
    return waker;
  }

  template <typename Body>
  ThreadKey AsNewThread(const Body& body) {
    ThreadKey key = 0;
    process.StartJavaThread(++last_waker, [&](ThreadRecord& record, FakeJavaThread& self) {
      key = record.key;
      body(self);
    });
    return key;
  }

  auto Written() { return process.All<events::Wakeup>(); }

  FakeProcess process;
  WakeupEvents& wakeups = process.events.wakeups();
  int64_t last_waker = 1000;
};

TEST_CASE("the first thread to unpark a long waiter is its waker") {
  WakeupScene scene;
  auto request = scene.Request(1);
  scene.Turn(request, 7, 4ms);
  CHECK(scene.Written().empty());

  FakeTime::Advance(1ms);
  const uint64_t start = scene.process.Now();
  scene.Park(request, 7);
  FakeTime::Advance(30ms);
  const ThreadKey waker = scene.Unpark(request);
  const int64_t waker_id = scene.last_waker;
  FakeTime::Advance(30ms);
  scene.Unpark(request);
  scene.Return(request, {.time = Ticks(40ms)});
  const auto written = scene.Written();
  REQUIRE(written.size() == 1);
  CHECK(written[0].event.start == start);
  CHECK(written[0].event.duration == Ticks(30ms));
  CHECK(written[0].event.thread.id == waker);
  CHECK(written[0].event.woken.id == request.record.key);
  CHECK(written[0].event.resource == 7);
  CHECK(written[0].frames == std::vector{FakeFrame(waker_id)});
}

TEST_CASE("only the one park that an unpark came before goes untimed") {
  WakeupScene scene;
  auto request = scene.Request(1);
  // It may be in a park from before the recording.
  scene.Unpark(request);
  CHECK_FALSE(scene.wakeups.HasPermit(request.record));
  scene.Turn(request, 7, 1ms);
  CHECK_FALSE(scene.wakeups.HasPermit(request.record));
  scene.Unpark(request);
  CHECK(scene.wakeups.HasPermit(request.record));
  scene.wakeups.OnPermitUsed(request.record);
  CHECK_FALSE(scene.wakeups.HasPermit(request.record));

  scene.Unpark(request);
  scene.wakeups.Start(Ticks(5ms));
  scene.Unpark(request);
  CHECK_FALSE(scene.wakeups.HasPermit(request.record));
}

TEST_CASE("a wait that expires has no waker, and a sleep or an interrupt no event") {
  WakeupScene scene;
  auto request = scene.Request(1);
  const auto wait = [&](uintptr_t blocker, std::chrono::nanoseconds timeout) {
    scene.Park(request, blocker);
    FakeTime::Advance(20ms);
    scene.Return(request, {.time = timeout.count()});
  };
  wait(0, 20ms);
  wait(7, 1s);
  wait(8, 0s);
  wait(9, 20ms);
  const auto written = scene.Written();
  REQUIRE(written.size() == 1);
  CHECK(written[0].event.resource == 9);
  CHECK(written[0].event.thread.id == 0);
  CHECK(written[0].frames.empty());
}

TEST_CASE("short parks on one resource add up, and those after a long one are told too") {
  WakeupScene scene;
  auto request = scene.Request(1);
  const uint64_t start = scene.process.Now();
  scene.Turn(request, 7, 3ms);
  const ThreadKey second = scene.Turn(request, 7, 3ms);
  const ThreadKey third = scene.Turn(request, 7, 1ms);
  scene.Turn(request, 8, 3ms);
  FakeTime::Advance(1ms);
  scene.Turn(request, 8, 3ms);
  const auto written = scene.Written();
  REQUIRE(written.size() == 2);
  CHECK(written[0].event.thread.id == second);
  CHECK(written[0].event.start == start);
  CHECK(written[0].event.duration == Ticks(6ms));
  CHECK(written[1].event.thread.id == third);
  CHECK(written[1].event.start == start + Ticks(6ms));

  scene.Turn(request, 9, 20ms);
  const ThreadKey releaser = scene.Turn(request, 9, 100us);
  scene.Turn(request, 9, 100us);
  REQUIRE(scene.Written().size() == 4);
  CHECK(scene.Written().back().event.thread.id == releaser);
}

TEST_CASE("threads outside spans count only while a request waits") {
  WakeupScene scene;
  auto request = scene.Request(1);
  auto worker = scene.Outsider(2);
  scene.wakeups.NoteWaiting({.key = worker.record.key}, &worker.record);
  scene.Turn(worker, 7, 20ms);
  CHECK(scene.Written().empty());
  scene.wakeups.NoteWaiting({.key = request.record.key}, &request.record);
  scene.Turn(worker, 7, 20ms);
  CHECK(scene.Written().size() == 1);
  scene.Turn(worker, 7, 2s);
  CHECK(scene.Written().size() == 1);
}

TEST_CASE("a worker's short parks between its spans are no wait, unless it is awaited") {
  const bool is_awaited = GENERATE(false, true);
  WakeupScene scene;
  auto request = scene.Request(1);
  auto worker = scene.Outsider(2);
  scene.wakeups.NoteWaiting({.key = request.record.key}, &request.record);
  OpenSpans& spans = scene.process.channels.open_spans;
  for (int round = 0; round < 2; ++round) {
    const uint64_t start = scene.process.Now();
    spans.Open(worker.record, 2, start);
    spans.Close(worker.record, 2, start);
    scene.Park(worker, 7);
    if (is_awaited) scene.wakeups.NoteAwaited(2);
    FakeTime::Advance(3ms);
    scene.Unpark(worker);
    scene.Return(worker);
  }
  CHECK(scene.Written().size() == (is_awaited ? 1 : 0));

  FakeTime::Advance(1ms);
  scene.Turn(worker, 8, 3ms);
  scene.Turn(worker, 8, 3ms);
  CHECK(scene.Written().size() == (is_awaited ? 2 : 1));
}

TEST_CASE("a worker's waits are all told if they hold up a request, and few if it is idle") {
  constexpr size_t kRounds = 50;
  const bool is_link = GENERATE(false, true);
  WakeupScene scene;
  auto request = scene.Request(1);
  scene.wakeups.NoteWaiting({.key = request.record.key}, &request.record);
  scene.process.StartJavaThread(2, [&](ThreadRecord& record, FakeJavaThread& self) {
    WakeupScene::Parker worker{record, self};
    for (size_t round = 0; round < kRounds; ++round) {
      if (is_link) scene.Park(request, 7);
      scene.Turn(worker, 8, 10ms);
      if (!is_link) scene.Park(request, 7);
      FakeTime::Advance(10ms);
      if (const auto ending = scene.wakeups.BeforeUnpark(1))
        scene.wakeups.AfterUnpark(nullptr, *ending, reinterpret_cast<jobject>(7));
      scene.Return(request);
    }
  });
  const auto of_resource = [&](uint32_t resource) -> size_t {
    return std::ranges::count(scene.Written(), resource,
                              [](const auto& one) { return one.event.resource; });
  };
  CHECK(of_resource(7) == kRounds);
  CHECK(of_resource(8) == (is_link ? kRounds : 9));
}

TEST_CASE("a mostly idle worker's wake-up is told once it goes on to end a request's wait") {
  const bool is_waker_late = GENERATE(false, true);
  WakeupScene scene;
  auto request = scene.Request(1);
  scene.wakeups.NoteWaiting({.key = request.record.key}, &request.record);
  ThreadKey waker = 0;
  ThreadKey helper = 0;
  uint64_t start = 0;
  scene.process.StartJavaThread(2, [&](ThreadRecord& record, FakeJavaThread& self) {
    WakeupScene::Parker worker{record, self};
    helper = record.key;
    for (int round = 0; round < 20; ++round) scene.Turn(worker, 8, 10ms);
    FakeTime::Advance(1ms);
    start = scene.process.Now();
    scene.Park(request, 7);
    scene.Park(worker, 8);
    FakeTime::Advance(10ms);
    const auto ending = scene.wakeups.BeforeUnpark(2);
    const auto finish_waking = [&] {
      waker = scene.AsNewThread([&](FakeJavaThread& /*self*/) {
        if (ending) scene.wakeups.AfterUnpark(nullptr, *ending, reinterpret_cast<jobject>(8));
      });
    };
    if (!is_waker_late) finish_waking();
    scene.Return(worker);
    if (const auto last = scene.wakeups.BeforeUnpark(1))
      scene.wakeups.AfterUnpark(nullptr, *last, reinterpret_cast<jobject>(7));
    // Other workers use up what that has earned.
    for (const int64_t id : {3, 4}) {
      auto other = scene.Outsider(id);
      scene.Turn(other, 8, 10ms);
    }
    if (is_waker_late) finish_waking();
  });
  auto told = scene.Written();
  std::erase_if(told, [&](const auto& one) { return one.event.thread.id != waker; });
  REQUIRE(told.size() == 1);
  CHECK(told[0].event.woken.id == helper);
  CHECK(told[0].event.resource == 8);
  CHECK(told[0].event.start == start);
  CHECK(told[0].event.duration == Ticks(10ms));
}

TEST_CASE("the timer of a virtual thread is not its waker") {
  const auto waited = GENERATE(20ms, 50ms);
  WakeupScene scene;
  auto* const blocker = reinterpret_cast<jobject>(7);
  scene.process.channels.open_spans.Open(scene.process.AddJavaThread(1), 100, scene.process.Now());
  REQUIRE(scene.wakeups.OnVirtualParkStart(100, Ticks(50ms)));
  // Its id collides with that of the thread in the span.
  CHECK_FALSE(scene.wakeups.OnVirtualParkStart(100 + (1 << 20), 0));
  FakeTime::Advance(waited);
  CHECK_FALSE(scene.wakeups.BeforeVirtualUnpark(100 + (1 << 20)));
  const ThreadKey waker = scene.AsNewThread([&](FakeJavaThread&) {
    if (const auto ending = scene.wakeups.BeforeVirtualUnpark(100))
      scene.wakeups.AfterUnpark(nullptr, *ending, blocker);
  });
  FakeTime::Advance(100ms);
  scene.wakeups.OnVirtualParkEnd(100, blocker);
  const auto written = scene.Written();
  REQUIRE(written.size() == 1);
  CHECK(written[0].event.woken.id == VirtualThreadKey(100));
  CHECK(written[0].event.thread.id == (waited == 20ms ? waker : 0));
  CHECK(written[0].event.duration == Approx(Ticks(waited)).epsilon(0.01));
}

TEST_CASE("a thread that only passes a monitor on is not the notifier") {
  WakeupScene scene;
  WakeupEvents& wakeups = scene.wakeups;
  const auto wait = [&](ThreadRecord& record, uintptr_t condition) {
    scene.process.channels.open_spans.Open(record, record.java_id, scene.process.Now());
    wakeups.OnMonitorWait(record.java_id, reinterpret_cast<jobject>(7), 0);
    wakeups.OnConditionWait(reinterpret_cast<void*>(condition));
  };
  const auto signal = [&](uintptr_t condition) {
    ucontext_t context{};
    if (const auto ending = wakeups.BeforeSignal(reinterpret_cast<void*>(condition)))
      wakeups.AfterSignal(*ending, context);
  };
  ThreadKey notifier = 0;
  scene.process.StartJavaThread(1, [&](ThreadRecord& last, auto&) {
    wait(last, 256);
    scene.process.StartJavaThread(2, [&](ThreadRecord& second, auto&) {
      wait(second, 512);
      scene.process.StartJavaThread(3, [&](ThreadRecord& first, auto&) {
        wait(first, 768);
        FakeTime::Advance(20ms);
        notifier = scene.AsNewThread([&](auto&) { signal(768); });
        wakeups.OnMonitorWaited(false);
        signal(512);
      });
    });
    scene.AsNewThread([&](auto&) {
      WakeupEvents::OnContendedEntry(scene.process.Now());
      signal(256);
    });
  });
  const auto written = scene.Written();
  REQUIRE(written.size() == 2);
  for (const auto& one : written) CHECK(one.event.thread.id == notifier);
}

TEST_CASE("over the budget, hand-overs and short waits give way to long holds") {
  WakeupBudget budget;
  budget.Reset(Ticks(1s), Ticks(5ms));
  uint64_t now = Ticks(1s);
  const auto release = [&](uint32_t resource, std::chrono::nanoseconds waited) {
    const WakeupDetail detail = budget.Admit({now - Ticks(waited), now, resource, true, false});
    if (detail == WakeupDetail::kStack) budget.ChargeForStack(now, Ticks(20us));
    return detail;
  };
  const bool is_convoy = GENERATE(false, true);
  size_t stacks = 0;
  size_t events = 0;
  for (uint32_t step = 1; step <= 200'000; ++step) {
    now += Ticks(100us);
    const WakeupDetail detail = is_convoy ? release(1, 500ms) : release(step + 1, 6ms);
    stacks += detail == WakeupDetail::kStack ? 1 : 0;
    events += detail >= WakeupDetail::kNoStack ? 1 : 0;
    if (step % 1000 != 0) continue;
    now += is_convoy ? Ticks(6ms) : 0;
    REQUIRE(release(1, is_convoy ? 500ms : 20ms) == WakeupDetail::kStack);
  }
  // The rates for some 20 s, and a burst of under 5 s.
  CHECK(stacks == Approx(125 * 24).epsilon(0.15));
  CHECK(events == Approx(2000 * 24).epsilon(0.1));
}

}  // namespace
}  // namespace spanprof::agent
