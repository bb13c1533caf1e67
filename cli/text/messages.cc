#include "cli/text/messages.h"

#include <unistd.h>

#include "absl/strings/str_cat.h"
#include "cli/text/format.h"
#include "cli/text/output.h"

namespace spanprof {
namespace {

void Print(std::string_view label, Style style, std::string_view message) {
  WriteAll(STDERR_FILENO,
           absl::StrCat("spanprof: ", Styled(label, style, WantsColour(STDERR_FILENO)),
                        Printable(message), "\n"));
}

}  // namespace

void PrintNote(std::string_view message) { Print("", Style::kPlain, message); }
void PrintWarning(std::string_view message) { Print("warning: ", Style::kWarning, message); }
void PrintError(std::string_view message) { Print("error: ", Style::kError, message); }

}  // namespace spanprof
