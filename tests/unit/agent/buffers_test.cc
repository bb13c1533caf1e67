#include <atomic>
#include <thread>
#include <vector>

#include "agent/signal/event_buffers.h"
#include "agent/spans/span_recorder.h"
#include "events/process.h"
#include "tests/unit/catch.h"

namespace spanprof::agent {
namespace {

constexpr int kProducers = 4;

// Runs `produce(index)` on several threads while this one calls `drain`, and once more after.
template <typename Produce, typename Drain>
void Race(const Produce& produce, const Drain& drain) {
  std::atomic<int> running = kProducers;
  std::vector<std::jthread> producers;
  producers.reserve(kProducers);
  for (int index = 0; index < kProducers; ++index) {
    producers.emplace_back([&, index] {
      produce(index);
      --running;
    });
  }
  while (running > 0) drain();
  drain();
}

struct SpanFixture {
  void RecordText(const std::u16string& tag) {
    recorder.RecordText(&thread, {1, 2, 0, false}, tag.size(),
                        [&](char16_t* out, size_t count) { tag.copy(out, count); });
  }

  Wakeup wakeup;
  Losses losses;
  SampleHistory history;
  SpanBuffers buffers{wakeup};
  SpanRecorder recorder{buffers, history, losses};
  ThreadRecord thread{};
};

TEST_CASE_METHOD(SpanFixture, "every span arrives once or is counted as dropped") {
  constexpr int64_t kSpans = 50'000;
  buffers.SetBacklogLimit(GENERATE(32 << 10, 64 << 20));
  std::vector<std::vector<bool>> seen(kProducers, std::vector<bool>(kSpans));
  uint64_t arrived = 0;
  uint64_t wrong = 0;
  Race(
      [&](int index) {
        ThreadRecord own{};
        own.key = index;
        own.cross_thread_start = kSpans;  // none of these
        for (int64_t i = 0; i < kSpans; ++i) {
          recorder.Record(&own, {i, i + index, 0, false}, i % 1000);
          if (i % 7001 == 0) buffers.Retire(own.span_block);
        }
      },
      [&] {
        buffers.DrainAll([&](std::span<const SpanRecord> records) {
          for (const SpanRecord& record : records) {
            const bool intact =
                record.end == record.start + record.thread && record.tag == record.start % 1000;
            if (!intact || seen[record.thread][record.start]) ++wrong;
            seen[record.thread][record.start] = true;
            ++arrived;
          }
        });
      });
  CHECK(wrong == 0);
  CHECK(arrived + losses.Take(Loss::kSpansBufferFull) == kProducers * kSpans);
}

TEST_CASE_METHOD(SpanFixture, "a stalled writer bounds the backlog, and draining frees it") {
  buffers.SetBacklogLimit(4 * sizeof(SpanBlock));
  for (int round = 0; round < 2; ++round) {
    for (size_t i = 0; i < 10 * SpanBlock::kSlots; ++i)
      recorder.Record(&thread, {1, 2, 0, false}, 0);
    CHECK(losses.Take(Loss::kSpansBufferFull) == (5 + round) * SpanBlock::kSlots);
    buffers.DrainFullBlocks([](auto) {});
  }
}

TEST_CASE_METHOD(SpanFixture, "a long tag is cut between characters") {
  const std::u16string head(kMaxTagLength - 1, u'a');
  RecordText(head + u"bc");
  RecordText(head + u"\U0001F600");
  std::vector<std::u16string> tags;
  buffers.DrainAll(
      [&](std::span<const SpanRecord> records) { tags.emplace_back(records[0].text()); });
  CHECK((tags == std::vector{head + u"b", head}));
}

TEST_CASE("samples of any depth arrive whole from racing producers") {
  constexpr uint32_t kMaxDepth = 50;
  constexpr uint64_t kSamples = 5000;
  Wakeup wakeup;
  EventBuffers buffers(3, 16 << 10, kMaxDepth, wakeup);
  std::atomic<uint64_t> refused = 0;
  uint64_t arrived = 0;
  uint64_t wrong = 0;
  Race(
      [&](int index) {
        for (uint64_t time = 0; time < kSamples; ++time) {
          const CpuSample sample{.time = time, .thread = static_cast<ThreadKey>(index)};
          const bool appended = buffers.Append(sample, 1, [&](std::span<Frame> frames) {
            std::ranges::fill(frames, Frame{.id = time, .bci = index, .kind = FrameKind::kMarker});
            return Walk{.depth = static_cast<uint32_t>(1 + (time % kMaxDepth))};
          });
          if (!appended) {
            ++refused;
            std::this_thread::yield();
          }
        }
      },
      [&] {
        buffers.Drain([&](const BufferedEvent& event) {
          const auto sample = event.As<CpuSample>();
          const std::span<const Frame> frames = event.frames;
          ++arrived;
          if (frames.size() != 1 + (sample.time % kMaxDepth)) ++wrong;
          wrong += std::ranges::count_if(frames, [&](const Frame& frame) {
            return frame.id != sample.time || static_cast<ThreadKey>(frame.bci) != sample.thread;
          });
        });
        std::this_thread::yield();
      });
  CHECK(wrong == 0);
  CHECK(arrived > 0);
  CHECK(arrived + refused == kProducers * kSamples);
}

TEST_CASE("an event's text is copied into the buffers, and cut between characters") {
  Wakeup wakeup;
  EventBuffers buffers(1, 1 << 16, 8, wakeup);
  const std::string head(EventBuffers::kMaxTextSize - 4, 'a');
  {
    std::string location = "\u00e9";
    const std::string packages = head + "\u20ac";
    REQUIRE(buffers.Append(
        events::CodeSource{.location = location, .packages = packages, .main_class = "xyz"}));
    location = "no";
  }
  std::vector<std::string> texts;
  buffers.Drain([&](const BufferedEvent& event) {
    const auto source = event.As<events::CodeSource>();
    for (const std::string_view text : {source.location, source.packages, source.main_class})
      texts.emplace_back(text);
    CHECK_FALSE(event.walk);
  });
  CHECK(texts == std::vector<std::string>{"\u00e9", head, "xy"});
}

TEST_CASE("threads that share a slot of the history never lose each other's samples") {
  SampleHistory history;
  std::atomic<uint64_t> clock = 1;
  std::atomic<uint64_t> wrong = 0;
  Race(
      [&](int index) {
        for (int i = 0; i < 5000; ++i) {
          const uint64_t time = clock += 2;
          history.Note(7, index, time);
          if (!history.MayHold(7, index, time, time)) ++wrong;
          if (history.MayHold(7, index, time + 1, time + 1)) ++wrong;
        }
      },
      [] { std::this_thread::yield(); });
  CHECK(wrong == 0);
}

}  // namespace
}  // namespace spanprof::agent
