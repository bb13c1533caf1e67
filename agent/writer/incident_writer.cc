#include "agent/writer/incident_writer.h"

#include <algorithm>
#include <cstdio>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "agent/os/name_claim.h"
#include "common/incident_files.h"
#include "common/status_macros.h"

namespace spanprof::agent {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::nanoseconds kLongestHeld = 2min;
// A file gets the constants of up to this much time whose events it does not need.
constexpr auto kFreshPeriod = 4s;
// For the events that tell of a request, but come after its end.
constexpr std::chrono::nanoseconds kTailAfterEnd = 500ms;
constexpr std::chrono::nanoseconds kTailWhileOpen = 2s;
constexpr auto kQuietAfterIncident = 3s;
constexpr auto kLongestIncident = 30s;

}  // namespace

std::string IncidentPattern(std::string_view pattern) {
  if (absl::EndsWithIgnoreCase(pattern, ".jfr")) pattern.remove_suffix(4);
  return absl::StrCat(pattern, absl::StrContains(pattern, "%t") ? "" : "-%t", kOpenIncidentSuffix);
}

absl::Status IncidentWriter::OpenFirstFile() {
  progress_.path = options_.file;
  basic_constants_ = encoder_.TakeConstants();
  Commit();
  return absl::OkStatus();
}

void IncidentWriter::Notice(const BufferedEvent& event) {
  if (event.Is<events::OpenSpan>()) slow_.Add(event.As<events::OpenSpan>());
}

void IncidentWriter::Notice(std::span<const SpanRecord> records) {
  slow_.Add(records, start_ticks_, LatestSpanStart());
}

void IncidentWriter::Commit() {
  const uint64_t now = std::max(clock_.Now(), batch_start_ + 1);
  const uint64_t most_held = options_.memory_limit / 8;
  encoder_.AddTruncationCounts(now);
  const EventBatch& batch = encoder_.batch();
  ring_.Add({.start = batch_start_,
             .end = now,
             .events = std::string(batch.events.view()),
             .constants = std::string(encoder_.TakeConstants()),
             .is_fresh = batch_start_ == fresh_since_,
             .samples = batch.samples,
             .waits = batch.waits,
             .spans = batch.spans});
  batch_start_ = now;
  encoder_.BeginBatch();
  encoder_.RepeatTagNotes();
  if (now - fresh_since_ >= clock_.ToTicks(kFreshPeriod) ||
      ring_.recent_constants_size() > std::min(most_held, options_.disk_limit) / 4) {
    encoder_.ForgetConstants();
    fresh_since_ = now;
  }
  if (incident_.save_until != 0 && !Report(Save()).ok()) Finish().IgnoreError();
  const auto threshold = options_.slow.value_or(SlowOption()).threshold.value_or(0s);
  ring_.Trim(now - std::min(now, clock_.ToTicks(kLongestHeld + threshold)), most_held);
}

bool IncidentWriter::IsAtEnd() {
  return incident_.save_until != 0 &&
         clock_.Now() >= std::min(incident_.save_until, incident_.cut_at);
}

bool IncidentWriter::MoveOn(bool has_reported_unfinished) {
  const std::optional<SlowRequests::Alarm> alarm = slow_.TakeAlarm();
  if (alarm && Heed(*alarm)) return true;
  if (has_reported_unfinished && IsAtEnd()) incident_.save_until = 0;
  if (incident_.file != nullptr && incident_.save_until == 0 &&
      clock_.Now() >= std::min(incident_.wait_until, incident_.cut_at)) {
    Finish().IgnoreError();
  }
  // So that the space of a file that somebody has deleted is freed.
  if (has_reported_unfinished || batch_start_ == fresh_since_) {
    if (latest_.file != nullptr &&
        !disk_.During([&] { return latest_.file->output()->CheckIntact(0); }).ok())
      latest_ = {};
  }
  return false;
}

// True if it began a file.
bool IncidentWriter::Heed(const SlowRequests::Alarm& alarm) {
  const uint64_t now = clock_.Now();
  const bool is_new = incident_.file == nullptr;
  if (is_new && (now < retry_at_ || !Report(Open(alarm.from)).ok())) {
    if (now >= retry_at_) retry_at_ = now + clock_.frequency();
    slow_.EndIncident(false);
    return false;
  }
  incident_.worst = std::max(incident_.worst, alarm.worst);
  const bool was_saving = incident_.save_until != 0;
  incident_.save_until = std::max(
      incident_.save_until, now + clock_.ToTicks(alarm.has_open ? kTailWhileOpen : kTailAfterEnd));
  incident_.wait_until = now + clock_.ToTicks(kQuietAfterIncident);
  if (!was_saving) Commit();
  return is_new && incident_.file != nullptr;
}

