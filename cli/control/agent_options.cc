#include "cli/control/agent_options.h"

#include <algorithm>
#include <filesystem>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "absl/time/time.h"
#include "common/other_formats.h"
#include "common/status_macros.h"

namespace spanprof {
namespace {

namespace fs = std::filesystem;

std::vector<std::string_view> Items(std::string_view list) {
  return absl::StrSplit(list, ',', absl::SkipWhitespace());
}

bool IsOption(std::string_view item, std::string_view name) {
  return absl::EqualsIgnoreCase(absl::StripAsciiWhitespace(item.substr(0, item.find('='))), name);
}

absl::StatusOr<std::string> PathOption(std::string_view name, std::string_view typed,
                                       std::string_view folder) {
  typed = absl::StripAsciiWhitespace(typed);
  const std::string path = typed.empty() ? fs::path() : fs::path(folder) / typed;
  if (absl::StrContains(path, ',')) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the path ", path, " has a comma, which separates the agent's options; give one without"));
  }
  return absl::StrCat(",", name, "=", path);
}

}  // namespace

absl::StatusOr<std::string> FindAgentLibrary(Libc libc) {
  std::error_code error;
  const fs::path folder = fs::read_symlink("/proc/self/exe", error).parent_path();
  const fs::path name = fs::path(libc == Libc::kMusl ? "musl" : "") / kAgentName;
  const fs::path installed = folder.parent_path() / "lib" / name;
  for (const fs::path& library : {installed, folder / name}) {
    if (fs::is_regular_file(library, error)) return library.native();
  }
  if (libc == Libc::kMusl) {
    return absl::NotFoundError(absl::StrCat("this JVM runs on musl, and needs the agent ",
                                            installed.native(), "; the packages have it"));
  }
  return absl::NotFoundError(absl::StrCat("cannot find the agent; put it at ", installed.native(),
                                          " or in ", folder.native()));
}

absl::StatusOr<std::string> CurrentFolder() {
  std::error_code error;
  const fs::path folder = fs::current_path(error);
  if (!error) return folder.native();
  return absl::NotFoundError(
      absl::StrCat("cannot use the current folder: ", error.message(), "; change to another"));
}

absl::StatusOr<std::string> FileOption(std::string_view output, std::string_view folder) {
  if (output == "-") {
    return absl::InvalidArgumentError("a recording cannot go to standard output; give -o a file");
  }
  if (const auto command = ConversionCommand("app.jfr", absl::StripAsciiWhitespace(output))) {
    return absl::InvalidArgumentError(absl::StrCat(
        "-o ", output, ": a recording is a JFR file; record to app.jfr, then run: ", *command));
  }
  return PathOption("file", output, absl::StrReplaceAll(folder, {{"%", "%%"}}));
}

absl::StatusOr<std::string> ExpandOutput(std::string_view output, pid_t pid) {
  if (output == "-") return FileOption(output, "");
  if (absl::StrContains(absl::StrReplaceAll(output, {{"%%", ""}, {"%p", ""}, {"%t", ""}}), '%')) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the JVM cannot write ", output, " itself, and then -o takes only %p, %t and %%"));
  }
  const std::string now = absl::FormatTime("%Y%m%d-%H%M%S", absl::Now(), absl::LocalTimeZone());
  return absl::StrReplaceAll(output, {{"%%", "%"}, {"%p", absl::StrCat(pid)}, {"%t", now}});
}

absl::StatusOr<std::string> ExtraOptions(std::string_view interval, std::string_view list,
                                         std::string_view folder) {
  if (absl::StrContains(interval, ',')) {
    return absl::InvalidArgumentError(
        absl::StrCat("bad --interval '", interval, "': expected a duration such as 2.5ms"));
  }
  // What the user gives comes later, and so wins.
  std::string options = HasOption(list, "event") ? "" : ",wall=10ms,lock=10ms,alloc=auto";
  options += ",auto";
  if (!interval.empty()) absl::StrAppend(&options, ",interval=", interval);
  for (const std::string_view item : Items(list)) {
    if (IsOption(item, "file") || IsOption(item, "reply")) {
      return absl::InvalidArgumentError(
          absl::StrCat("spanprof sets '", item,
                       "' itself; take it out of --options, and name the file with -o"));
    }
    if (const size_t equals = item.find('='); IsOption(item, "log") && equals < item.size()) {
      ASSIGN_OR_RETURN(const std::string log, PathOption("log", item.substr(equals + 1), folder));
      options += log;
    } else {
      absl::StrAppend(&options, ",", absl::StripAsciiWhitespace(item));
    }
  }
  return options;
}

absl::StatusOr<std::string> TraceOptions(std::span<const std::string> patterns) {
  std::string options;
  for (const std::string& pattern : patterns) {
    if (absl::StrContains(pattern, ',')) {
      return absl::InvalidArgumentError(absl::StrCat(
          "bad --trace '", pattern,
          "': give each method its own --trace, and a signature as in run(Ljava/lang/String;I)V"));
    }
    absl::StrAppend(&options, ",trace=", pattern);
  }
  return options;
}

bool HasOption(std::string_view list, std::string_view name) {
  return std::ranges::any_of(Items(list), [&](auto item) { return IsOption(item, name); });
}

bool HasPidPattern(std::string_view output) {
  return absl::StrContains(absl::StrReplaceAll(output, {{"%%", "_"}}), "%p");
}

}  // namespace spanprof
