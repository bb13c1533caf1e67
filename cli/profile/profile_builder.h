#pragma once

#include <memory>

#include "cli/profile/chunk_scan.h"
#include "cli/profile/content_reader.h"
#include "cli/profile/notes.h"
#include "cli/profile/profile.h"
#include "cli/profile/recorders.h"

namespace spanprof {

// Merges chunks into one profile.
class ProfileBuilder {
 public:
  struct Scanned {
    ChunkScan scan;
    std::unique_ptr<NoteEvents> notes;
    ContentReader::Merge merge_content;
  };

  ProfileBuilder(Profile& profile, ContentReader& content)
      : profile_(profile), content_(content), recorders_(profile) {}

  // For any thread.
  [[nodiscard]] Scanned Scan(const jfr::Chunk& chunk, ReadProgress& progress) const;
  // In order of time.
  void Add(const jfr::Chunk& chunk, Scanned scanned);
  void Finish();

 private:
  SpanLayout LayOutSpans(ChunkContext& context, const SpanGroup& group);

  Profile& profile_;
  ContentReader& content_;
  Recorders recorders_;
};

}  // namespace spanprof
