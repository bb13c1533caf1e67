#include "cli/timeline/method_times.h"

#include <algorithm>
#include <map>
#include <set>

#include "cli/timeline/frame_roles.h"

namespace spanprof {

std::string_view MarkerOf(const Slice& slice) {
  if (slice.kind == TimeKind::kInactive) return "[inactive]";
  return slice.kind == TimeKind::kUnexplained ? "[unexplained]" : slice.stop();
}

std::vector<MethodTime> TimeByMethod(std::span<const Slice> slices, const StackTable& table) {
  std::map<std::string, MethodTime> by_name;
  for (const Slice& slice : slices) {
    std::string own(MarkerOf(slice));
    if (own.empty() && slice.kind == TimeKind::kRunnable) own = kWaitingForCpuFrame;
    std::set<std::string> names;
    if (own.empty()) {
      own = slice.stack == 0 ? std::string(kNoStackName) : OwnFrameName(table, slice.stack);
      for (const FrameId frame : table.stacks[slice.stack].frames) {
        if (OwnerOf(table, frame) == Owner::kApplication) names.insert(table.FrameName(frame));
      }
    }
    by_name[own].self += slice.weight;
    names.insert(own);
    for (const std::string& name : names) by_name[name].total += slice.weight;
  }
  std::vector<MethodTime> methods;
  methods.reserve(by_name.size());
  for (const auto& [name, time] : by_name) methods.push_back({name, time.self, time.total});
  std::ranges::stable_sort(methods, std::greater(),
                           [](const MethodTime& one) { return std::pair(one.self, one.total); });
  return methods;
}

}  // namespace spanprof
