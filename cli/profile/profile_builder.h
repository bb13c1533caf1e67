#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "cli/profile/chunk_scan.h"
#include "cli/profile/notes.h"
#include "cli/profile/overlaps.h"
#include "cli/profile/profile.h"
#include "cli/profile/recorders.h"
#include "cli/profile/stack_resolver.h"

namespace spanprof {

// Merges scanned chunks, in order of time, into one profile.
class ProfileBuilder {
 public:
  explicit ProfileBuilder(Profile& profile) : profile_(profile), recorders_(profile) {}

  void Add(const jfr::Chunk& chunk, ChunkScan scan);
  void Finish();
  void MoveTo(SampleProfile& profile) {
    profile.unit = unit_;
    profile.samples = std::move(samples_);
  }
  void MoveTo(ActivityProfile& profile) { profile.activity = std::move(activity_); }

 private:
  // One chunk while it is merged.
  struct Context {
    const jfr::Constants& constants;
    size_t process;
    jfr::TickClock clock;
    StackResolver stacks;
    std::shared_ptr<const ChunkThreads> threads;
  };

  void AddSamples(Context& context, std::vector<SampleGroup>& groups, const ChunkNotes& notes);
  // In activity_builder.cc.
  void AddActivity(Context& context, const std::vector<SampleGroup>& groups,
                   const ChunkNotes& notes);
  void AddObservations(Context& context, const SampleGroup& group, const ChunkNotes& notes);
  void FinishActivity();
  SpanLayout LayOutSpans(Context& context, const jfr::Type& type);

  Profile& profile_;
  Unit unit_ = Unit::kNone;
  std::vector<Sample> samples_;
  Activity activity_;
  Recorders recorders_;
  std::vector<Contribution> contributions_;
  int64_t shortest_interval_ = jfr::kMaxNanos;
};

}  // namespace spanprof
