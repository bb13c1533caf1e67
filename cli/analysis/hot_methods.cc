#include "cli/analysis/hot_methods.h"

#include <algorithm>

#include "cli/analysis/call_tree.h"

namespace spanprof {

std::vector<HotMethod> FindHotMethods(const SampleProfile& profile, const FrameGroups& groups) {
  TextTable names;
  std::vector<TextId> name_of_group;
  name_of_group.reserve(groups.size());
  for (FrameGroups::GroupId group = 0; group < groups.size(); ++group)
    name_of_group.push_back(names.Intern(groups.Name(group)));
  const TextId no_stack = names.Intern(kNoStackName);

  std::vector<HotMethod> methods(names.size());
  std::vector<StackId> last_seen_in(names.size());
  const std::vector<Weight> weights = WeighStacks(profile);
  methods[no_stack].self = methods[no_stack].total = weights[0];
  for (StackId stack = 1; stack < weights.size(); ++stack) {
    if (weights[stack].count == 0) continue;
    const Frames frames = profile.stacks.stacks[stack].frames;
    const TextId leaf = frames.empty() ? no_stack : name_of_group[groups.GroupOf(frames[0])];
    const auto count_once = [&](TextId name) {
      if (std::exchange(last_seen_in[name], stack) != stack) methods[name].total += weights[stack];
    };
    methods[leaf].self += weights[stack];
    count_once(leaf);
    for (const FrameId frame : frames) count_once(name_of_group[groups.GroupOf(frame)]);
  }
  for (TextId name = 0; name < methods.size(); ++name) methods[name].name = names[name];
  std::erase_if(methods, [](const HotMethod& method) { return method.total.count == 0; });
  std::ranges::sort(methods, {}, &HotMethod::name);
  return methods;
}

}  // namespace spanprof
