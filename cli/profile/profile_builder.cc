#include "cli/profile/profile_builder.h"

#include <algorithm>
#include <cstdlib>
#include <tuple>

#include "cli/profile/sample_weights.h"

namespace spanprof {
namespace {

SpanLayout::Role RoleOfType(std::string_view type) {
  if (type == kOperationEvent) return SpanLayout::Role::kOperation;
  if (type == kActivationEvent) return SpanLayout::Role::kActivation;
  return type == kLinkEvent ? SpanLayout::Role::kLink : SpanLayout::Role::kSpan;
}

}  // namespace

void ProfileBuilder::Add(const jfr::Chunk& chunk, ChunkScan scan) {
  for (std::string& warning : scan.warnings) profile_.warnings.push_back(std::move(warning));
  if (scan.metadata == nullptr) return;
  const jfr::ChunkHeader& header = chunk.header;
  if (profile_.chunk_count++ == 0) profile_.start = header.start_nanos;
  profile_.end =
      std::max(profile_.end, std::min(header.start_nanos + header.duration_nanos, jfr::kMaxNanos));
  for (const jfr::Type& type : scan.metadata->types()) {
    if (const uint64_t count = scan.counts[type.index])
      profile_.event_counts[std::string(type.declared_name)] += count;
  }

  const ChunkNotes notes = ReadNotes(chunk, scan, profile_);
  const size_t process = ProcessOf(chunk, notes);
  Context context{.constants = *scan.constants,
                  .process = process,
                  .clock = ClockFor(header, process),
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

// A chunk that does not name its JVM belongs to the same one as the chunk before it in its file.
size_t ProfileBuilder::ProcessOf(const jfr::Chunk& chunk, const ChunkNotes& notes) {
  size_t& process = last_process_.try_emplace(chunk.source.get(), clocks_.size()).first->second;
  if (notes.jvm) {
    const auto [entry, added] =
        process_by_start_.try_emplace({notes.jvm->pid, notes.jvm_start_millis}, clocks_.size());
    if (added) profile_.jvms.push_back(*notes.jvm);
    process = entry->second;
  }
  if (process == clocks_.size()) clocks_.emplace_back();
  return process;
}

// Writers read the wall clock anew for each chunk or file, and it drifts against their ticks. One
// mapping for the whole process keeps a span and the samples of an earlier chunk in step.
jfr::TickClock ProfileBuilder::ClockFor(const jfr::ChunkHeader& header, size_t process) {
  constexpr int64_t kMaxDrift = 1'000'000'000;
  const jfr::TickClock own{.origin_nanos = header.start_nanos,
                           .origin_ticks = header.start_ticks,
                           .nanos_per_tick = 1e9 / static_cast<double>(header.ticks_per_second)};
  std::optional<jfr::TickClock>& shared = clocks_[process];
  if (!shared || shared->nanos_per_tick != own.nanos_per_tick ||
      std::abs(shared->ToNanos(header.start_ticks) - header.start_nanos) > kMaxDrift) {
    shared = own;
  }
  return *shared;
}

void ProfileBuilder::AddSamples(Context& context, std::vector<SampleGroup>& groups,
                                const ChunkNotes& notes) {
  KeepSamplesOfKind(groups, notes, context.constants, context.stacks);
  for (const SampleGroup& group : groups) {
    const Scale scale(group, notes, context.clock);
    unit_ = unit_.value_or(scale.unit()) == scale.unit() ? scale.unit() : Unit::kNone;
    if (scale.interval() > 0) shortest_interval_ = std::min(shortest_interval_, scale.interval());
    for (const RawSample& raw : group.samples) {
      const Weight weight = scale.Weigh(raw);
      profile_.samples.push_back({.time = context.clock.ToNanos(raw.ticks),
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
  profile_.unit = unit_.value_or(Unit::kNone);
  std::ranges::sort(profile_.samples, {}, [](const Sample& sample) {
    return std::tuple(sample.thread, sample.time, sample.stack);
  });
  CountPeriods(profile_.samples, shortest_interval_);
  FinishActivity();
  WarnOfTruncatedStacks(profile_);
  if (profile_.threads.is_full())
    profile_.warnings.emplace_back("too many threads: later ones are unknown; read fewer files");
}

}  // namespace spanprof
