#include "cli/profile/loader.h"

#include <atomic>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "cli/profile/parallel.h"
#include "cli/profile/profile_builder.h"
#include "cli/profile/tick_rates.h"
#include "cli/profile/traces_builder.h"
#include "common/status_macros.h"

namespace spanprof {
namespace {

void LoadTraces(Profile& profile, ReadProgress& progress) {
  const auto count = [&](std::string_view type) -> size_t {
    return profile.Holds(type) ? profile.event_counts.find(type)->second : 0;
  };
  if (count(kOperationEvent) + count(kActivationEvent) + count(kOperationNoteEvent) == 0) return;
  profile.spans->ReadTraces(count(kOperationEvent), count(kActivationEvent), progress);
  for (std::string& warning : WarnOfPartialOperations(profile.spans->traces(), profile.spans->tags))
    profile.warnings.push_back(std::move(warning));
}

absl::Status ReadInto(Profile& profile, ProfileBuilder& builder, const RecordingFiles& files,
                      std::string_view event, const TagRules& tags, ReadProgress& progress) {
  profile.spans->tags.SetFilter(tags.filter);
  profile.spans->tags.SetNamer(tags.namer);
  ASSIGN_OR_RETURN(std::vector<jfr::Chunk> chunks, jfr::FindChunks(files, profile.warnings));
  AdoptMeasuredTickRates(chunks);
  uint64_t bytes = 0;
  for (const jfr::Chunk& chunk : chunks) bytes += chunk.size;
  progress.BeginPass(bytes);

  std::atomic<size_t> merged = 0;
  ParallelFor(chunks.size(), [&](size_t, size_t index) {
    ChunkScan scan = ScanChunk(chunks[index], event, progress);
    // Merging in turn gives the same result on every run, and keeps few scans waiting.
    for (size_t turn = merged; turn != index; turn = merged) merged.wait(turn);
    builder.Add(chunks[index], std::move(scan));
    ++merged;
    merged.notify_all();
  });
  builder.Finish();
  if (profile.chunk_count == 0) {
    profile.warnings.resize(std::min<size_t>(profile.warnings.size(), 3));
    return absl::DataLossError("nothing can be read: " + absl::StrJoin(profile.warnings, "; "));
  }
  LoadTraces(profile, progress);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<SampleProfile> LoadSamples(const RecordingFiles& files, std::string_view event,
                                          const TagRules& tags, ReadProgress& progress) {
  SampleProfile profile;
  ProfileBuilder builder(profile);
  RETURN_IF_ERROR(ReadInto(profile, builder, files, event, tags, progress));
  builder.MoveTo(profile);
  return profile;
}

absl::StatusOr<ActivityProfile> LoadActivity(const RecordingFiles& files, const TagRules& tags,
                                             ReadProgress& progress) {
  ActivityProfile profile;
  ProfileBuilder builder(profile);
  RETURN_IF_ERROR(ReadInto(profile, builder, files, kAllTime, tags, progress));
  builder.MoveTo(profile);
  return profile;
}

}  // namespace spanprof
