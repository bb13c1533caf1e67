// Plays a service against a sampler with a 10 ms tick, and reads back what that records.
#pragma once

#include <memory>
#include <random>
#include <string>

#include "cli/analysis/activity_selection.h"
#include "cli/timeline/timeline.h"
#include "tests/unit/catch.h"
#include "tests/unit/cli/test_recording.h"

namespace spanprof {

inline constexpr int64_t kMs = 1'000'000;

class TestService {
 public:
  static constexpr uint64_t kWorker = 1;
  static constexpr uint64_t kTick = 10 * kMs;

  explicit TestService(unsigned seed, bool samples_waits = true)
      : random(seed), chunk(1, 1, random), samples_waits_(samples_waits) {
    chunk.AddSetting("event", "cpu");
    if (samples_waits) chunk.AddSetting("wall", "10ms");
  }

  template <typename Work>
  void Request(const std::string& tag, const Work& work) {
    now += 1 + (random() % kTick);
    const uint64_t start = now;
    work();
    chunk.AddSpan(kWorker, start, now, tag);
  }

  void Compute(double millis, const std::string& stack) {
    for (uint64_t tick = NextTick(); tick < End(millis); tick += kTick)
      chunk.AddCpuSample(kWorker, tick, stack);
    Spend(millis, "STATE_RUNNABLE", stack);
  }
  void Sleep(double millis, const std::string& stack) { Spend(millis, "STATE_SLEEPING", stack); }
  void Spend(double millis, const std::string& state, const std::string& stack) {
    Sample(kWorker, millis, state, stack);
    now = End(millis);
  }
  void WaitForLock(double millis, const std::string& stack, uint64_t holder,
                   const std::string& holder_stack) {
    chunk.AddMonitorWait(kWorker, now, End(millis), stack);
    chunk.AddLockHolder(kWorker, NextTick(), holder);
    Sample(holder, millis, "STATE_SLEEPING", holder_stack);
    Spend(millis, "STATE_BLOCKED", stack);
  }
  void PauseIn(double from, double to) { chunk.AddGcPause(End(from), End(to)); }

  // Ends the play.
  void Read(const FilterOptions& options = {}) {
    selection = std::make_unique<ActivitySelection>(Filter::Parse(options).value(), progress_);
    REQUIRE(selection->Load({SourceOf(chunk.Finish())}).ok());
    timeline = std::make_unique<Timeline>(selection->profile(), [](StackId) { return true; });
  }

  std::mt19937 random;
  TestChunk chunk;
  uint64_t now = 1;
  std::unique_ptr<ActivitySelection> selection;
  std::unique_ptr<Timeline> timeline;

 private:
  [[nodiscard]] uint64_t NextTick() const { return (now + kTick - 1) / kTick * kTick; }
  [[nodiscard]] uint64_t End(double millis) const {
    return now + static_cast<uint64_t>(millis * kMs);
  }
  void Sample(uint64_t thread, double millis, const std::string& state, const std::string& stack) {
    if (!samples_waits_ || NextTick() >= End(millis)) return;
    const uint64_t more = (End(millis) - 1 - NextTick()) / kTick;
    chunk.AddWallSamples(thread, NextTick(), NextTick() + (more * kTick), more + 1, state, stack);
  }

  bool samples_waits_;
  ReadProgress progress_;
};

}  // namespace spanprof
