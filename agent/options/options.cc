#include "agent/options/options.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "agent/options/foreign_options.h"
#include "common/quantity.h"

namespace spanprof {
namespace {

using namespace std::chrono_literals;

template <typename T>
using Word = std::pair<std::string_view, T>;

constexpr auto kActions = std::to_array<Word<Action>>({{"start", Action::kStart},
                                                       {"stop", Action::kStop},
                                                       {"dump", Action::kDump},
                                                       {"status", Action::kStatus},
                                                       {"version", Action::kVersion}});
constexpr auto kClocks = std::to_array<Word<ClockSource>>(
    {{"tsc", ClockSource::kCounter}, {"monotonic", ClockSource::kMonotonic}});
constexpr auto kWalkers = std::to_array<Word<WalkerChoice>>({{"own", WalkerChoice::kOwn},
                                                             {"asgct", WalkerChoice::kAsgct},
                                                             {"compare", WalkerChoice::kCompare}});
// async-profiler's ways to get native frames all mean ours.
constexpr auto kNativeStackModes = std::to_array<Word<bool>>(
    {{"no", false}, {"dwarf", true}, {"fp", true}, {"vm", true}, {"vmx", true}});
constexpr auto kLogLevels = std::to_array<Word<LogLevel>>({{"trace", LogLevel::kInfo},
                                                           {"debug", LogLevel::kInfo},
                                                           {"info", LogLevel::kInfo},
                                                           {"warn", LogLevel::kWarning},
                                                           {"error", LogLevel::kError},
                                                           {"none", LogLevel::kNone}});

template <typename T, size_t N>
std::optional<T> Choose(const std::array<Word<T>, N>& words, std::string_view text) {
  for (const auto& [word, value] : words) {
    if (absl::EqualsIgnoreCase(word, text)) return value;
  }
  return std::nullopt;
}

std::optional<int> ParseInteger(std::string_view text) {
  int value = 0;
  return absl::SimpleAtoi(text, &value) ? std::optional(value) : std::nullopt;
}

template <typename T, typename Bound>
std::optional<T> Within(std::optional<T> value, Bound low, Bound high) {
  return value && *value >= T(low) && *value <= T(high) ? value : std::nullopt;
}

constexpr std::chrono::nanoseconds kDefaultWallInterval = 10ms;
constexpr std::chrono::nanoseconds kDefaultLockThreshold = 10ms;
constexpr std::string_view kExpectedInterval =
    "a duration from 100us to 1h, such as 10ms (a bare number is nanoseconds)";

std::optional<std::chrono::nanoseconds> ParseInterval(std::string_view text) {
  return Within<std::chrono::nanoseconds, std::chrono::microseconds>(ParseDuration(text, 1ns),
                                                                     100us, 1h);
}

// Signals that neither the kernel's faults nor the JVM nor job control have a use for.
std::optional<int> ParseSignal(std::string_view text) {
  // async-profiler takes "cpu/wall"; only the first concerns us.
  const std::optional<int> signal = ParseInteger(text.substr(0, text.find('/')));
  for (const int usable : {SIGVTALRM, SIGPROF, SIGALRM, SIGUSR1, SIGSTKFLT, SIGPWR, SIGIO}) {
    if (signal == usable) return signal;
  }
  return Within(signal, SIGRTMIN, SIGRTMAX);
}

std::optional<Deadline> ParseLimit(std::string_view text) {
  const std::optional<Deadline> deadline = ParseDeadline(text);
  return deadline && (deadline->time_of_day || deadline->value >= 100ms) ? deadline : std::nullopt;
}

std::optional<std::string> ParsePath(std::string_view text) {
  return text.empty() ? std::nullopt : std::optional<std::string>(text);
}

class Parser {
 public:
  ParsedOptions Parse(std::string_view text) && {
    for (const std::string_view item : absl::StrSplit(text, ',', absl::SkipWhitespace())) {
      const std::pair<std::string_view, std::string_view> parts =
          absl::StrSplit(item, absl::MaxSplits('=', 1));
      item_ = absl::StripAsciiWhitespace(item);
      value_ = absl::StripAsciiWhitespace(parts.second);
      const std::string name = absl::AsciiStrToLower(absl::StripAsciiWhitespace(parts.first));
      if (ParseFlag(name) || ParseSamplingOption(name) || ParseOutputOption(name)) continue;
      if (IsForeignOption(name)) {
        Ignore();
      } else {
        Fail(absl::StrCat("unknown option '", item_, "'; see docs/agent.md for the list"));
      }
    }
    ApplyEvents();
    CheckOutputFormat();
    return std::move(result_);
  }

 private:
  bool ParseFlag(std::string_view name) {
    if (const std::optional<Action> action = Choose(kActions, name)) {
      if (options_.action != Action::kNone && options_.action != *action) {
        Fail(absl::StrCat("'", name, "' is a second action; give one at a time"));
      }
      options_.action = *action;
      return true;
    }
    if (name == "cputime") {
      options_.cpu_time_events = true;
    } else if (name == "quiet") {
      options_.log_level = std::max(options_.log_level, std::optional(LogLevel::kWarning));
    } else if (name == "jfr") {
      jfr_requested_ = true;
    } else {
      return false;
    }
    if (!value_.empty()) Fail(absl::StrCat("bad option '", item_, "': ", name, " takes no value"));
    return true;
  }

