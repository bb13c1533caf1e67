#include "cli/render/amounts.h"

#include <cmath>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "cli/text/format.h"

namespace spanprof {

std::string FormatValue(int64_t value, Unit unit) {
  if (unit == Unit::kNone) return "-";
  return unit == Unit::kBytes ? FormatBytes(value) : FormatDuration(value);
}

std::string FormatShare(double share) {
  if (share > 0 && share < 0.001) return "<0.1%";
  return absl::StrFormat("%.*f%%", share > 0 && share < 0.0995 ? 1 : 0, share * 100);
}

std::string FormatPercent(double share) { return absl::StrFormat("%.1f%%", 100 * share); }

std::string FormatChange(double nanos) {
  return absl::StrCat(nanos < 0 ? "-" : "+", FormatDuration(jfr::ClampNanos(std::abs(nanos))));
}

std::string FormatLoss(const LossCount& loss) {
  const std::string text = absl::StrCat(FormatCount(loss.count), " ", loss.explanation);
  return loss.count != 1
             ? text
             : absl::StrReplaceAll(text,
                                   {{"s were ", " was "}, {"1 times", "1 time"}, {"they ", "it "}});
}

}  // namespace spanprof
