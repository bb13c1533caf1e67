#include "cli/render/amounts.h"

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "cli/text/format.h"

namespace spanprof {

std::string FormatValue(int64_t value, Unit unit) {
  if (unit == Unit::kNone) return "-";
  return unit == Unit::kBytes ? FormatBytes(value) : FormatDuration(value);
}

std::string FormatLoss(const LossCount& loss) {
  const std::string text = absl::StrCat(FormatCount(loss.count), " ", loss.explanation);
  return loss.count != 1
             ? text
             : absl::StrReplaceAll(text,
                                   {{"s were ", " was "}, {"1 times", "1 time"}, {"they ", "it "}});
}

}  // namespace spanprof
