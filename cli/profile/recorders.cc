#include "cli/profile/recorders.h"

#include <algorithm>
#include <cstdlib>
#include <ranges>

namespace spanprof {
namespace {

constexpr int64_t kNanosPerMilli = 1'000'000;
// A chunk begins when the one before it ends, but for rounding.
constexpr int64_t kMaxGap = kNanosPerMilli;
// Of the wall clock against a recorder's ticks.
constexpr int64_t kMaxDrift = 1'000'000'000;
// The JDK dates a JVM from the end of its initialization, and others from the start of its process.
constexpr int64_t kMaxStartupMillis = 120'000;
// Keeps the time linear in the number of JVMs.
constexpr size_t kMaxCandidates = 64;

jfr::TickClock ClockOf(const jfr::ChunkHeader& header) {
  return {.origin_nanos = header.start_nanos,
          .origin_ticks = header.start_ticks,
          .nanos_per_tick = 1e9 / static_cast<double>(header.ticks_per_second)};
}

bool RunsOn(const jfr::ChunkHeader& header, const jfr::TickClock& clock) {
  return clock.nanos_per_tick == ClockOf(header).nanos_per_tick &&
         std::abs(clock.ToNanos(header.start_ticks) - header.start_nanos) <= kMaxDrift;
}

int64_t JvmStartOf(const ChunkNotes& notes) {
  return std::clamp<int64_t>(notes.jvm_start_millis, 0, jfr::kMaxNanos / kNanosPerMilli);
}

}  // namespace

Recorder RecorderOf(const jfr::Metadata& metadata) {
  const auto is_own = [](const jfr::Type& type) { return type.name.starts_with("spanprof."); };
  if (std::ranges::any_of(metadata.types(), is_own)) return Recorder::kAgent;
  // The JDK declares all its events, whether they are on or not.
  return metadata.Find("jdk.GarbageCollection") != nullptr ? Recorder::kJdk
                                                           : Recorder::kOtherProfiler;
}

Recorders::Placement Recorders::Place(const jfr::Chunk& chunk, const ChunkScan& scan,
                                      ChunkNotes& notes) {
  const NewChunk incoming{
      .chunk = chunk, .scan = scan, .notes = notes, .recorder = RecorderOf(*scan.metadata)};
  const size_t number = last_in_file_[chunk.source.get()] = ProcessOf(incoming);
  if (number == processes_.size()) processes_.emplace_back();
  Process& process = processes_[number];
  if (notes.jvm) by_pid_and_start_.try_emplace({notes.jvm->pid, JvmStartOf(notes)}, number);
  if (notes.jvm && !process.jvm) {
    process.jvm = profile_.jvms.size();
    profile_.jvms.push_back(*notes.jvm);
  }

  std::optional<Series>& series = process.series[static_cast<size_t>(incoming.recorder)];
  // A new recording states all its settings, among them the event, even where it follows at once.
  if (series && Continues(incoming, number) && !notes.settings.contains("event")) {
    notes.settings.merge(series->settings);
    ApplySettings(notes.settings, notes);
  }
  // Recorders read the wall clock anew for each chunk or file, and it drifts against their ticks.
  // One mapping for all keeps a span and the samples of an earlier chunk in step.
  const jfr::ChunkHeader& header = chunk.header;
  const jfr::TickClock clock =
      series && RunsOn(header, series->clock) ? series->clock : ClockOf(header);
  const int64_t end = std::min(header.start_nanos + header.duration_nanos, jfr::kMaxNanos);
  series = {.clock = clock, .end = end, .settings = notes.settings};
  process.end = std::max(process.end, end);
  by_chunk_end_.emplace(end, number);
  return {.process = number, .recorder = incoming.recorder, .clock = clock};
}

size_t Recorders::ProcessOf(const NewChunk& incoming) {
  const std::optional<JvmDescription>& jvm = incoming.notes.jvm;
  if (jvm) {
    const auto known = by_pid_and_start_.find({jvm->pid, JvmStartOf(incoming.notes)});
    if (known != by_pid_and_start_.end()) return known->second;
    if (const auto found = FindByDescription(incoming)) return *found;
  }
  if (const auto found = FindContinued(incoming)) return *found;
  if (const auto found = FindByThreads(incoming)) return *found;
  const auto last = last_in_file_.find(incoming.chunk.source.get());
  if (!jvm && last != last_in_file_.end() &&
      CompareThreads(incoming.scan.thread_pool->Ids(*incoming.scan.constants), last->second) >= 0) {
    return last->second;
  }
  return processes_.size();
}

std::optional<size_t> Recorders::FindContinued(const NewChunk& incoming) const {
  const int64_t start = incoming.chunk.header.start_nanos;
  const std::ranges::subrange near(by_chunk_end_.lower_bound(start - kMaxGap),
                                   by_chunk_end_.upper_bound(start + kMaxGap));
  std::optional<size_t> best;
  int64_t least_gap = kMaxGap + 1;
  for (const auto& [end, process] : std::views::take(near, kMaxCandidates)) {
    const bool named_otherwise = incoming.notes.jvm && processes_[process].jvm;
    if (named_otherwise || std::abs(end - start) >= least_gap || !Continues(incoming, process))
      continue;
    best = process;
    least_gap = std::abs(end - start);
  }
  return best;
}

bool Recorders::Continues(const NewChunk& incoming, size_t process) const {
  const jfr::ChunkHeader& header = incoming.chunk.header;
  const auto& series = processes_[process].series[static_cast<size_t>(incoming.recorder)];
  return series && std::abs(series->end - header.start_nanos) <= kMaxGap &&
         RunsOn(header, series->clock);
}

// The same JVM, as another recorder has described it. In containers, many have the same pid.
std::optional<size_t> Recorders::FindByDescription(const NewChunk& incoming) const {
  const JvmDescription& jvm = *incoming.notes.jvm;
  const int64_t start = JvmStartOf(incoming.notes);
  const std::ranges::subrange near(
      by_pid_and_start_.lower_bound({jvm.pid, start - kMaxStartupMillis}),
      by_pid_and_start_.upper_bound({jvm.pid, start + kMaxStartupMillis}));
  if (near.empty()) return std::nullopt;
  const std::vector<ThreadIds> threads = incoming.scan.thread_pool->Ids(*incoming.scan.constants);
  std::optional<size_t> best;
  std::pair<int64_t, int64_t> best_fit;
  for (const auto& [key, number] : std::views::take(near, kMaxCandidates)) {
    const Process& process = processes_[number];
    if (process.series[static_cast<size_t>(incoming.recorder)] ||
        process.end / kNanosPerMilli < start)
      continue;
    const std::pair fit(CompareThreads(threads, number), -std::abs(key.second - start));
    // Recorders differ in how they spell a command, so threads that agree outweigh it.
    if (fit.first < 0 || (fit.first == 0 && profile_.jvms[*process.jvm].command != jvm.command))
      continue;
    if (!best || fit > best_fit) best = number, best_fit = fit;
  }
  return best;
}

// For a recording that does not describe its JVM, as the JDK's does not with only one event on.
std::optional<size_t> Recorders::FindByThreads(const NewChunk& incoming) const {
  std::optional<std::vector<ThreadIds>> threads;
  std::optional<size_t> best;
  int64_t best_fit = 0;
  for (size_t number = processes_.size() - std::min(processes_.size(), kMaxCandidates);
       number < processes_.size(); ++number) {
    const Process& process = processes_[number];
    if (incoming.notes.jvm && process.jvm) continue;
    // One recorder's chunks do not overlap within a JVM.
    const auto& series = process.series[static_cast<size_t>(incoming.recorder)];
    if (series && series->end > incoming.chunk.header.start_nanos + kMaxGap) continue;
    if (!threads) threads = incoming.scan.thread_pool->Ids(*incoming.scan.constants);
    if (const int64_t fit = CompareThreads(*threads, number); fit > best_fit)
      best = number, best_fit = fit;
  }
  return best;
}

int64_t Recorders::CompareThreads(std::span<const ThreadIds> threads, size_t process) const {
  int64_t balance = 0;
  for (const ThreadIds& thread : threads) {
    if (const int64_t os_id = profile_.threads.OsIdOf(process, thread.java_id))
      balance += os_id == thread.os_id ? 1 : -1;
  }
  return balance;
}

}  // namespace spanprof
