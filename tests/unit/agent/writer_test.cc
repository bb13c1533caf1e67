#include "agent/writer/writer.h"

#include <sys/resource.h>

#include <atomic>
#include <csignal>
#include <filesystem>
#include <thread>

#include "absl/cleanup/cleanup.h"
#include "tests/unit/agent/writer_rig.h"

namespace spanprof::agent {
namespace {

using namespace std::chrono_literals;

uint64_t SpansIn(const Profile& profile) { return profile.Count<events::Span>(); }

uint64_t LostFrom(const Profile& profile, const std::string& kind) {
  return profile.losses.contains(kind) ? profile.losses.at(kind).count : 0;
}

TEST_CASE_METHOD(WriterRig, "a drain frees the buffers, and a flush makes the open file whole") {
  Start();
  ThreadRecord& thread = AddJavaThread(1);
  REQUIRE(AddSample(2, 1, 3));
  AddSpan(thread, Now(), Now() + 5, u"tag");
  writer->Drain();
  buffers.Drain([](const BufferedEvent&) { FAIL("it is still in the buffers"); });
  CHECK(Read().samples.empty());

  writer->Flush();
  const SampleProfile profile = Read();
  CHECK(profile.samples.size() == 3);
  CHECK(SpansIn(profile) == 1);
  CHECK(writer->progress().samples == 3);
  CHECK(writer->progress().spans == 1);
}

TEST_CASE_METHOD(WriterRig, "a sample that stands for very many is written in bounded batches") {
  Start();
  REQUIRE(AddSample(2, 1, 100'001));
  writer->Drain();
  const size_t committed = Read().samples.size();
  CHECK(committed > 50'000);
  CHECK(committed < 100'001);
  Stop();
  CHECK(Read().samples.size() == 100'001);
}

TEST_CASE_METHOD(WriterRig, "the options decide which events a CPU sample becomes") {
  options.cpu_time_events = GENERATE(false, true);
  options.wall = 20ms;
  Start();
  for (int i = 0; i < 2; ++i) {
    buffers.Append(CpuSample{.time = Now(), .thread = 2, .is_watched = true}, 3,
                   [](std::span<Frame> frames) {
                     frames[0] = FakeFrame(1);
                     return Walk{.depth = 1, .end = StackEnd::kDepthLimit};
                   });
  }
  Stop();
  for (const char* kind : {"cpu", "wall"}) {
    Weight total;
    for (const Sample& sample : Read("app.jfr", kind).samples) total += sample;
    CHECK(total.value == 60'000'000);
  }
  const SampleProfile profile = Read();
  CHECK(profile.Count<events::CpuTimeSample>() == (options.cpu_time_events ? 2 : 0));
  CHECK(profile.truncated_stacks.at("depth_limit") == 6);
}

TEST_CASE_METHOD(WriterRig, "a chunk ends when its time is up, and the next stands alone") {
  options.chunk_time = 10s;
  symbols.sources = {{.location = "app.jar", .packages = "a", .main_class = ""}};
  Start();
  for (const auto pause : {9s, 1s, 1s}) {
    REQUIRE(AddSample(2, 1));
    FakeTime::Advance(pause);
    writer->Flush();
  }
  Stop();
  const SampleProfile profile = Read();
  CHECK(profile.chunk_count == 2);
  CHECK(profile.Count<events::JvmInformation>() == 2);
  CHECK(profile.Count<events::CodeSource>() == 2);
  REQUIRE(profile.samples.size() == 3);
  for (const Sample& sample : profile.samples) {
    CHECK(profile.threads[sample.thread].name == "t2");
    CHECK(profile.stacks.stacks[sample.stack].frames.size() == 1);
  }
}

TEST_CASE_METHOD(WriterRig, "a snapshot holds what came before it, while the recording goes on") {
  Start();
  REQUIRE(AddSample(2, 1));
  FakeTime::Advance(1s);
  writer->Flush();
  const Snapshot snapshot = writer->FinishChunk().value();
  REQUIRE(AddSample(2, 1));
  writer->Flush();
  REQUIRE(snapshot.file->CopyTo(folder.path + "/copy.jfr", snapshot.size).ok());
  CHECK(Read("copy.jfr").samples.size() == 1);
  CHECK(Read().samples.size() == 2);
}

TEST_CASE_METHOD(WriterRig, "each file of a loop has its own events and progress") {
  options.file = folder.path + "/app-%n.jfr";
  Start();
  REQUIRE(AddSample(2, 1, 5));
  writer->Flush();
  writer->OpenNextFile();
  REQUIRE(AddSample(2, 1, 2));
  Stop();
  CHECK(Read("app-0.jfr").samples.size() == 5);
  const SampleProfile second = Read("app-1.jfr");
  REQUIRE(second.samples.size() == 2);
  CHECK(second.threads[second.samples[0].thread].name == "t2");
  CHECK(writer->progress().samples == 2);
  CHECK(writer->progress().earlier_files == 1);
}

TEST_CASE_METHOD(WriterRig, "losses reach the file in full, and the log once") {
  Start();
  ThreadRecord& thread = AddJavaThread(1);
  AddSpan(thread, Now() - 1, Now(), u"early");
  AddSpan(thread, Now() + 2'000'000'000, Now() + 3'000'000'000, u"late");
  for (const uint64_t count : {3, 4}) {
    channels.losses.Add(Loss::kSamplesBufferFull, count);
    channels.losses.CountThinned(Thinned::kLock, 10);
    writer->Flush();
  }
  const SampleProfile profile = Read();
  CHECK(SpansIn(profile) == 0);
  CHECK(LostFrom(profile, "spans_outside_recording") == 2);
  CHECK(LostFrom(profile, "samples_buffer_full") == 7);
  CHECK(profile.thinning.at("lock").due == 20);
  CHECK(writer->progress().dropped == 9);
  CHECK(std::ranges::count(Messages(), '\n') == 1);
  CHECK(Contains(Messages(), "3 samples were dropped"));
}

TEST_CASE_METHOD(WriterRig, "a deleted file is created anew, and says what was lost with it") {
  Start();
  REQUIRE(AddSample(2, 1, 4));
  writer->Drain();
  REQUIRE(std::filesystem::remove(options.file));
  REQUIRE(AddSample(2, 1));
  Stop();
  const SampleProfile profile = Read();
  REQUIRE(profile.samples.size() == 1);
  CHECK(profile.threads[profile.samples[0].thread].name == "t2");
  CHECK(LostFrom(profile, "samples_write_failed") == 4);
  CHECK(Contains(Messages(), "will keep trying"));
}

TEST_CASE_METHOD(WriterRig, "a file that cannot grow admits its gap at once, and goes on later") {
  Start();
  writer->Flush();
  {
    rlimit limit{};
    REQUIRE(getrlimit(RLIMIT_FSIZE, &limit) == 0);
    const rlimit full = {std::filesystem::file_size(options.file), limit.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    const absl::Cleanup restore = [&] {
      setrlimit(RLIMIT_FSIZE, &limit);
      std::signal(SIGXFSZ, handler);
    };
    setrlimit(RLIMIT_FSIZE, &full);
    AddSample(2, 1, 5000);
    writer->Flush();
  }
  CHECK(LostFrom(Read(), "samples_write_failed") == 5000);
  REQUIRE(AddSample(2, 1));
  Stop();
  const SampleProfile profile = Read();
  REQUIRE(profile.samples.size() == 1);
  CHECK(profile.stacks.stacks[profile.samples[0].stack].frames.size() == 1);
  CHECK(LostFrom(profile, "samples_write_failed") == 5000);
}

TEST_CASE_METHOD(WriterRig, "all that racing threads produce is written or counted as lost") {
  constexpr int kThreads = 3;
  constexpr uint64_t kEach = 4000;
  options.chunk_time = 2ms;
  channels.spans.SetBacklogLimit(GENERATE(1 << 15, 1 << 24));
  Start();
  std::atomic<int> running = kThreads;
  std::vector<std::jthread> threads;
  for (int id = 1; id <= kThreads; ++id) {
    threads.push_back(StartJavaThread(id, [&](ThreadRecord& self, auto&) {
      for (uint64_t i = 0; i < kEach; ++i) {
        FakeTime::Advance(1us);
        const uint64_t start = Now();
        AddSpan(self, start, start + 1, u"request");
        if (!AddSample(self.key, i % 50)) channels.losses.Add(Loss::kSamplesBufferFull);
        log.Add(events::GcPause{.start = Now(), .duration = 1});
        if (i % 256 == 0) std::this_thread::yield();
      }
      --running;
    }));
  }
  for (int round = 0; running != 0; ++round) {
    round % 4 == 0 ? writer->Flush() : writer->Drain();
    std::this_thread::yield();
  }
  threads.clear();
  Stop();
  const SampleProfile profile = Read();
  CHECK(SpansIn(profile) > 0);
  CHECK(SpansIn(profile) + LostFrom(profile, "spans_buffer_full") == kThreads * kEach);
  CHECK(profile.samples.size() + LostFrom(profile, "samples_buffer_full") == kThreads * kEach);
  CHECK(profile.Count<events::GcPause>() + LostFrom(profile, "waits_buffer_full") ==
        kThreads * kEach);
  CHECK(writer->progress().spans == SpansIn(profile));
}

}  // namespace
}  // namespace spanprof::agent
