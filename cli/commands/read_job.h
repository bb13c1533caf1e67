#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "cli/analysis/activity_selection.h"
#include "cli/analysis/sample_selection.h"
#include "cli/commands/reading.h"
#include "cli/render/progress_bar.h"
#include "cli/text/json_writer.h"
#include "cli/timeline/timeline.h"

namespace spanprof {

absl::Status RequireNotAnInput(const ReadOptions& read, const std::string& output);

absl::Status WritePage(std::string_view page, const std::string& output);

// What every reading command does first and last.
class ReadJob {
 public:
  ReadJob() = default;
  ReadJob(const ReadJob&) = delete;
  ReadJob& operator=(const ReadJob&) = delete;
  // Prints the warnings: after the results, where they do not scroll away, and also after an error.
  ~ReadJob();

  // Opens and searches the files, unless that has been done.
  absl::Status Open(const ReadOptions& options);
  [[nodiscard]] const RecordingFiles& files() const { return files_; }
  // From now on, only these of them are read. --from and --to still count within all.
  void NarrowTo(std::vector<jfr::Chunk> chunks);
  // For a job that reads only `part` of this one's files, and prints no warnings.
  void Delegate(const RecordingFiles& part, ReadJob& other) const;
  // Takes over the warnings and losses of such a job, each after `prefix`.
  void AdoptWarnings(ReadJob& other, std::string_view prefix);

  // Reads samples().
  absl::Status LoadSamples(const ReadOptions& options);
  // Reads activity() and timeline(), for commands that weigh all kinds of time.
  absl::Status LoadActivity(const ReadOptions& options);
  // Fails if no span is left.
  absl::Status RequireSpans();
  // Both of the above.
  absl::Status LoadTimeline(const ReadOptions& options);
  // Has two recordings of one application agree on which code is its own.
  void ShareOrigins(ReadJob& other);
  const Timeline& timeline() { return *timeline_; }
  SampleSelection& samples() { return *samples_; }
  ActivitySelection& activity() { return *activity_; }
  // Of the last load.
  const Profile& profile() { return selection_->profile(); }

  // Prints no warnings.
  void Silence() { is_silent_ = true; }
  // Takes the progress bar off the terminal. Call before printing.
  void EndProgress() { bar_.reset(); }

  void NoteIfNoSamples();

  // Adds "warnings" and "losses" to an open object.
  void WriteCaveats(JsonWriter& json);

 private:
  template <typename Kind>
  absl::Status Load(const ReadOptions& options, std::unique_ptr<Kind>& selection);
  void SetApplication(const std::vector<std::string>& globs);
  [[nodiscard]] std::vector<std::string> Warnings();

  RecordingFiles files_;
  Interval whole_time_{};
  bool is_part_ = false;  // of the files that `whole_time_` is of
  bool is_silent_ = false;
  ReadProgress progress_;
  std::optional<ProgressBar> bar_{std::in_place, progress_};
  std::unique_ptr<SampleSelection> samples_;
  std::unique_ptr<ActivitySelection> activity_;
  Selection* selection_ = nullptr;  // the one that was loaded last
  std::unique_ptr<Timeline> timeline_;
  bool fell_back_ = false;
  bool application_given_ = false;
  std::vector<std::string> own_warnings_;
};

}  // namespace spanprof
