#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "agent/channels/channels.h"
#include "agent/jfr/code_source_events.h"
#include "agent/jfr/event_encoder.h"
#include "agent/options/options.h"
#include "agent/os/log.h"
#include "agent/writer/disk_watch.h"
#include "agent/writer/recording_file.h"
#include "agent/writer/standing_events.h"

namespace spanprof::agent {

// What the current file holds.
struct Progress {
  std::string path;
  uint64_t samples = 0;
  uint64_t spans = 0;
  uint64_t dropped = 0;
  uint64_t earlier_files = 0;  // of a loop
};

// The finished chunks of a file, which may be copied while the recording goes on.
struct Snapshot {
  std::shared_ptr<const OutputFile> file;
  uint64_t size = 0;
  Progress progress;
};

// Takes events from the buffers, and encodes them in batches. A subclass decides what becomes of
// those. Belongs to the writer thread.
class Writer {
 public:
  Writer(const Options& options, Channels& channels, EventBuffers& buffers, SymbolSource& symbols,
         const JvmInfo& jvm, DiskWatch& disk, const Log& log);
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;
  virtual ~Writer() = default;

  // Fails only if waiting would not help.
  virtual absl::Status OpenFirstFile() = 0;

  // Takes events and full blocks of spans; commits them when there are enough.
  void Drain();
  // Takes and commits everything.
  void Flush();
  // Writes an event, which need not have come through the buffers.
  void Add(BufferedEvent event);
  // For what each chunk from this one on must say.
  StandingEvents& standing_events() { return standing_events_; }

  // Whether a file may end here. Then report all that is unfinished, and flush.
  virtual bool IsAtEnd() = 0;
  // Call after each drain or flush. True if it began a file, for which reports should be repeated.
  virtual bool MoveOn(bool has_reported_unfinished) = 0;

  // Flush first.
  virtual absl::StatusOr<Snapshot> FinishChunk() = 0;
  virtual absl::StatusOr<Snapshot> Close() = 0;

  [[nodiscard]] const Progress& progress() const { return progress_; }

 protected:
  absl::Status Report(absl::Status status);
  // Both take an EventBatch, or a copy of its counts.
  void CountWritten(const auto& batch, Progress& progress) const {
    progress.samples += batch.samples + (options_.cpu ? 0 : batch.waits);
    progress.spans += batch.spans;
  }
  void CountLost(const auto& batch) {
    channels_.losses.Add(Loss::kSamplesWriteFailed, batch.samples);
    channels_.losses.Add(Loss::kWaitsWriteFailed, batch.waits);
    channels_.losses.Add(Loss::kSpansWriteFailed, batch.spans);
  }
  // The CPU may read the counter ahead of the records, so "now" gets a second of slack.
  [[nodiscard]] uint64_t LatestSpanStart() const {
    return channels_.clock.Now() + channels_.clock.frequency();
  }
  void CollectLosses();
  void EncodeLosses(ByteBuffer& out) const;
  // What the chunk has not yet said of its code, its settings and its losses. Needs no constants.
  void WriteNotes(ByteBuffer& out);

  const Options& options_;
  Channels& channels_;
  EventBuffers& buffers_;
  DiskWatch& disk_;
  const Log& log_;
  ProcessInfo info_;
  EventEncoder encoder_;
  CodeSourceEvents code_sources_;
  StandingEvents standing_events_;
  uint64_t start_ticks_;
  Progress progress_;
  std::array<uint64_t, kLossDescriptions.size()> unwritten_losses_{};

 private:
  // Uses up the encoder's batch.
  virtual void Commit() = 0;
  virtual void BeforeFlush() {}
  virtual void RotateIfDue() {}
  virtual void Notice(const BufferedEvent& /*event*/) {}
  virtual void Notice(std::span<const SpanRecord> /*records*/) {}

  void DrainEvents();
  void AddSpans(std::span<const SpanRecord> records);
  void CommitIfLarge();

  std::bitset<kLossDescriptions.size()> warned_of_loss_;
};

}  // namespace spanprof::agent
