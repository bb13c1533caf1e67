#include "cli/commands/why_text.h"

#include <algorithm>
#include <ranges>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "cli/commands/callers_view.h"
#include "cli/render/cause_view.h"
#include "cli/text/format.h"

namespace spanprof {
namespace {

std::string DescribeRequests(const TagFinding& finding) {
  if (finding.slow_count == 0 || finding.slow_count == finding.count)
    return FormatCount(finding.count, "request");
  const auto slow = static_cast<double>(finding.slow_count);
  return absl::StrFormat(
      "%s of %s (%s) took %s or more: %s on average, against %s; %s in all",
      FormatCount(finding.slow_count), FormatCount(finding.count, "request"),
      FormatShare(slow / static_cast<double>(finding.count)),
      FormatDuration(finding.threshold.value_or(0)), FormatDuration(finding.slow_mean),
      FormatDuration(finding.normal_mean),
      FormatChange(slow * static_cast<double>(finding.slow_mean - finding.normal_mean)));
}

std::string NameThreads(const std::vector<std::string>& threads) {
  constexpr size_t kMostNamed = 4;
  std::string names = absl::StrJoin(threads | std::views::take(kMostNamed), ", ");
  if (threads.size() > kMostNamed)
    absl::StrAppend(&names, " and ", FormatCount(threads.size() - kMostNamed), " more");
  return Printable(names);
}

class WhyPrinter {
 public:
  WhyPrinter(const Explanation& explanation, const Timeline& timeline, const WhyOptions& options,
             Output& out)
      : explanation_(explanation), timeline_(timeline), options_(options), out_(out) {}

  void Print() {
    constexpr size_t kMostDeadlocks = 3;
    const std::vector<Deadlock>& deadlocks = explanation_.deadlocks;
    for (const Deadlock& deadlock : deadlocks | std::views::take(kMostDeadlocks))
      PrintDeadlock(deadlock);
    PrintRest(deadlocks.size(), kMostDeadlocks, "more deadlock", "--json");

    // Those that are summed up come last.
    const size_t listed = std::ranges::count(explanation_.tags, false, &TagFinding::summed_up);
    for (const TagFinding& finding :
         explanation_.tags | std::views::take(std::min(listed, options_.limit)))
      PrintFinding(finding);
    PrintRest(listed, options_.limit, "more tag", "--limit");

    for (const StuckThreads& group : explanation_.stuck | std::views::take(options_.limit))
      PrintStuck(group);
    PrintRest(explanation_.stuck.size(), options_.limit, "more stuck group", "--limit");

    if (!explanation_.causes.empty()) {
      out_.Write(
          "Each + is how much more of that time a slow request has than a normal one, on "
          "average.\n");
    } else if (!has_answered_) {
      out_.Write("No cause found.\n");
    }
    PrintNotes(explanation_.notes, out_);
  }

 private:
  static constexpr std::string_view kIndent = "                     ";

  void PrintRest(size_t count, size_t shown, std::string_view noun, std::string_view way) {
    if (count > shown)
      out_.Write(absl::StrCat(FormatCount(count - shown, noun), "; see ", way, "\n\n"));
  }

  // `figures` go in front, and `remark` behind.
  void PrintSite(const TimeSite& site, std::string_view figures, std::string_view remark,
                 bool with_holder = true) {
    has_answered_ = true;
    const bool has_code = site.stack.names().size() > 1 || !site.frame.starts_with('[');
    out_.Write(absl::StrFormat("  %15s  %s", figures, KindName(site.kind)), Style::kHot);
    out_.Write(absl::StrCat(": ", CauseMeaning(site.kind, site.frame), has_code ? " in " : ""));
    if (has_code) out_.Write(Printable(site.frame), Style::kBold);
    out_.Write(absl::StrCat(remark, "\n"));
    if (has_code) PrintStack(site.stack, site.frame, options_.whole_stacks, kIndent, out_);
    PrintCallers(site.callers, kIndent, out_);
    if (site.holder_thread.empty() || !with_holder) return;
    out_.Write(absl::StrCat(kIndent.substr(2), "held by thread ", Printable(site.holder_thread),
                            site.holder_frame.empty() ? "" : " in ", Printable(site.holder_frame),
                            "\n"));
    PrintStack(site.holder, site.holder_frame, options_.whole_stacks, kIndent, out_);
  }

