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
#include "cli/timeline/frame_roles.h"

namespace spanprof {

using NameId = uint32_t;
using Methods = std::vector<NameId>;  // root first

// Indexed from the root: first its methods, and then the libraries'.
struct CallPath {
  [[nodiscard]] size_t size() const { return methods.size() + libraries.size(); }
  NameId operator[](size_t index) const {
    return index < methods.size() ? methods[index] : libraries[index - methods.size()];
  }
  // How many are the application's.
  [[nodiscard]] size_t own() const { return owner == Owner::kApplication ? methods.size() : 0; }

  // The application's. A stack without any keeps its library or else its JDK frames.
  Methods methods;
  Owner owner = Owner::kNative;       // of those
  std::span<const NameId> libraries;  // what the last of them calls
  // How many of the first methods only hand requests to a framework, as servlet filters do. The
  // method after them is the request's handler.
  size_t filters = 0;
  std::span<const NameId> framework;  // what the last filter calls
};

class CallGraph {
 public:
  void Add(const Methods& path);

  [[nodiscard]] bool HasSeveralCallers(NameId name) const { return Of(name).caller == kSeveral; }
  [[nodiscard]] bool HasSeveralCallees(NameId name) const { return Of(name).callee == kSeveral; }
  [[nodiscard]] bool IsLeaf(NameId name) const { return Of(name).callee == 0; }
  // Whether the one calls nothing else, and nothing else calls the other.
  [[nodiscard]] bool IsOnlyCall(NameId caller, NameId callee) const {
    return !HasSeveralCallees(caller) && !HasSeveralCallers(callee);
  }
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

  // One that was cut at the root gets its callers back, as far as each has only one. The result
  // refers to this object.
  [[nodiscard]] CallPath Of(const StackTable& table, StackId stack) const;
  // Whether it has several callers, or only sleeps.
  [[nodiscard]] bool IsHelper(NameId name) const;
  // Whether it is a leaf that does all of its caller's work, so that the caller's name says more.
  [[nodiscard]] bool IsPrivateHelper(NameId caller, NameId name) const;
  // Its index; 0 if there is none.
  [[nodiscard]] size_t InnermostNonHelper(const Methods& methods) const;
  [[nodiscard]] const std::string& Name(NameId name) const { return names_[name]; }
  [[nodiscard]] const CallGraph& graph() const { return graph_; }

 private:
  struct Known {
    Methods path;
    std::vector<Methods> libraries;  // after each step
    Owner owner = Owner::kNative;
    bool cut = false;
  };

  [[nodiscard]] size_t CountFilters(const Methods& methods) const;

  TextTable names_;
  CallGraph graph_;
  absl::flat_hash_set<NameId> sleepers_;  // see IsSleepHelper()
  // Those that were seen to call the application through a library.
  absl::flat_hash_set<NameId> called_back_;
  absl::flat_hash_map<std::pair<const StackTable*, StackId>, Known> paths_;

  absl::flat_hash_map<std::pair<const StackTable*, FrameId>, std::pair<Owner, NameId>> frames_;
};

}  // namespace spanprof
