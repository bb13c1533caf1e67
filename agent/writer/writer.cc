#include "agent/writer/writer.h"

#include <algorithm>
#include <ctime>
#include <utility>

#include "absl/strings/str_cat.h"
#include "events/all.h"

namespace spanprof::agent {
namespace {

// Small enough to stay in the CPU's cache between encoding and writing.
constexpr uint64_t kBatchSize = 256 << 10;
constexpr uint64_t kMaxEventsAtOnce = 10'000;

std::vector<Setting> DescribeSettings(const Options& options, const Clock& clock) {
  constexpr uint8_t kRecording = events::ActiveRecording::kType.id;
  std::vector<Setting> settings = {
      {kRecording, "version", SPANPROF_VERSION},
      {kRecording, "event",
       options.cpu    ? "cpu"
       : options.wall ? "wall"
                      : "lock"},
      {kRecording, "clock", clock.source() == ClockSource::kCounter ? "tsc" : "monotonic"},
      {kRecording, "jstackdepth", absl::StrCat(options.max_depth)},
      {events::Span::kType.id, "enabled", "true"},
      {events::GcPause::kType.id, "enabled", "true"},
  };
  // In the spellings of async-profiler and of the JDK.
  const auto add = [&](uint8_t event, const char* peer_name, const char* jdk_name,
                       std::chrono::nanoseconds time) {
    settings.push_back({event, "enabled", "true"});
    settings.push_back({event, peer_name, absl::StrCat(time.count())});
    settings.push_back({event, jdk_name, absl::StrCat(time.count(), " ns")});
  };
  if (options.cpu && options.cpu_time_events)
    add(events::CpuTimeSample::kType.id, "interval", "throttle", options.interval);
  if (options.cpu && !options.cpu_time_events)
    add(events::ExecutionSample::kType.id, "interval", "period", options.interval);
  if (options.wall) add(events::WallClockSample::kType.id, "wall", "period", *options.wall);
  if (options.lock) {
    for (const uint8_t event : {events::MonitorEnter::kType.id, events::ThreadPark::kType.id})
      add(event, "lock", "threshold", *options.lock);
  }
  return settings;
}

SampleSettings SampleSettingsOf(const Options& options, const Clock& clock) {
  using enum SampleSettings::CpuForm;
  const auto form = options.cpu_time_events ? kCpuTimeSample : kExecutionSample;
  return {.cpu_form = options.cpu ? form : kNone,
          .cpu_interval = clock.ToTicks(options.interval),
          .wall_interval = options.wall ? clock.ToTicks(*options.wall) : 0};
}

}  // namespace

Writer::Writer(const Options& options, Channels& channels, EventBuffers& buffers,
               SymbolSource& symbols, const JvmInfo& jvm, DiskWatch& disk, const Log& log)
    : options_(options),
      channels_(channels),
      buffers_(buffers),
      disk_(disk),
      log_(log),
      info_{.machine = ReadMachineInfo(),
            .jvm = jvm,
            .settings = DescribeSettings(options, channels.clock),
            .destination = "",
            .recording_start_millis = ReadClockNanos(CLOCK_REALTIME) / 1'000'000},
      encoder_(SampleSettingsOf(options, channels.clock), options.memory_limit / 8, symbols,
               channels.tags, channels.pool_ids),
      code_sources_(symbols),
      start_ticks_(channels.clock.Now()) {}

absl::Status Writer::Report(absl::Status status) {
  if (!status.ok()) disk_.Report(status.message());
  return status;
}

void Writer::Drain() {
  DrainEvents();
  channels_.spans.DrainFullBlocks([this](auto records) { AddSpans(records); });
}

void Writer::Flush() {
  BeforeFlush();
  channels_.spans.DrainAll([this](auto records) { AddSpans(records); });
  DrainEvents();
  for (const Thinned source : {Thinned::kWall, Thinned::kLock, Thinned::kWakeup}) {
    if (const std::optional<ThinnedCounts> counts = channels_.losses.TakeThinned(source))
      encoder_.AddThinning(source, *counts, channels_.clock.Now());
  }
  CollectLosses();
  Commit();
  RotateIfDue();
  channels_.threads.directory().Expire();
}

void Writer::DrainEvents() {
  buffers_.Drain([this](const BufferedEvent& event) { Add(event); });
}

void Writer::Add(BufferedEvent event) {
  Notice(event);
  // It can stand for any number of events, which must not all go into one batch.
  for (uint64_t left = event.weight; left > 0; left -= event.weight) {
    event.weight = std::min(left, kMaxEventsAtOnce);
    encoder_.Add(event);
    CommitIfLarge();
  }
}

void Writer::AddSpans(std::span<const SpanRecord> records) {
  if (const uint64_t outside = encoder_.AddSpans(records, start_ticks_, LatestSpanStart())) {
    channels_.losses.Add(Loss::kSpansOutsideRecording, outside);
  }
  Notice(records);
  CommitIfLarge();
}

void Writer::CollectLosses() {
  for (size_t index = 0; index < kLossDescriptions.size(); ++index) {
    const uint64_t count = channels_.losses.Take(static_cast<Loss>(index));
    if (count == 0) continue;
    unwritten_losses_[index] += count;
    progress_.dropped += count;
    // Buffers that overflow behind a stalled disk are no news, and a higher memlimit is no cure.
    const LossDescription& loss = kLossDescriptions[index];
    const bool explained = loss.kind.ends_with("buffer_full") && disk_.InTrouble();
    if (loss.warn && !explained && !warned_of_loss_[index]) {
      warned_of_loss_.set(index);
      log_.Warning(absl::StrCat(count, " ", loss.explanation));
    }
  }
}

void Writer::EncodeLosses(ByteBuffer& out) const {
  for (size_t index = 0; index < unwritten_losses_.size(); ++index) {
    if (const uint64_t count = unwritten_losses_[index]) {
      encoder_.EncodeLoss(static_cast<Loss>(index), count, channels_.clock.Now(), out);
    }
  }
}

void Writer::WriteNotes(ByteBuffer& out) {
  code_sources_.WriteNew(channels_.clock.Now(), out);
  standing_events_.WriteNew(channels_.clock.Now(), out);
  EncodeLosses(out);
}

void Writer::CommitIfLarge() {
  if (encoder_.batch_size() < std::min(kBatchSize, options_.chunk_size)) return;
  Commit();
  RotateIfDue();
}

}  // namespace spanprof::agent
