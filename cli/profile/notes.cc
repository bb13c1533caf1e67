#include "cli/profile/notes.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "common/quantity.h"

namespace spanprof {
namespace {

constexpr std::string_view kJvmNote = "jdk.JVMInformation";
constexpr std::string_view kSettingNote = "jdk.ActiveSetting";
constexpr std::string_view kLossNote = "spanprof.Loss";
constexpr std::string_view kSampledTagNote = "spanprof.SampledTag";
constexpr std::string_view kTruncatedStacksNote = "spanprof.TruncatedStacks";
constexpr std::string_view kThinningNote = "spanprof.Thinning";
constexpr std::string_view kCodeSourceNote = "spanprof.CodeSource";
constexpr std::string_view kStuckThreadNote = "spanprof.StuckThread";
constexpr std::string_view kJdkLostSamplesNote = "jdk.CPUTimeSamplesLost";
constexpr std::string_view kJdkDataLossNote = "jdk.DataLoss";

// The fields of one note, by name.
class NoteReader {
 public:
  NoteReader(const jfr::Chunk& chunk, const jfr::Constants& constants, const Note& note)
      : constants_(constants),
        type_(*note.type),
        start_(note.fields.data(), note.fields.data() + note.fields.size() - jfr::Cursor::kSlack,
               chunk.header.varints) {}

  [[nodiscard]] uint64_t Number(std::string_view name) const { return SlotOf(name).number; }
  [[nodiscard]] std::optional<std::string> OptionalText(std::string_view name) const {
    return constants_.Text(type_.FindField(name), SlotOf(name), &start_);
  }
  [[nodiscard]] std::string Text(std::string_view name) const {
    return OptionalText(name).value_or("");
  }

 private:
  [[nodiscard]] jfr::Slot SlotOf(std::string_view name) const {
    jfr::Cursor cursor = start_;
    for (const jfr::Field& field : type_.fields) {
      if (!cursor.ok()) break;
      if (field.name == name) {
        const uint8_t width = jfr::IntegerWidth(field);
        if (width == 0) return {.bytes = cursor.position()};
        return {.number = width == 1 ? cursor.Byte() : cursor.Integer(width)};
      }
      jfr::SkipField(cursor, field);
    }
    return {};
  }

