#include "cli/profile/stacks.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace spanprof {

FrameId StackTable::AddFrame(const StackFrame& frame) {
  const FrameId id = frames.Intern(frame);
  if (id < traits.size()) return id;
  const Method& method = methods[frame.method];
  const std::string_view type = texts[frame.type];
  FrameTraits& added = traits.emplace_back();
  added.class_name = method.class_name;
  added.is_java = IsJavaMethod(method) && type != "C++" && type != "Kernel";
  if (texts[method.name].starts_with('[') ||
      absl::StrContains(texts[method.class_name], "$$Lambda")) {
    added.best_owner = Owner::kNobody;
  } else if (added.is_java) {
    added.best_owner = type == "Native" ? Owner::kLibrary : Owner::kApplication;
  }
  return id;
}

std::string StackTable::MethodName(const Method& method) const {
  const std::string& owner = texts[method.class_name];
  const std::string& name = texts[method.name];
  if (name.empty()) return owner.empty() ? "[unknown_method]" : owner;
  // Profilers give a native function its library for a class, and this for a descriptor.
  const bool native = texts[method.descriptor] == "()L;";
  return owner.empty() || native ? name : absl::StrCat(owner, ".", name);
}

}  // namespace spanprof
