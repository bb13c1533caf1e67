#include "cli/commands/read_job.h"

#include <algorithm>
#include <filesystem>
#include <ranges>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "cli/analysis/no_match.h"
#include "cli/analysis/suggestions.h"
#include "cli/jfr/chunk_header.h"
#include "cli/jfr/recording_files.h"
#include "cli/profile/class_owners.h"
#include "cli/profile/jvm_files.h"
#include "cli/profile/package_names.h"
#include "cli/render/amounts.h"
#include "cli/text/format.h"
#include "cli/text/messages.h"
#include "common/status_macros.h"

namespace spanprof {

absl::Status ReadJob::Open(const ReadOptions& options) {
  // A pipe can be read only once.
  if (!files_.chunks.empty()) return absl::OkStatus();
  RETURN_IF_ERROR(Filter::Parse(options.filter).status());
  ASSIGN_OR_RETURN(const auto sources, OpenRecordings(options.files, own_warnings_));
  files_.assign(sources.begin(), sources.end());
  // An error would only repeat them.
  std::vector<std::string> warnings;
  ASSIGN_OR_RETURN(files_.chunks, jfr::FindChunks(files_, warnings));
  files_.warnings = std::move(warnings);
  whole_time_ = TimeOf(files_);
  return absl::OkStatus();
}

void ReadJob::NarrowTo(std::vector<jfr::Chunk> chunks) {
  is_part_ = true;
  std::ranges::stable_sort(chunks, {},
                           [](const jfr::Chunk& chunk) { return chunk.header.start_nanos; });
  files_.chunks = std::move(chunks);
}

void ReadJob::Delegate(const RecordingFiles& part, ReadJob& other) const {
  other.files_ = part;
  other.whole_time_ = whole_time_;
  other.is_part_ = true;
  other.Silence();
}

void ReadJob::AdoptWarnings(ReadJob& other, std::string_view prefix) {
  if (other.selection_ == nullptr) return;
  for (const std::string& warning :
       other.profile().warnings | std::views::drop(other.files_.warnings.size()))
    own_warnings_.push_back(absl::StrCat(prefix, warning));
  for (const auto& [kind, loss] : other.profile().losses)
    own_warnings_.push_back(absl::StrCat(prefix, FormatLoss(loss)));
}

template <typename Kind>
absl::Status ReadJob::Load(const ReadOptions& options, std::unique_ptr<Kind>& selection) {
  ASSIGN_OR_RETURN(Filter filter, Filter::Parse(options.filter));
  RETURN_IF_ERROR(Open(options));
  if (is_part_) {
    Profile whole;
    whole.start = whole_time_.start;
    whole.end = whole_time_.end;
    for (std::optional<TimeBound>* bound : {&filter.from, &filter.to}) {
      if (*bound) *bound = TimeBound{TimeBound::Origin::kEpoch, (*bound)->Resolve(whole)};
    }
  }
  selection = std::make_unique<Kind>(std::move(filter), progress_);
  selection_ = selection.get();
  absl::Status status = selection->Load(files_);
  if (status.ok() && !options.application.empty()) SetApplication(options.application);
  return status;
}

void ReadJob::SetApplication(const std::vector<std::string>& globs) {
  StackTable& table = selection_->stacks();
  application_given_ = true;
  std::vector<Pattern> patterns;
  for (const std::string& glob : globs) {
    const std::string dotted = absl::StrReplaceAll(absl::StripAsciiWhitespace(glob), {{"/", "."}});
    const std::string_view name = absl::StripSuffix(dotted, ".");
    // A class, its nested classes, or a package with all below it.
    for (const char* rest : {"", "$*", ".*"})
      patterns.push_back(Pattern::Glob(absl::StrCat(name, rest)));
  }
  std::vector<bool> matched(globs.size());
  std::set<std::string_view> packages;
  OverrideOwners(table, [&](std::string_view class_name) {
    std::string_view package = PackageOfClass(class_name);
    while (!package.empty() && packages.insert(package).second) package = PackageOfClass(package);
    bool is_own = false;
    for (size_t index = 0; index < patterns.size(); ++index) {
      if (patterns[index].Matches(class_name))
        matched[index / (patterns.size() / globs.size())] = is_own = true;
    }
    return is_own;
  });
  for (size_t index = 0; index < globs.size(); ++index) {
    if (matched[index]) continue;
    Suggestions nearest(globs[index]);
    for (const std::string_view package : packages) nearest.Offer(package);
    own_warnings_.push_back(absl::StrCat("--app '", globs[index], "' matches no class in a stack",
                                         packages.empty() ? "" : "; of the packages, ",
                                         nearest.Sentence()));
  }
}

void ReadJob::ShareOrigins(ReadJob& other) {
  if (application_given_) return;
  StackTable& own = selection_->stacks();
  StackTable& others = other.selection_->stacks();
  own.origins.Add(others.origins);
  others.origins = own.origins;
  DecideOwners(own);
  DecideOwners(others);
}

std::vector<std::string> ReadJob::Warnings() {
  std::vector<std::string> warnings = own_warnings_;
  const std::vector<std::string>& more =
      selection_ == nullptr ? files_.warnings : profile().warnings;
  warnings.insert(warnings.end(), more.begin(), more.end());
  return warnings;
}

absl::Status ReadJob::LoadSamples(const ReadOptions& options) {
  // A command that falls back on samples is done with these.
  timeline_.reset();
  absl::Status status = Load(options, samples_);
  if (samples_ == nullptr) return status;
  activity_.reset();
  fell_back_ = !options.filter.event && samples_->event() != "cpu";
  return status;
}

absl::Status ReadJob::LoadActivity(const ReadOptions& options) {
  if (options.filter.event)
    return absl::InvalidArgumentError("this command weighs all kinds of time; leave out --event");
  RETURN_IF_ERROR(Load(options, activity_));
  timeline_ = std::make_unique<Timeline>(
      activity_->profile(), [this](StackId stack) { return selection_->KeepsStack(stack); });
  return absl::OkStatus();
}

absl::Status ReadJob::RequireSpans() {
  if (!selection_->HasSpans()) return absl::NotFoundError(kNoRequests);
  return selection_->RequireSpans();
}

absl::Status ReadJob::LoadTimeline(const ReadOptions& options) {
  RETURN_IF_ERROR(LoadActivity(options));
  return RequireSpans();
}

absl::Status RequireNotAnInput(const ReadOptions& read, const std::string& output) {
  for (const std::string& file : read.files) {
    if (std::error_code missing; std::filesystem::equivalent(file, output, missing)) {
      return absl::InvalidArgumentError(
          absl::StrCat(output, " is also an input; name another output"));
    }
  }
  // It may lie in a folder that is read.
  if (std::error_code missing; std::filesystem::is_regular_file(output, missing)) {
    const auto file = Source::Open(output);
    if (file.ok() && (*file)->ReadAt(0, jfr::kChunkMagic.size()) == jfr::kChunkMagic)
      return absl::InvalidArgumentError(output + " is a recording; name another output");
  }
  return absl::OkStatus();
}

ReadJob::~ReadJob() {
  constexpr size_t kMaxWarnings = 10;
  EndProgress();
  if (is_silent_) return;
  if (fell_back_) PrintNote("the recording has no CPU samples, so these are wall-clock samples");
  const std::vector<std::string> warnings = Warnings();
  for (size_t i = 0; i < std::min(warnings.size(), kMaxWarnings); ++i) PrintWarning(warnings[i]);
  if (warnings.size() > kMaxWarnings) {
    PrintWarning(absl::StrCat("and ", warnings.size() - kMaxWarnings,
                              " more; `spanprof info --json` lists all"));
  }
  if (selection_ == nullptr) return;
  for (const auto& [kind, loss] : profile().losses) PrintWarning(FormatLoss(loss));
}

void ReadJob::NoteIfNoSamples() {
  if (!samples_->profile().samples.empty()) return;
  PrintNote(absl::StrCat("the recording has no ", samples_->event(),
                         " samples; `spanprof info` lists its events"));
}

void ReadJob::WriteCaveats(JsonWriter& json) {
  json.Key("losses").Object([&] {
    for (const auto& [kind, loss] : profile().losses) json.Field(kind, loss.count);
  });
  json.Key("warnings").Array([&] {
    for (const std::string& warning : Warnings()) json.Value(warning);
  });
}

}  // namespace spanprof