  const jfr::Constants& constants_;
  const jfr::Type& type_;
  jfr::Cursor start_;
};

int64_t ToNanos(const std::string& setting) {
  return ParseDuration(setting, std::chrono::nanoseconds(1))
      .value_or(std::chrono::nanoseconds(0))
      .count();
}

RawStandstill ReadStandstill(const NoteReader& fields) {
  return {.ticks = fields.Number("startTime"),
          .duration = fields.Number("duration"),
          .thread = fields.Number("eventThread"),
          .stack = fields.Number("stackTrace"),
          .state = fields.Text("state"),
          .handed_off = fields.Number("handedOff") != 0,
          .ended = fields.Number("ended") != 0};
}

void AddLoss(Profile& profile, const std::string& kind, uint64_t count, std::string explanation) {
  if (count == 0) return;
  LossCount& loss = profile.losses[kind];
  loss.count += count;
  loss.explanation = std::move(explanation);
}

}  // namespace

bool IsNote(std::string_view type_name) {
  constexpr std::array kNotes = {kJvmNote,         kSettingNote,         kLossNote,
                                 kSampledTagNote,  kTruncatedStacksNote, kJdkLostSamplesNote,
                                 kJdkDataLossNote, kCodeSourceNote,      kThinningNote,
                                 kOpenSpanEvent,   kStuckThreadNote};
  return std::ranges::count(kNotes, type_name) != 0;
}

// These are async-profiler's settings, which our agent writes too. 0 stands for the default.
void ApplySettings(Settings settings, ChunkNotes& notes) {
  constexpr int64_t kDefaultCpuInterval = 10'000'000;
  constexpr int64_t kDefaultWallInterval = 50'000'000;
  constexpr auto kTimeEvents =
      std::to_array<std::string_view>({"cpu", "ctimer", "itimer", "cpu-clock"});
  const int64_t interval = ToNanos(settings["interval"]);
  if (std::ranges::count(kTimeEvents, settings["event"]) != 0) {
    notes.cpu_interval = interval != 0 ? interval : kDefaultCpuInterval;
  }
  if (settings["event"] == "wall")
    notes.wall_interval = interval != 0 ? interval : kDefaultWallInterval;
  if (settings.contains("wall")) {
    const int64_t wall = ToNanos(settings["wall"]);
    if (wall != 0 || notes.wall_interval == 0)
      notes.wall_interval = wall != 0 ? wall : kDefaultWallInterval;
  }
}

ChunkNotes ReadNotes(const jfr::Chunk& chunk, const ChunkScan& scan, Profile& profile) {
  ChunkNotes notes;
  notes.chunk = &chunk;
  // Our agent writes both events for the same samples.
  const bool has_own_losses = scan.metadata->Find(kLossNote) != nullptr;
  for (const Note& note : scan.notes) {
    const NoteReader fields(chunk, *scan.constants, note);
    const std::string_view type = note.type->name;
    if (type == kJvmNote) {
      notes.jvm = {.pid = static_cast<int64_t>(fields.Number("pid")),
                   .version = fields.Text("jvmVersion"),
                   .arguments = fields.Text("jvmArguments"),
                   .command = fields.Text("javaArguments")};
      notes.jvm_start_millis = static_cast<int64_t>(fields.Number("jvmStartTime"));
    } else if (type == kSettingNote) {
      notes.settings[fields.Text("name")] = fields.Text("value");
    } else if (type == kLossNote) {
      AddLoss(profile, fields.Text("kind"), fields.Number("count"), fields.Text("explanation"));
    } else if (type == kSampledTagNote) {
      profile.sampled_tags.insert(profile.spans->tags.Intern(fields.OptionalText("tag")));
    } else if (type == kTruncatedStacksNote) {
      if (const uint64_t count = fields.Number("count"))
        profile.truncated_stacks[fields.Text("reason")] += count;
    } else if (type == kOpenSpanEvent) {
      notes.open_spans.push_back(ReadStandstill(fields));
    } else if (type == kStuckThreadNote) {
      notes.stuck_threads.push_back(ReadStandstill(fields));
    } else if (type == kThinningNote) {
      Thinning& thinning = profile.thinning[fields.Text("source")];
      thinning.due += fields.Number("due");
      thinning.taken += fields.Number("taken");
    } else if (type == kCodeSourceNote) {
      profile.stacks.origins.AddSource(fields.Text("location"), fields.Text("packages"),
                                       fields.Text("mainClass"));
    } else if (type == kJdkDataLossNote) {
      AddLoss(profile, "jdk_bytes_lost", fields.Number("amount"),
              "bytes of events were lost by the JDK's recorder");
    } else if (!has_own_losses) {
      AddLoss(profile, "jdk_samples_lost", fields.Number("lostSamples"),
              "CPU time samples were lost by the JDK's recorder");
    }
  }
  profile.sampled_tags.erase(kUnwantedTag);
  ApplySettings(notes.settings, notes);
  return notes;
}

void WarnOfTruncatedStacks(Profile& profile) {
  uint64_t truncated = 0;
  for (const auto& [reason, count] : profile.truncated_stacks) {
    // The user chose the one. The other is normal on virtual threads, and shows in their stacks.
    if (reason != "depth_limit" && reason != "frozen_frames") truncated += count;
  }
  // The agent's counts are of the whole recording, so no filter applies to the samples either.
  uint64_t samples = 0;
  for (const auto& [type, count] : profile.event_counts) {
    if (type == kExecutionSampleEvent || type == kCpuTimeSampleEvent || type == kWallSampleEvent)
      samples += count;
  }
  if (truncated <= samples / 100) return;
  profile.warnings.push_back(
      absl::StrCat("over 1% of the recording's samples have a truncated stack (",
                   absl::StrJoin(profile.truncated_stacks, ", ", absl::PairFormatter(": ")), ")"));
}

}  // namespace spanprof
