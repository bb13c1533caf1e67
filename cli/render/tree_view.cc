#include "cli/render/tree_view.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "cli/render/amounts.h"
#include "cli/render/frame_labels.h"
#include "cli/text/format.h"

namespace spanprof {
namespace {

using Fork = CallTree::Fork;

// Measures parts of one tree against its whole.
class Shares {
 public:
  Shares(const TreeView& view, const Weight& whole)
      : view_(view), whole_(static_cast<double>(std::max<int64_t>(whole.amount(view.unit), 1))) {}

  [[nodiscard]] double Of(const Weight& weight) const {
    return static_cast<double>(weight.amount(view_.unit)) / whole_;
  }
  [[nodiscard]] bool Shows(const Weight& weight) const { return Of(weight) >= view_.least_share; }

 private:
  const TreeView& view_;
  double whole_;
};

class TreePrinter {
 public:
  TreePrinter(const TreeView& view, const Weight& whole, Output& out)
      : view_(view),
        shares_(view, whole),
        labels_(view.groups),
        out_(out),
        count_width_(std::max<size_t>(FormatCount(whole.count).size(), 7)) {}

  void PrintHeading() {
    const char* value = view_.unit == Unit::kBytes ? "bytes" : "time";
    out_.Write(Figures("share", "samples", value) + "frame", Style::kBold);
    out_.Write("\n");
  }

  void Print(Fork fork, const std::string& indent) {
    const size_t shown = std::ranges::count_if(fork.branches, [&](const CallTree::Branch& branch) {
      return shares_.Shows(branch.first.weight);
    });
    Weight rest;
    for (size_t i = shown; i < fork.branches.size(); ++i) rest += fork.branches[i].first.weight;
    const bool sums_rest = shown < fork.branches.size() && shares_.Shows(rest);
    const size_t lines = shown + (sums_rest ? 1 : 0);
    for (size_t i = 0; i < shown; ++i) {
      const bool alone = lines == 1;
      const bool last = i + 1 == lines;
      const std::string inner = alone ? indent : indent + (last ? "  " : "│ ");
      CallTree::Run run = view_.tree.Follow(std::move(fork.branches[i]));
      for (const CallTree::Frame& frame : run.frames) {
        if (!shares_.Shows(frame.weight)) break;
        const bool opens = !alone && &frame == &run.frames.front();
        PrintLine(frame.weight, opens ? indent + (last ? "└ " : "├ ") : inner,
                  labels_.Of(frame.group));
      }
      Print(std::move(run.end), inner);
    }
    if (sums_rest)
      PrintLine(rest, indent + "└ ",
                absl::StrCat("(", FormatCount(fork.branches.size() - shown), " smaller branches)"));
  }

 private:
  [[nodiscard]] std::string Figures(std::string_view share, std::string_view count,
                                    std::string_view value) const {
    return absl::StrFormat("%6s  %*s  %s", share, count_width_, count,
                           view_.unit == Unit::kNone ? "" : absl::StrFormat("%8s  ", value));
  }

  void PrintLine(const Weight& weight, std::string_view indent, std::string_view name) {
    const double share = shares_.Of(weight);
    out_.Write(Figures(FormatPercent(share), FormatCount(weight.count),
                       FormatValue(weight.value, view_.unit)),
               share >= 0.2 ? Style::kHot : Style::kPlain);
    out_.Write(indent, Style::kDim);
    out_.Write(Printable(name));
    out_.Write("\n");
  }

  const TreeView& view_;
  Shares shares_;
  FrameLabels labels_;
  Output& out_;
  size_t count_width_;
};

class TreeWriter {
 public:
  TreeWriter(const TreeView& view, const Weight& whole, JsonWriter& json)
      : view_(view), shares_(view, whole), json_(json) {}

  void Write(Fork fork) {
    WriteWeight(fork.weight);
    json_.Key("branches").Array([&] {
      for (CallTree::Branch& branch : fork.branches) {
        if (shares_.Shows(branch.first.weight))
          json_.Object([&] { Write(view_.tree.Follow(std::move(branch))); });
      }
    });
  }

 private:
  void Write(CallTree::Run run) {
    json_.Key("frames").Array([&] {
      for (const CallTree::Frame& frame : run.frames) {
        if (shares_.Shows(frame.weight)) json_.Object([&] { Write(frame); });
      }
    });
    json_.Key("fork").Object([&] { Write(std::move(run.end)); });
  }

  void Write(const CallTree::Frame& frame) {
    json_.Field("name", view_.groups.Name(frame.group));
    WriteWeight(frame.weight);
    if (const TextId descriptor = view_.groups.group(frame.group).method.descriptor) {
      json_.Field("descriptor", view_.groups.table().texts[descriptor]);
    }
  }

  void WriteWeight(const Weight& weight) {
    json_.Field("count", weight.count);
    WriteValue(weight.value, view_.unit, json_);
  }

  const TreeView& view_;
  Shares shares_;
  JsonWriter& json_;
};

}  // namespace

void PrintTree(const TreeView& view, Output& out) {
  Fork root = view.tree.Root();
  if (root.branches.empty()) return;
  TreePrinter printer(view, root.weight, out);
  printer.PrintHeading();
  printer.Print(std::move(root), "");
}

void WriteTree(const TreeView& view, JsonWriter& json) {
  Fork root = view.tree.Root();
  const Weight whole = root.weight;
  TreeWriter(view, whole, json).Write(std::move(root));
}

void WriteValue(int64_t value, Unit unit, JsonWriter& json) {
  if (unit == Unit::kNanoseconds) json.Field("time_ms", ToMillis(value));
  if (unit == Unit::kBytes) json.Field("bytes", value);
}

}  // namespace spanprof
