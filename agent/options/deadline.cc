#include "agent/options/deadline.h"

#include <cstdint>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "common/quantity.h"

namespace spanprof::agent {
namespace {

std::optional<Deadline> ParseTimeOfDay(std::string_view text) {
  const std::vector<std::string_view> parts = absl::StrSplit(text, ':');
  if (parts.size() > 3) return std::nullopt;
  uint32_t seconds = 0;
  for (size_t i = 0; i < 3; ++i) {
    uint32_t value = 0;
    if (i < parts.size() && !absl::SimpleAtoi(parts[i], &value)) return std::nullopt;
    if (value >= (i == 0 ? 24U : 60U)) return std::nullopt;
    seconds = (seconds * 60) + value;
  }
  return Deadline{.value = std::chrono::seconds(seconds), .time_of_day = true};
}

}  // namespace

std::optional<Deadline> ParseDeadline(std::string_view text) {
  if (absl::StrContains(text, ':')) return ParseTimeOfDay(text);
  const auto duration = ParseDuration(text, std::chrono::seconds(1));
  return duration ? std::optional(Deadline{.value = *duration}) : std::nullopt;
}

std::chrono::nanoseconds TimeUntil(const Deadline& deadline, std::time_t now) {
  if (!deadline.time_of_day) return deadline.value;
  const auto seconds =
      static_cast<int>(std::chrono::duration_cast<std::chrono::seconds>(deadline.value).count());
  for (int days_ahead = 0;; ++days_ahead) {
    std::tm local{};
    localtime_r(&now, &local);
    local.tm_mday += days_ahead;
    local.tm_hour = seconds / 3600;
    local.tm_min = seconds / 60 % 60;
    local.tm_sec = seconds % 60;
    local.tm_isdst = -1;
    if (const std::time_t then = std::mktime(&local); then > now) {
      return std::chrono::seconds(then - now);
    }
  }
}

}  // namespace spanprof::agent
