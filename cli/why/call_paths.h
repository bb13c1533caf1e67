// Stacks reduced to the application's own methods, by name, so that they compare across recordings.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "cli/profile/stacks.h"
#include "cli/why/frame_roles.h"

namespace spanprof {

using NameId = uint32_t;
using CallPath = std::vector<NameId>;  // root first

class CallGraph {
 public:
  void Add(const CallPath& path);

  [[nodiscard]] bool HasSeveralCallers(NameId name) const { return Of(name).caller == kSeveral; }
  [[nodiscard]] bool HasSeveralCallees(NameId name) const { return Of(name).callee == kSeveral; }
  // 0 if it has none, or several.
  [[nodiscard]] NameId OnlyCaller(NameId name) const {
    return HasSeveralCallers(name) ? 0 : Of(name).caller;
  }

 private:
  static constexpr NameId kSeveral = ~NameId{0};
  struct Links {
    NameId caller = 0;
    NameId callee = 0;
  };

  [[nodiscard]] Links Of(NameId name) const;

  absl::flat_hash_map<NameId, Links> links_;
};

class CallPaths {
 public:
  // Add all stacks before asking for any.
  void Add(const StackTable& table, StackId stack);

  // A stack without any method of the application keeps its library or else its JDK frames. One
  // that was cut at the root gets its callers back, as far as each has only one.
  [[nodiscard]] CallPath Of(const StackTable& table, StackId stack) const;
  [[nodiscard]] Owner OwnerOfPath(const StackTable& table, StackId stack) const {
    return paths_.at({&table, stack}).owner;
  }
  // The libraries' methods that follow a method of the application in a stack. It is the last but
  // `from_end` of its path.
  [[nodiscard]] std::span<const NameId> LibrariesAfter(const StackTable& table, StackId stack,
                                                       size_t from_end) const;
  // How many of a path's first methods only hand requests to a framework, as filters do.
  [[nodiscard]] size_t GatewayLength(const CallPath& path) const;
  // Whether it has several callers, or only lets time pass.
  [[nodiscard]] bool IsHelper(NameId name) const;
  [[nodiscard]] const std::string& Name(NameId name) const { return names_[name]; }
  [[nodiscard]] const CallGraph& graph() const { return graph_; }

 private:
  struct Known {
    CallPath path;
    std::vector<CallPath> libraries;  // after each step
    Owner owner = Owner::kNative;
    bool cut = false;
  };

  TextTable names_;
  CallGraph graph_;
  // Those that were seen to call the application through a library.
  absl::flat_hash_set<NameId> called_back_;
  absl::flat_hash_map<std::pair<const StackTable*, StackId>, Known> paths_;

  absl::flat_hash_map<std::pair<const StackTable*, FrameId>, std::pair<Owner, NameId>> frames_;
};

}  // namespace spanprof
