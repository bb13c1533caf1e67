#include "agent/recording/recording.h"

#include <pthread.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "agent/base/exceptions.h"
#include "agent/options/deadline.h"
#include "agent/sampling/cpu_sampler.h"
#include "agent/writer/continuous_writer.h"
#include "agent/writer/incident_writer.h"
#include "common/status_macros.h"
#include "events/recording.h"

namespace spanprof::agent {
namespace {

using namespace std::chrono_literals;
using TimePoint = std::chrono::steady_clock::time_point;

constexpr const char* kThreadName = "spanprof-writer";
// Short, because the frames of a library are unknown until the drain after it was loaded.
constexpr auto kDrainPeriod = 50ms;
constexpr auto kFlushPeriod = 500ms;
constexpr auto kRescanPeriod = 1s;
constexpr auto kPatience = 10s;
constexpr int kRoundsToStart = 3;

TimePoint Now() { return std::chrono::steady_clock::now(); }

// More than the CPUs, since a handler can be preempted while it holds one.
size_t LaneCount() { return std::clamp(2 * std::thread::hardware_concurrency(), 16U, 128U); }

}  // namespace

absl::StatusOr<std::shared_ptr<Recording>> Recording::Start(const Options& options,
                                                            Connection& connection,
                                                            const Log& log) {
  auto recording = std::make_shared<Recording>(options, connection, log);
  std::unique_lock lock(recording->mutex_);
  std::thread([recording] { recording->Run(); }).detach();
  bool answered = false;
  // Rewriting runs the application's class loaders, which may hang. The JVM takes no other
  // attach meanwhile.
  for (int round = 0; round < kRoundsToStart && !answered && !recording->disk_stalled_; ++round)
    answered = recording->AwaitAnswer(lock);
  if (!answered && !recording->disk_stalled_)
    log.Warning("the recording has not begun yet: the JVM is still busy rewriting classes");
  if (answered) RETURN_IF_ERROR(recording->answer_.status());
  lock.unlock();
  return recording;
}

Recording::Recording(Options options, Connection& connection, Log log)
    : options_(std::move(options)), connection_(connection), log_(std::move(log)) {
  progress_.path = options_.file;
}

absl::StatusOr<Snapshot> Recording::Dump() { return Ask(Request::kDump); }

absl::StatusOr<Snapshot> Recording::Stop() { return Ask(Request::kStop); }

bool Recording::finished() {
  const std::scoped_lock lock(mutex_);
  return finished_;
}

Progress Recording::progress() {
  const std::scoped_lock lock(mutex_);
  return progress_;
}

absl::StatusOr<Snapshot> Recording::Ask(Request request) {
  std::unique_lock lock(mutex_);
  if (!finished_) {
    request_ = std::max(request_, request);
    connection_.channels.writer_wakeup.Notify();
    if (!AwaitAnswer(lock)) {
      return absl::DeadlineExceededError(
          absl::StrCat("still writing ", progress_.path, "; is its disk stalled?"));
    }
  }
  // Moved out, so that the file is closed when the caller is done with it.
  return std::exchange(answer_, Snapshot{});
}

bool Recording::AwaitAnswer(std::unique_lock<std::mutex>& lock) {
  const TimePoint deadline = Now() + kPatience;
  awaited_ = true;
  while (request_ != Request::kNone && !disk_stalled_ && Now() < deadline) {
    answered_.wait_for(lock, kDrainPeriod);
  }
  awaited_ = false;
  return request_ == Request::kNone;
}

void Recording::Run() {
  pthread_setname_np(pthread_self(), kThreadName);
  absl::StatusOr<Snapshot> result = Snapshot{};
  const absl::Status status = CatchToStatus([&] {
    const absl::StatusOr<JNIEnv*> env = connection_.java_threads.Attach(kThreadName);
    RETURN_IF_ERROR(env.status());
    const absl::Cleanup detach = [this] { connection_.java_threads.Detach(); };
    result = Record(*env);
    return result.status();
  });
  SwallowExceptions([&] {
    const std::scoped_lock lock(mutex_);
    if (!status.ok()) answer_ = status;
    if (status.ok() && awaited_) answer_ = std::move(result);
    if (!status.ok() && !awaited_) log_.Error(absl::StrCat("recording ended: ", status.message()));
    finished_ = true;
    request_ = Request::kNone;
    answered_.notify_all();
  });
}

absl::StatusOr<Snapshot> Recording::Record(JNIEnv* env) {
  const absl::StatusOr<int> signal = ChooseSampleSignal(options_.signal);
  RETURN_IF_ERROR(signal.status());
  const absl::Cleanup deselect = [this] { connection_.rewriter.Deselect(); };
  // First, so that its pauses are not in the recording.
  if (options_.RewritesClasses()) connection_.rewriter.Select(env, options_);
  Channels& channels = connection_.channels;
  // What calls in flight left behind when the previous recording stopped belongs to neither.
  channels.spans.DrainAll([](auto) {});
  channels.losses.Reset();
  channels.spans.SetBacklogLimit(options_.memory_limit / 2);

  EventBuffers buffers(LaneCount(), options_.memory_limit / 8, options_.max_depth,
                       channels.writer_wakeup);
  StackCapture stacks(options_, connection_.jvm, connection_.native_libraries,
                      channels.threads.directory(), connection_.java_threads, env, log_);
  DiskWatch disk(options_.file, log_, disk_stalled_);
  const auto make = [&]<typename Kind>(std::type_identity<Kind>) -> std::unique_ptr<Writer> {
    return std::make_unique<Kind>(options_, channels, buffers, stacks, connection_.jvm.info, disk,
                                  log_);
  };
  const std::unique_ptr<Writer> owned = options_.slow
                                            ? make(std::type_identity<IncidentWriter>())
                                            : make(std::type_identity<ContinuousWriter>());
  Writer& writer = *owned;
  if (stacks.own_walker() == nullptr) {
    writer.standing_events().Add([] {
      return events::ActiveSetting{
          .event_id = events::ActiveRecording::kType.id, .name = "walker", .value = "asgct"};
    });
  }
  RETURN_IF_ERROR(writer.OpenFirstFile());

  const absl::Cleanup release = [&] { channels.threads.directory().SetRecording(false); };
  channels.threads.directory().SetRecording(true);
  {
    EventSources sources(options_, *signal, connection_, env, stacks, buffers, writer, log_);
    Poll(writer);
    Answer(Request::kStart, Snapshot{});
    WriteUntilStopped(env, writer, stacks, sources);
    sources.ReportUnfinished();
  }
  writer.Flush();
  absl::StatusOr<Snapshot> whole = writer.Close();
  Poll(writer);
  return whole;
}

void Recording::WriteUntilStopped(JNIEnv* env, Writer& writer, StackCapture& stacks,
                                  EventSources& sources) {
  const TimePoint stop_time = When(options_.timeout);
  TimePoint next_flush = Now();
  TimePoint next_rescan = Now() + kRescanPeriod;
  while (true) {
    const Request request = Poll(writer);
    const TimePoint now = Now();
    if (request == Request::kStop || now >= stop_time) return;
    if (options_.RewritesClasses()) connection_.rewriter.CatchUp(env);
    sources.Tick();
    const bool ends_chunk = request == Request::kDump || writer.IsAtEnd();
    if (ends_chunk) sources.ReportUnfinished();
    if (ends_chunk || now >= next_flush) {
      sources.Poll();
      writer.Flush();
      next_flush = now + kFlushPeriod;
    } else {
      writer.Drain();
    }
    stacks.Maintain();
    if (request == Request::kDump) {
      Poll(writer);
      Answer(request, writer.FinishChunk());
    }
    if (writer.MoveOn(ends_chunk)) sources.RepeatReports();
    if (now >= next_rescan) {
      connection_.channels.threads.Rescan();
      next_rescan = now + kRescanPeriod;
    }
    connection_.channels.writer_wakeup.Wait(kDrainPeriod);
  }
}

Recording::Request Recording::Poll(const Writer& writer) {
  const std::scoped_lock lock(mutex_);
  progress_ = writer.progress();
  return request_;
}

void Recording::Answer(Request request, absl::StatusOr<Snapshot> answer) {
  const std::scoped_lock lock(mutex_);
  // The caller may have given up, and asked for something else since.
  if (request_ != request) return;
  if (awaited_) answer_ = std::move(answer);
  request_ = Request::kNone;
  answered_.notify_all();
}

}  // namespace spanprof::agent
