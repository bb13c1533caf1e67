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

int64_t ToNanos(const std::string& setting) {
  return ParseDuration(setting, std::chrono::nanoseconds(1))
      .value_or(std::chrono::nanoseconds(0))
      .count();
}

void AddLosses(const NoteEvents& found, Profile& profile) {
  const auto add = [&](std::string_view kind, uint64_t count, std::string_view explanation) {
    if (count == 0) return;
    LossCount& loss = profile.losses[std::string(kind)];
    loss.count += count;
    loss.explanation = explanation;
  };
  for (const events::Loss& loss : found.losses) add(loss.kind, loss.count, loss.explanation);
  for (const events::DataLoss& loss : found.jdk_losses)
    add("jdk_bytes_lost", loss.bytes, "bytes of events were lost by the JDK's recorder");
  // Our agent writes both events for the same samples.
  if (found.losses.is_declared()) return;
  for (const events::CpuTimeSamplesLost& lost : found.jdk_lost_samples)
    add("jdk_samples_lost", lost.count, "CPU time samples were lost by the JDK's recorder");
}

void WarnOfFallback(const Settings& settings, Profile& profile) {
  constexpr std::string_view kWarning =
      "the stacks were taken by the JVM, not by spanprof's walker: they lack native frames, some "
      "waits are left unexplained, and culprits may be missing; see docs/stacks.md";
  const auto walker = settings.find("walker");
  if (walker != settings.end() && walker->second == "asgct" &&
      std::ranges::count(profile.warnings, kWarning) == 0) {
    profile.warnings.emplace_back(kWarning);
  }
}

}  // namespace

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

ChunkNotes ReadNotes(const NoteEvents& found, Profile& profile) {
  ChunkNotes notes;
  for (const events::JvmInformation& jvm : found.jvms) {
    notes.jvm = {.pid = static_cast<int64_t>(jvm.pid),
                 .version = std::string(jvm.version),
                 .arguments = std::string(jvm.arguments),
                 .command = std::string(jvm.java_arguments)};
    notes.jvm_start_millis = static_cast<int64_t>(jvm.jvm_start);
  }
  if (notes.jvm && !found.hosts.empty()) notes.jvm->host = found.hosts.begin()->name;
  for (const events::SlowThreshold& one : found.slow_thresholds)
    profile.tallies.Add(one, profile.spans->tags);
  for (const events::ActiveSetting& setting : found.settings)
    notes.settings[std::string(setting.name)] = setting.value;
  for (const events::CodeSource& source : found.code_sources)
    profile.stacks.origins.AddSource(std::string(source.location), source.packages,
                                     std::string(source.main_class));
  for (const events::SampledTag& sampled : found.sampled_tags)
    profile.sampled_tags.insert(profile.spans->tags.Intern(found.sampled_tags.Text(sampled.tag)));
  profile.sampled_tags.erase(kUnwantedTag);
  for (const events::SpanThreshold& one : found.span_thresholds) {
    const TagId tag = profile.spans->tags.Intern(std::string(one.tag));
    if (!IsWanted(tag)) continue;
    int64_t& least = profile.span_thresholds[tag];
    least = std::max<int64_t>(least, std::min<uint64_t>(one.threshold, jfr::kMaxNanos));
  }
  for (const events::TruncatedStacks& stacks : found.truncated_stacks) {
    if (stacks.count != 0) profile.truncated_stacks[std::string(stacks.reason)] += stacks.count;
  }
  for (const events::Thinning& more : found.thinning) {
    Thinning& thinning = profile.thinning[std::string(more.source)];
    thinning.due += more.due;
    thinning.taken += more.taken;
  }
  for (const events::Rewriting& event : found.rewriting) profile.rewriting.Add(event);
  profile.rewriting.discarded_code |= found.discarded_code.begin() != found.discarded_code.end();
  AddLosses(found, profile);
  WarnOfFallback(notes.settings, profile);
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
  const uint64_t samples = profile.Count<events::ExecutionSample>() +
                           profile.Count<events::CpuTimeSample>() +
                           profile.Count<events::WallClockSample>();
  if (truncated <= samples / 100) return;
  profile.warnings.push_back(
      absl::StrCat("over 1% of the recording's samples have a truncated stack (",
                   absl::StrJoin(profile.truncated_stacks, ", ", absl::PairFormatter(": ")), ")"));
}

}  // namespace spanprof
