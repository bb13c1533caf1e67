#include "cli/profile/loader.h"

#include <atomic>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "cli/profile/activity_reader.h"
#include "cli/profile/carrier_facts.h"
#include "cli/profile/cpu_facts.h"
#include "cli/profile/garbage_facts.h"
#include "cli/profile/parallel.h"
#include "cli/profile/peer_facts.h"
#include "cli/profile/profile_builder.h"
#include "cli/profile/request_marks.h"
#include "cli/profile/safepoint_facts.h"
#include "cli/profile/sample_reader.h"
#include "cli/profile/tick_rates.h"
#include "cli/profile/traces_builder.h"
#include "common/status_macros.h"

namespace spanprof {
namespace {

class ReaderGroup final : public ContentReader {
 public:
  template <typename... Readers>
  explicit ReaderGroup(Readers... readers) {
    (readers_.push_back(std::move(readers)), ...);
  }

  Merge Subscribe(jfr::Subscriptions& chunk) override {
    std::vector<Merge> merges;
    merges.reserve(readers_.size());
    for (const auto& reader : readers_) merges.push_back(reader->Subscribe(chunk));
    return [merges = std::move(merges)](ChunkContext& context) {
      for (const Merge& merge : merges) merge(context);
    };
  }

  void Finish() override {
    for (const auto& reader : readers_) reader->Finish();
  }

 private:
  std::vector<std::unique_ptr<ContentReader>> readers_;
};

void LoadTraces(Profile& profile, ReadProgress& progress) {
  if (!profile.HoldsAny<events::Operation, events::Activation, events::OperationNote,
                        events::Request, events::Stretch>())
    return;
  profile.spans->ReadTraces({.operations = profile.Count<events::Operation>(),
                             .activations = profile.Count<events::Activation>(),
                             .requests = profile.Count<events::Request>(),
                             .stretches = profile.Count<events::Stretch>()},
                            {.table = profile.spans->tags,
                             .sampled = profile.sampled_tags,
                             .methods = profile.method_tags},
                            progress);
  for (std::string& warning : WarnOfPartialOperations(profile.spans->traces(), profile.spans->tags))
    profile.warnings.push_back(std::move(warning));
}

absl::Status ReadInto(Profile& profile, ContentReader& content, const RecordingFiles& files,
                      const TagRules& tags, ReadProgress& progress) {
  profile.spans->tags.SetFilter(tags.filter);
  profile.spans->tags.SetNamer(tags.namer);
  profile.warnings = files.warnings;
  std::vector<jfr::Chunk> chunks = files.chunks;
  if (chunks.empty()) {
    ASSIGN_OR_RETURN(chunks, jfr::FindChunks(files, profile.warnings));
  }
  AdoptMeasuredTickRates(chunks);
  uint64_t bytes = 0;
  for (const jfr::Chunk& chunk : chunks) bytes += chunk.size;
  progress.BeginPass(bytes);

  ProfileBuilder builder(profile, content);
  std::atomic<size_t> merged = 0;
  ParallelFor(chunks.size(), [&](size_t, size_t index) {
    ProfileBuilder::Scanned scanned = builder.Scan(chunks[index], progress);
    // Merging in turn gives the same result on every run, and keeps few scans waiting.
    for (size_t turn = merged; turn != index; turn = merged) merged.wait(turn);
    builder.Add(chunks[index], std::move(scanned));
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
  RETURN_IF_ERROR(ReadInto(profile, *NewSampleReader(event, profile), files, tags, progress));
  return profile;
}

absl::StatusOr<ActivityProfile> LoadActivity(const RecordingFiles& files, const TagRules& tags,
                                             ReadProgress& progress) {
  ActivityProfile profile;
  ReaderGroup readers(NewActivityReader(profile.activity), NewCarrierReader(profile.carriers),
                      NewCpuReader(profile.cpu), NewGarbageReader(profile.garbage),
                      NewPeerReader(profile.peers), NewSafepointReader(profile.safepoints));
  RETURN_IF_ERROR(ReadInto(profile, readers, files, tags, progress));
  profile.spans->ExpectManyPasses(profile.Count<events::Span>() +
                                  profile.Count<events::MethodTrace>());
  profile.queues = Queues(profile.spans->traces(), profile.threads, profile.stacks);
  return profile;
}

}  // namespace spanprof
