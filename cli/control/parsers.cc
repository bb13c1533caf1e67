#include "cli/control/parsers.h"

#include <algorithm>
#include <array>
#include <csignal>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace spanprof {
namespace {

using Pieces = std::vector<std::string_view>;

Pieces Split(std::string_view text, std::string_view separators) {
  return absl::StrSplit(text, absl::ByAnyChar(separators), absl::SkipEmpty());
}

std::string_view At(const Pieces& pieces, size_t index) {
  return index < pieces.size() ? pieces[index] : "";
}

}  // namespace

std::optional<ProcessStatus> ParseProcessStatus(std::string_view text) {
  const Pieces lines = Split(text, "\n");
  const auto field = [&](std::string_view key) -> std::string_view {
    for (std::string_view line : lines) {
      if (absl::ConsumePrefix(&line, key)) return absl::StripAsciiWhitespace(line);
    }
    return "";
  };
  ProcessStatus status;
  if (field("State:").empty() || !absl::SimpleAtoi(field("Tgid:"), &status.process) ||
      !absl::SimpleAtoi(At(Split(field("Uid:"), "\t"), 1), &status.uid) ||
      !absl::SimpleAtoi(At(Split(field("Gid:"), "\t"), 1), &status.gid)) {
    return std::nullopt;
  }
  status.name = field("Name:");
  status.state = field("State:").front();
  if (uint64_t caught = 0; absl::SimpleHexAtoi(field("SigCgt:"), &caught)) {
    status.catches_sigquit = (caught >> (SIGQUIT - 1) & 1) != 0;
  }
  const Pieces pids = Split(field("NSpid:"), "\t");
  if (pids.empty() || !absl::SimpleAtoi(pids.back(), &status.inner_pid)) {
    status.inner_pid = status.process;
  }
  return status;
}

std::optional<uint64_t> ParseStartTicks(std::string_view text) {
  constexpr size_t kIndexAfterName = 19;
  uint64_t ticks = 0;
  // The name may hold spaces and parentheses.
  const Pieces fields = Split(text.substr(text.rfind(')') + 1), " ");
  if (!absl::SimpleAtoi(At(fields, kIndexAfterName), &ticks)) return std::nullopt;
  return ticks;
}

std::optional<uint64_t> ParseFigure(std::string_view text, std::string_view key) {
  for (const std::string_view line : Split(text, "\n")) {
    const Pieces words = Split(line, " ");
    if (uint64_t figure = 0; At(words, 0) == key && absl::SimpleAtoi(At(words, 1), &figure))
      return figure;
  }
  return std::nullopt;
}

Mappings ParseMappings(std::string_view text) {
  Mappings mappings;
  bool openj9 = false;  // which also has a libjvm.so
  for (const std::string_view line : Split(text, "\n")) {
    const size_t path_start = line.find('/');
    if (path_start == std::string_view::npos) continue;
    const std::string_view path = absl::StripSuffix(line.substr(path_start), " (deleted)");
    const std::string_view name = path.substr(path.rfind('/') + 1);
    if (absl::StrContains(path, "/hsperfdata_")) mappings.perf_data_files.emplace_back(path);
    // A debugger or a linker maps libraries too, but not to run them.
    if (!absl::StrContains(line.substr(0, path_start), "xp ")) continue;
    mappings.hotspot |= name == "libjvm.so";
    mappings.agent |= name.starts_with("libspanprof") && absl::StrContains(name, ".so");
    // musl is one file, which is its own loader. Debian names it by its folder.
    if (name.starts_with("ld-musl-") || path.ends_with("-linux-musl/libc.so"))
      mappings.libc = Libc::kMusl;
    openj9 |= name.starts_with("libj9vm");
  }
  mappings.hotspot &= !openj9;
  return mappings;
}

PerfData ParsePerfData(std::string_view bytes) {
  constexpr size_t kAccessibleOffset = 7;
  constexpr size_t kLongestPadding = 8;
  // A text follows its name's padding.
  const auto text_of = [&](std::string_view name) {
    const size_t found = bytes.find(name);
    const std::string_view rest =
        found == std::string_view::npos ? "" : bytes.substr(found + name.size());
    const size_t start = rest.find_first_not_of('\0');
    return start > kLongestPadding ? "" : rest.substr(start, rest.find('\0', start) - start);
  };
  PerfData data;
  data.started = bytes.size() > kAccessibleOffset && bytes[kAccessibleOffset] != 0;
  data.attach_disabled = text_of("sun.rt.jvmCapabilities").starts_with('0');
  data.program = At(Split(text_of("sun.rt.javaCommand"), " "), 0);
  return data;
}

std::string ParseJavaProgram(std::string_view command_line) {
  // The launcher's options whose value is the next word.
  constexpr auto kTakeValue = std::to_array<std::string_view>(
      {"-cp", "-classpath", "--class-path", "-p", "--module-path", "--upgrade-module-path",
       "--add-modules", "--enable-native-access", "--limit-modules", "--add-exports", "--add-opens",
       "--add-reads", "--patch-module", "--source"});
  const Pieces words = absl::StrSplit(command_line, '\0');
  if (words[0] != "java" && !words[0].ends_with("/java")) return "";
  for (size_t index = 1; index < words.size() && !words[index].starts_with('@'); ++index) {
    std::string_view word = words[index];
    if (absl::ConsumePrefix(&word, "--module=") || !word.starts_with('-')) return std::string(word);
    index += std::ranges::count(kTakeValue, word);
  }
  return "";
}

LoadResult ParseLoadResult(std::string_view text) {
  Pieces lines = Split(text, "\n");
  // From JDK 21 the status is 0 even if the library was not loaded. JDK 8 gives a bare code.
  if (int code = 0; At(lines, 0) == "0" &&
                    absl::SimpleAtoi(absl::StripPrefix(At(lines, 1), "return code: "), &code)) {
    return {.agent_code = code, .complaint = ""};
  }
  if (!lines.empty()) lines.erase(lines.begin());
  return {.agent_code = std::nullopt, .complaint = absl::StrJoin(lines, " ")};
}

AgentReply ParseAgentReply(std::string_view text) {
  AgentReply reply;
  for (std::string_view line : Split(text, "\n")) {
    absl::ConsumePrefix(&line, "spanprof: ");
    if (absl::ConsumePrefix(&line, "error: ")) {
      reply.error = line;
    } else if (absl::ConsumePrefix(&line, "warning: ")) {
      reply.warnings.emplace_back(line);
    } else {
      reply.notes.emplace_back(line);
    }
  }
  return reply;
}

std::optional<RecordingSummary> ParseSummary(std::string_view note, std::string_view prefix) {
  if (!absl::ConsumePrefix(&note, prefix)) return std::nullopt;
  const size_t figures = note.rfind(" (");
  if (figures == std::string_view::npos) return std::nullopt;
  RecordingSummary summary{.file = std::string(note.substr(0, figures))};
  const Pieces words = Split(note.substr(figures), " (),");
  if (At(words, 1) != "samples" || !absl::SimpleAtoi(At(words, 0), &summary.samples) ||
      At(words, 3) != "spans" || !absl::SimpleAtoi(At(words, 2), &summary.spans)) {
    return std::nullopt;
  }
  return summary;
}

}  // namespace spanprof