  bool ParseSamplingOption(std::string_view name) {
    if (name == "event") {
      ParseEvent();
    } else if (name == "interval") {
      Set(options_.interval, ParseInterval(value_), kExpectedInterval);
    } else if (name == "wall") {
      SetOrSwitch(options_.wall, ParseInterval(value_), kDefaultWallInterval, kExpectedInterval);
    } else if (name == "lock") {
      SetOrSwitch(
          options_.lock,
          Within<std::chrono::nanoseconds, std::chrono::hours>(ParseDuration(value_, 1ns), 0h, 1h),
          kDefaultLockThreshold, "a duration up to 1h, such as 1ms (a bare number is nanoseconds)");
    } else if (name == "jstackdepth") {
      Set(options_.max_depth, Within(ParseInteger(value_), 1, 32768), "a number from 1 to 32768");
    } else if (name == "cstack") {
      ParseNativeStackMode();
    } else if (name == "walker") {
      Set(options_.walker, Choose(kWalkers, value_), "own, asgct or compare");
    } else if (name == "signal") {
      Set(options_.signal, ParseSignal(value_),
          "the number of a signal that the JVM does not use, such as 26, 27 or 40");
    } else if (name == "clock") {
      Set(options_.clock, Choose(kClocks, value_), "tsc or monotonic");
    } else if (name == "timeout" || name == "loop") {
      Set(name == "loop" ? options_.loop : options_.timeout, ParseLimit(value_),
          "a duration of 100ms or more, such as 30s, or a time of day as hh:mm:ss");
    } else {
      return false;
    }
    return true;
  }

  bool ParseOutputOption(std::string_view name) {
    if (name == "file") {
      Set(options_.file, ParsePath(value_), "a path (with jcmd, quote the options: '\"a=1,b=2\"')");
    } else if (name == "log" || name == "reply") {
      Set(name == "log" ? options_.log_file : options_.reply_file, ParsePath(value_), "a path");
    } else if (name == "loglevel") {
      Set(options_.log_level, Choose(kLogLevels, value_), "debug, info, warn, error or none");
    } else if (name == "chunksize") {
      Set(options_.chunk_size, Within(ParseSize(value_), 64 << 10, 1 << 30),
          "a size from 64k to 1g");
    } else if (name == "chunktime") {
      Set(options_.chunk_time,
          Within<std::chrono::nanoseconds, std::chrono::seconds>(ParseDuration(value_, 1s), 1s,
                                                                 8760h),
          "a duration from 1s to 365d");
    } else if (name == "memlimit") {
      Set(options_.memory_limit,
          Within<uint64_t, uint64_t>(ParseSize(value_), 1 << 20, 64ULL << 30),
          "a size from 1m to 64g");
    } else {
      return false;
    }
    return true;
  }

  void ParseEvent() {
    const std::string event = absl::AsciiStrToLower(value_);
    if (event == "cpu" || event == "ctimer" || event == "itimer") {
      cpu_event_ = true;
    } else if (event == "wall") {
      options_.wall_all_threads = true;
    } else if (event == "lock") {
      lock_event_ = true;
    } else if (IsForeignEvent(event)) {
      Ignore();
    } else {
      FailValue("cpu, wall or lock (with jcmd, quote the options: '\"a=1,b=2\"')");
    }
  }

  // Naming an event other than cpu turns CPU samples off, and interval= then applies to wall.
  void ApplyEvents() {
    options_.cpu = cpu_event_ || (!options_.wall_all_threads && !lock_event_);
    if (lock_event_ && !options_.lock) options_.lock = kDefaultLockThreshold;
    if (!options_.wall_all_threads) return;
    if (!options_.wall) options_.wall = options_.interval;
    if (!options_.cpu) options_.interval = *options_.wall;
  }

  void SetOrSwitch(std::optional<std::chrono::nanoseconds>& field,
                   std::optional<std::chrono::nanoseconds> value, std::chrono::nanoseconds plain,
                   std::string_view expected) {
    if (absl::EqualsIgnoreCase(value_, "off")) return field.reset();
    Set(field, item_.find('=') == std::string_view::npos ? plain : value,
        absl::StrCat(expected, ", or off"));
  }

  void ParseNativeStackMode() {
    if (absl::EqualsIgnoreCase(value_, "lbr")) return Ignore();
    Set(options_.native_frames, Choose(kNativeStackModes, value_), "no or dwarf");
  }

  void CheckOutputFormat() {
    const bool writes_text =
        options_.action == Action::kStatus || options_.action == Action::kVersion;
    if (writes_text || jfr_requested_) return;
    if (const auto command = ConversionCommandFor(options_.file)) {
      Fail(absl::StrCat("file=", options_.file, ": the agent writes JFR only; record to app.jfr",
                        " and then run: ", *command));
    }
  }

  template <typename Field, typename Value>
  void Set(Field& field, const std::optional<Value>& value, std::string_view expected) {
    if (value) {
      field = *value;
    } else {
      FailValue(expected);
    }
  }

  void Ignore() {
    std::string warning =
        absl::StrCat("ignoring '", item_, "': spanprof lacks this async-profiler option");
    if (std::ranges::count(result_.warnings, warning) == 0) {
      result_.warnings.push_back(std::move(warning));
    }
  }

  void FailValue(std::string_view expected) {
    Fail(absl::StrCat("bad value in '", item_, "': expected ", expected));
  }

  void Fail(const std::string& message) {
    result_.status.Update(absl::InvalidArgumentError(message));
  }

  ParsedOptions result_;
  Options& options_ = result_.options;
  std::string_view item_;
  std::string_view value_;
  bool jfr_requested_ = false;
  bool cpu_event_ = false;
  bool lock_event_ = false;
};

}  // namespace

ParsedOptions ParseOptions(std::string_view text) { return Parser().Parse(text); }

}  // namespace spanprof