  void PrintDeadlock(const Deadlock& deadlock) {
    constexpr size_t kMostMembers = 8;
    out_.Write("Deadlock", Style::kError);
    out_.Write(absl::StrCat(": ", FormatCount(deadlock.members.size(), "thread"),
                            " have waited for each other's locks for at least ",
                            FormatDuration(deadlock.duration), "\n"));
    for (const StuckThreads& member : deadlock.members | std::views::take(kMostMembers)) {
      out_.Write(absl::StrCat("  ", NameThreads(member.threads), " waits for ",
                              Printable(member.holder_thread), "\n"));
      PrintSite(member, "", "", false);
    }
    out_.Write("\n");
    PrintRest(deadlock.members.size(), kMostMembers, "more thread", "--json");
  }

  void PrintStuck(const StuckThreads& group) {
    out_.Write("Stuck", Style::kBold);
    out_.Write(absl::StrCat(": ", FormatCount(group.threads.size(), "thread"),
                            " in no known request: ", NameThreads(group.threads), "\n"));
    PrintSite(group, FormatDuration(group.duration) + "+",
              group.deadlock ? " (behind a deadlock)" : "");
    out_.Write("\n");
  }

  [[nodiscard]] std::string RemarkOn(const Cause& cause, const TagFinding& finding) const {
    // Thinned samples miss most of the requests that a cause is in.
    if (cause.open) {
      return absl::StrCat(" (",
                          cause.requests == 0 || timeline_.is_thinned()
                              ? "open requests"
                              : FormatCount(cause.requests, "open request"),
                          cause.deadlock ? "; deadlock)" : ")");
    }
    if (cause.requests == 0 || cause.requests >= finding.slow_count) return "";
    if (cause.ExcessWhereSeen() < 2 * timeline_.interval() || timeline_.is_thinned())
      return absl::StrCat(" (seen in ", FormatCount(cause.requests), " of them)");
    return absl::StrCat(" (in ", FormatCount(cause.requests), " of them, ",
                        FormatDuration(cause.ExcessWhereSeen()), " each)");
  }

  void PrintFinding(const TagFinding& finding) {
    out_.Write(Printable(timeline_.profile().spans->tags.Name(finding.tag)), Style::kBold);
    out_.Write(absl::StrCat(": ", DescribeRequests(finding), "\n"));
    if (finding.hung_count != 0)
      out_.Write(absl::StrCat("  ", DescribeHung(finding, timeline_.profile()), "\n"));
    if (!finding.note.empty()) out_.Write(absl::StrCat("  ", finding.note, "\n"));
    for (const Cause& cause : explanation_.causes) {
      if (cause.tag != finding.tag) continue;
      PrintSite(cause,
                absl::StrFormat("%s %4s", FormatChange(static_cast<double>(cause.excess)),
                                FormatShare(cause.share)),
                RemarkOn(cause, finding));
    }
    if (finding.UsualMatters()) PrintUsual(finding);
    out_.Write("\n");
  }

  void PrintUsual(const TagFinding& finding) {
    constexpr size_t kMostParts = 4;
    out_.Write(absl::StrCat("  A usual request takes ", FormatDuration(finding.usual_mean), ":\n"));
    for (const UsualPart& part : finding.usual | std::views::take(kMostParts)) {
      PrintSite(part, absl::StrFormat("%s %4s", FormatDuration(part.time), FormatShare(part.share)),
                "");
    }
  }

  const Explanation& explanation_;
  const Timeline& timeline_;
  const WhyOptions& options_;
  Output& out_;
  bool has_answered_ = false;
};

}  // namespace

void PrintExplanation(const Explanation& explanation, const Timeline& timeline,
                      const WhyOptions& options, Output& out) {
  WhyPrinter(explanation, timeline, options, out).Print();
}

}  // namespace spanprof
