// Unpacking, the JFR reader, the join and every exporter. Small recordings, plain or packed, make
// good seeds, but none is needed.
#include <sys/mman.h>

#include <array>
#include <cstdint>
#include <random>

#include "cli/analysis/span_summary.h"
#include "cli/export/exporters.h"
#include "cli/jfr/unpack.h"
#include "cli/render/tree_view.h"
#include "cli/timeline/span_timeline.h"
#include "cli/why/explain.h"
#include "common/newer_linux.h"
#include "tests/unit/cli/test_recording.h"

namespace spanprof {
namespace {

// One report for each run: all of them together would cost several times the reading.
void Report(SampleSelection& selection, size_t choice) {
  static Output out = Output::Create("/dev/null").value();
  const SampleProfile& profile = selection.profile();
  switch (choice % 7) {
    case 0:
      SummarizeTags(selection);
      break;
    case 1:
      FindSlowest(selection, 3);
      break;
    case 2:
      WriteFolded(profile, true, out);
      break;
    case 3:
      WritePprof(selection, out);
      break;
    case 4:
      WriteChromeTrace(selection, out);
      break;
    default:
      const FrameGroups groups(profile.stacks, {FrameLevel::kLine, true});
      const CallTree tree(profile, groups, choice % 2 == 0);
      PrintTree({tree, groups, profile.unit, 0.05}, out);
  }
}

void ReportOnTime(const ActivitySelection& selection) {
  const Timeline timeline(selection.profile(), [](StackId) { return true; });
  Explain(selection, timeline);
  for (const Span& slow : FindSlowest(selection.spans(), 1))
    BuildSpanTimelines({&slow, 1}, selection.every_span(), timeline);
}

std::shared_ptr<Source> SourceOf(std::string_view bytes) {
  auto source = std::make_shared<Source>("input", FileDescriptor(CreateMemoryFile("input")), 0);
  source->Append(bytes).IgnoreError();
  return source;
}

void ReadAndReport(std::string_view bytes, size_t choice) {
  const std::shared_ptr<Source> source = SourceOf(bytes);
  Filter filter;
  if (const size_t kind = choice % 16; kind < 3)
    filter.event = std::array{"wall", "lock", "alloc"}[kind];
  ReadProgress progress;
  if (choice % 16 >= 13) {
    ActivitySelection selection(filter, progress);
    if (selection.Load({source}).ok()) ReportOnTime(selection);
  } else if (SampleSelection selection(filter, progress); selection.Load({source}).ok()) {
    Report(selection, choice);
  }
}

// Takes the bytes for edits to a valid chunk, so that a run with no seeds gets beyond the header.
std::string Overlay(std::string_view bytes) {
  static const std::string valid = [] {
    std::mt19937 random(1);
    TestChunk chunk(1, 1, random);
    chunk.AddSample(1, 5, 1);
    chunk.AddSample(2, 6, 2);
    chunk.AddSpan(1, 2, 9, "tag");
    chunk.AddSetting("wall", "1");
    chunk.AddWallSamples(1, 2, 8, 4, "STATE_SLEEPING", "a.B.c");
    chunk.AddMonitorWait(1, 3, 5, "a.B.d");
    chunk.AddLockHolder(1, 4, 2);
    chunk.AddGcPause(6, 7);
    chunk.AddOperation({.tag = "request", .id = 1}, 1, 1, 9);
    chunk.AddActivation({.tag = "task", .id = 2, .parent = 1}, 2, 5, 7);
    chunk.AddLink(1, 3, 1, true);
    chunk.AddLink(2, 6, 1, false);
    chunk.AddTruncatedStacks("reason", 1);
    return chunk.Finish();
  }();
  std::string changed = valid;
  for (; bytes.size() >= 3; bytes.remove_prefix(3)) {
    changed[(static_cast<uint8_t>(bytes[0]) << 8 | static_cast<uint8_t>(bytes[1])) %
            changed.size()] = bytes[2];
  }
  return changed;
}

}  // namespace
}  // namespace spanprof

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  // A run's time grows with its input, and the JDK's metadata alone is 100 KB. Without this, a few
  // such seeds and their mutants take nearly all the time.
  constexpr size_t kLargestInput = 32 << 10;
  constexpr int kKeepOutOfCorpus = -1;
  if (size > kLargestInput) return kKeepOutOfCorpus;
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  const bool is_file = size >= spanprof::jfr::ChunkHeader::kSize ||
                       bytes.starts_with(spanprof::jfr::kChunkMagic) ||
                       spanprof::IsPacked(*spanprof::SourceOf(bytes), 0);
  spanprof::ReadAndReport(is_file ? std::string(bytes) : spanprof::Overlay(bytes), size);
  return 0;
}
