#include "cli/profile/profile_builder.h"

#include <algorithm>
#include <optional>
#include <tuple>

#include "cli/profile/class_owners.h"
#include "cli/profile/sample_weights.h"

namespace spanprof {
namespace {

SpanLayout::Role RoleOfType(std::string_view type) {
  if (type == kOperationEvent) return SpanLayout::Role::kOperation;
  if (type == kActivationEvent || type == kOperationNoteEvent) return SpanLayout::Role::kActivation;
  return type == kLinkEvent ? SpanLayout::Role::kLink : SpanLayout::Role::kSpan;
}

void NarrowUnit(std::optional<Unit>& common, Unit unit) {
  common = common.value_or(unit) == unit ? unit : Unit::kNone;
}

}  // namespace

void ProfileBuilder::Add(const jfr::Chunk& chunk, ChunkScan scan) {
  for (std::string& warning : scan.warnings) profile_.warnings.push_back(std::move(warning));
  if (scan.metadata == nullptr) return;
  const jfr::ChunkHeader& header = chunk.header;
  if (profile_.chunk_count++ == 0) profile_.start = header.start_nanos;
  const int64_t end = std::min(header.start_nanos + header.duration_nanos, jfr::kMaxNanos);
  profile_.end = std::max(profile_.end, end);
  for (const jfr::Type& type : scan.metadata->types()) {
    if (const uint64_t count = scan.counts[type.index])
      profile_.event_counts[std::string(type.declared_name)] += count;
  }

  ChunkNotes notes = ReadNotes(chunk, scan, profile_);
  const auto [process, recorder, clock] = recorders_.Place(chunk, scan, notes);
  contributions_.push_back({.process = process,
                            .recorder = recorder,
                            .time = {header.start_nanos, end},
                            .first_sample = samples_.size(),
                            .first_observation = activity_.observations.size()});
  Context context{.constants = *scan.constants,
                  .process = process,
                  .clock = clock,
                  .stacks = {*scan.metadata, *scan.constants, profile_.stacks},
                  .threads = std::make_shared<ChunkThreads>(*scan.thread_pool, *scan.constants,
                                                            process, profile_.threads)};
  if (!scan.sample_groups.empty() && scan.sample_groups[0].rule.kind == kAllTime) {
    AddActivity(context, scan.sample_groups, notes);
  } else {
    AddSamples(context, scan.sample_groups, notes);
  }
  for (SpanGroup& group : scan.span_groups) {
    if (group.ranges.empty()) continue;
    profile_.spans->Add({.chunk = chunk,
                         .metadata = scan.metadata,
                         .clock = context.clock,
                         .layout = LayOutSpans(context, *group.type),
                         .ranges = std::move(group.ranges)});
  }
}

void ProfileBuilder::AddSamples(Context& context, std::vector<SampleGroup>& groups,
                                const ChunkNotes& notes) {
  KeepSamplesOfKind(groups, notes, context.constants, context.stacks);
  for (const SampleGroup& group : groups) {
    const Scale scale(group, notes, context.clock);
    NarrowUnit(contributions_.back().unit, scale.unit());
    if (scale.interval() > 0) shortest_interval_ = std::min(shortest_interval_, scale.interval());
    for (const RawSample& raw : group.samples) {
      const Weight weight = scale.Weigh(raw);
      samples_.push_back({.time = context.clock.ToNanos(raw.ticks),
                          .value = weight.value,
                          .count = static_cast<uint32_t>(weight.count),
                          .thread = context.threads->Find(raw.thread),
                          .stack = context.stacks.StackOf(raw.stack)});
    }
  }
}

SpanLayout ProfileBuilder::LayOutSpans(Context& context, const jfr::Type& type) {
  const bool traced = type.name == kMethodTraceEvent;
  TagTable& tags = profile_.spans->tags;
  SpanLayout layout{
      .type_id = type.id,
      .role = RoleOfType(type.name),
      .process = static_cast<uint32_t>(context.process),
      .fields = {&type, {"startTime", "duration", "eventThread", traced ? "method" : "tag"}},
      .ids = {&type, {"traceId", "operationId", "parentId", "linkId", "outbound"}},
      .threads = context.threads,
      .tags = {},
      .null_tag = tags.Intern(std::nullopt)};
  if (const jfr::Field* tag_field = layout.fields.field(SpanLayout::kTag)) {
    for (const uint64_t id : context.constants.IdsOf(*tag_field->type)) {
      const TagId tag = tags.Intern(traced ? profile_.stacks.MethodName(context.stacks.MethodOf(id))
                                           : context.constants.Text(tag_field->type, id));
      if (tag != kUnwantedTag) layout.tags.Insert(id, tag);
    }
  }
  return layout;
}

void ProfileBuilder::Finish() {
  DropOverlaps(contributions_, samples_, activity_.observations);
  std::optional<Unit> unit;
  for (const Contribution& chunk : contributions_) {
    if (chunk.unit) NarrowUnit(unit, *chunk.unit);
  }
  unit_ = unit.value_or(Unit::kNone);
  InferOrigins(profile_.jvms, profile_.stacks);
  DecideOwners(profile_.stacks);
  std::ranges::sort(samples_, {}, [](const Sample& sample) {
    return std::tuple(sample.thread, sample.time, sample.stack);
  });
  CountPeriods(samples_, shortest_interval_);
  FinishActivity();
  WarnOfTruncatedStacks(profile_);
  if (profile_.threads.is_full())
    profile_.warnings.emplace_back("too many threads: later ones are unknown; read fewer files");
}

}  // namespace spanprof