absl::Status IncidentWriter::Open(uint64_t from) {
  ring_.Trim(from, options_.disk_limit / 4);
  const uint64_t start = ring_.start();
  ASSIGN_OR_RETURN(incident_.file, disk_.During([&] { return files_.Create(file_count_, start); }));
  ++file_count_;
  incident_.end = start;
  incident_.cut_at = clock_.Now() + clock_.ToTicks(kLongestIncident);
  info_.destination = incident_.progress.path = incident_.file->output()->path();
  ring_.BeginFile();
  code_sources_.BeginChunk();
  code_sources_.Complete();
  standing_events_.BeginChunk();
  ByteBuffer events;
  WriteProcessInfo(info_, start, events);
  // Also now, in case the JVM is killed.
  slow_.WriteTallies(start_ticks_, events);
  const absl::Status status = Write(events, basic_constants_);
  if (!status.ok()) {
    disk_.During([&] { std::remove(incident_.progress.path.c_str()); });
    incident_ = {};
  }
  return status;
}

absl::Status IncidentWriter::Save() {
  RETURN_IF_ERROR(disk_.During([&] { return incident_.file->CheckIntact(); }));
  ByteBuffer events;
  WriteNotes(events);
  slow_.WriteNewThresholds(events);
  RETURN_IF_ERROR(Write(events, ""));
  unwritten_losses_ = {};
  return ring_.Take([&](const HeldBatch& batch) {
    events.Clear();
    incident_.end = std::max(incident_.end, batch.end);
    const absl::Status status = Write(events.Bytes(batch.events), batch.constants);
    if (status.ok()) {
      CountWritten(batch, progress_);
      CountWritten(batch, incident_.progress);
    } else {
      CountLost(batch);
    }
    return status;
  });
}

absl::Status IncidentWriter::Write(ByteBuffer& events, std::string_view constants) {
  const uint64_t size = incident_.file->chunks().file_size() + events.size() + constants.size();
  if (size > options_.disk_limit / 2) incident_.cut_at = 0;
  return disk_.During([&] {
    MakeRoom(size + (2 * ChunkFile::kReserve));
    return incident_.file->Commit(events, constants, incident_.end);
  });
}

// So that the open file can have `bytes`.
void IncidentWriter::MakeRoom(uint64_t bytes) {
  if (bytes <= incident_.room) return;
  const std::filesystem::path own = incident_.progress.path;
  const uint64_t limit = options_.disk_limit + incident_.file->chunks().file_size();
  const uint64_t used = TrimIncidents(
      own.parent_path(), limit - std::min(limit, bytes), [&](const IncidentFile& file) {
        return file.path == own || (!file.worst_millis && !NameClaim::Take(file.path));
      });
  incident_.room = limit - std::min(limit, used);
}

absl::StatusOr<Snapshot> IncidentWriter::Finish() {
  code_sources_.Complete();
  ByteBuffer events;
  WriteNotes(events);
  slow_.WriteNewThresholds(events);
  slow_.WriteTallies(start_ticks_, events);
  slow_.EndIncident(clock_.Now() >= incident_.cut_at);
  if (Report(Write(events, "")).ok()) unwritten_losses_ = {};
  latest_ = std::exchange(incident_, {});
  std::string& path = latest_.progress.path;
  absl::Status status = Report(disk_.During([&] {
    absl::Status closed = latest_.file->Close();
    const std::string name = FinishedIncidentName(path, latest_.worst / 1'000'000);
    if (std::rename(path.c_str(), name.c_str()) != 0) return ErrnoError("rename", path);
    path = name;
    return closed;
  }));
  if (!status.ok()) {
    latest_ = {};
    return status;
  }
  log_.Info(absl::StrCat("saved ", path));
  return Latest();
}

Snapshot IncidentWriter::Latest() const {
  if (latest_.file == nullptr) return {};
  return {.file = latest_.file->output(),
          .size = latest_.file->chunks().chunk_offset(),
          .progress = latest_.progress};
}

absl::StatusOr<Snapshot> IncidentWriter::FinishChunk() {
  if (incident_.file == nullptr) RETURN_IF_ERROR(Open(0));
  if (const std::optional<SlowRequests::Alarm> alarm = slow_.TakeAlarm())
    incident_.worst = std::max(incident_.worst, alarm->worst);
  const absl::Status saved = Save();
  absl::StatusOr<Snapshot> snapshot = Finish();
  RETURN_IF_ERROR(saved);
  return snapshot;
}

absl::StatusOr<Snapshot> IncidentWriter::Close() {
  if (const std::optional<SlowRequests::Alarm> alarm = slow_.TakeAlarm()) Heed(*alarm);
  if (incident_.file != nullptr) return Finish();
  Snapshot snapshot = Latest();
  if (snapshot.file == nullptr) return snapshot;
  ByteBuffer events;
  WriteProcessInfo(info_, latest_.end, events);
  EncodeLosses(events);
  slow_.WriteTallies(start_ticks_, events);
  ASSIGN_OR_RETURN(snapshot.size,
                   disk_.During([&] { return latest_.file->Append(events, latest_.end); }));
  return snapshot;
}

}  // namespace spanprof::agent
