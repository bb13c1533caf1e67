#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "cli/analysis/selection.h"
#include "cli/commands/reading.h"
#include "cli/render/progress_bar.h"
#include "cli/text/json_writer.h"
#include "cli/why/timeline.h"

namespace spanprof {

absl::Status RequireNotAnInput(const ReadOptions& read, const std::string& output);

// What every reading command does first and last.
class ReadJob {
 public:
  ReadJob() = default;
  ReadJob(const ReadJob&) = delete;
  ReadJob& operator=(const ReadJob&) = delete;
  // Prints the warnings: after the results, where they do not scroll away, and also after an error.
  ~ReadJob();

  absl::Status Load(const ReadOptions& options);
  // In place of Load(), for commands that weigh all kinds of time. The profile has no samples then.
  absl::Status LoadActivity(const ReadOptions& options);
  // Fails if no span is left.
  absl::Status RequireSpans();
  // Both of the above.
  absl::Status LoadTimeline(const ReadOptions& options);
  // Has two recordings of one application agree on which code is its own.
  void ShareOrigins(ReadJob& other);
  const Timeline& timeline() { return *timeline_; }
  Selection& selection() { return *selection_; }
  const Profile& profile() { return selection_->profile(); }

  // Takes the progress bar off the terminal. Call before printing.
  void EndProgress() { bar_.reset(); }

  // Adds "warnings" and "losses" to an open object.
  void WriteCaveats(JsonWriter& json);

 private:
  void SetApplication(const std::vector<std::string>& globs);
  [[nodiscard]] std::vector<std::string> Warnings();

  ReadProgress progress_;
  std::optional<ProgressBar> bar_{std::in_place, progress_};
  std::unique_ptr<Selection> selection_;
  std::unique_ptr<Timeline> timeline_;
  bool fell_back_ = false;
  bool application_given_ = false;
  std::vector<std::string> own_warnings_;
};

}  // namespace spanprof
