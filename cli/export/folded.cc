#include <algorithm>
#include <ranges>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "cli/analysis/call_tree.h"
#include "cli/export/exporters.h"
#include "cli/text/format.h"

namespace spanprof {

void WriteFolded(const SampleProfile& profile, bool totals, Output& out) {
  const StackTable& table = profile.stacks;
  TextTable names;
  std::vector<TextId> name_of_method;
  for (MethodId id = 0; id < table.methods.size(); ++id) {
    std::string name = Printable(table.MethodName(id));
    std::ranges::replace(name, ';', ':');
    name_of_method.push_back(names.Intern(name));
  }

  // Stacks that differ only in lines or overloads share a line.
  absl::flat_hash_map<std::vector<TextId>, Weight> merged;
  const std::vector<Weight> weights = WeighStacks(profile);
  for (StackId id = 0; id < weights.size(); ++id) {
    if (weights[id].count == 0) continue;
    const Stack stack = table.stacks[id];
    std::vector<TextId> path;
    if (stack.truncated || stack.frames.empty())
      path.push_back(names.Intern(stack.truncated ? kTruncatedFrameName : kNoStackName));
    for (const FrameId frame : std::views::reverse(stack.frames))
      path.push_back(name_of_method[table.frames[frame].method]);
    merged[std::move(path)] += weights[id];
  }

  using Line = decltype(merged)::value_type;
  std::vector<const Line*> lines;
  lines.reserve(merged.size());
  for (const Line& line : merged) lines.push_back(&line);
  std::ranges::sort(lines, [&](const Line* left, const Line* right) {
    return std::ranges::lexicographical_compare(left->first, right->first, [&](TextId a, TextId b) {
      return a != b && names[a] < names[b];
    });
  });
  for (const Line* line : lines) {
    out.Write(absl::StrJoin(line->first, ";",
                            [&](std::string* text, TextId name) { *text += names[name]; }));
    out.Write(absl::StrCat(" ", totals ? line->second.value : line->second.count, "\n"));
  }
}

}  // namespace spanprof
