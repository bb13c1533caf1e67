// Stacks reduced to the application's own methods, by name, so that they compare across recordings.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "cli/profile/list_set.h"
#include "cli/profile/stacks.h"
#include "cli/timeline/frame_roles.h"

namespace spanprof {

using NameId = uint32_t;
using Methods = std::vector<NameId>;  // root first
using MethodsView = std::span<const NameId>;

// Indexed from the root: first its methods, and then the libraries'.
struct CallPath {
  [[nodiscard]] size_t size() const { return methods.size() + libraries.size(); }
  NameId operator[](size_t index) const {
    return index < methods.size() ? methods[index] : libraries[index - methods.size()];
  }
  // How many are the application's.
  [[nodiscard]] size_t own() const { return owner == Owner::kApplication ? methods.size() : 0; }

  // The application's. A stack without any keeps its library or else its JDK frames.
  MethodsView methods;
  Owner owner = Owner::kNative;  // of those
  MethodsView libraries;         // what the last of them calls
  // How many of the first methods only hand requests to a framework, as servlet filters do. The
  // method after them is the request's handler.
  size_t filters = 0;
  MethodsView framework;                    // what the last filter calls
  std::shared_ptr<const Methods> restored;  // holds `methods` if they got callers back
};

class CallGraph {
 public:
  void Add(MethodsView path);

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
    size_t entered_by = 0;  // the number of the last path that did
  };

  [[nodiscard]] Links Of(NameId name) const {
    return name < links_.size() ? links_[name] : Links();
  }

  std::vector<Links> links_;  // by name
  size_t paths_ = 0;
};

class CallPaths {
 public:
  // Once for each table, before asking for any stack. `wanted` is by stack.
  void Add(const StackTable& table, const std::vector<bool>& wanted);

  // One that was cut at the root gets its callers back, as far as each has only one. The result
  // refers to this object.
  [[nodiscard]] CallPath Of(const StackTable& table, StackId stack) const;
  // Whether it has several callers, or only sleeps.
  [[nodiscard]] bool IsHelper(NameId name) const;
  // Whether it is a leaf that does all of its caller's work, so that the caller's name says more.
  [[nodiscard]] bool IsPrivateHelper(NameId caller, NameId name) const;
  // Its index; 0 if there is none.
  [[nodiscard]] size_t InnermostNonHelper(MethodsView methods) const;
  [[nodiscard]] const std::string& Name(NameId name) const { return names_[name]; }
  [[nodiscard]] size_t name_count() const { return names_.size(); }
  [[nodiscard]] const CallGraph& graph() const { return graph_; }

 private:
  // A stack, reduced. Many differ only in lines and tiers, and so share their lists.
  struct Reduced {
    uint32_t path = 0;       // in own_paths_; marked if it was cut at the root
    uint32_t libraries = 0;  // in library_calls_
    Owner owner = Owner::kNative;
  };
  class Reducer;

  [[nodiscard]] MethodsView LibrariesAfter(const Reduced& stack, size_t step) const;
  [[nodiscard]] size_t CountFilters(MethodsView methods) const;

  TextTable names_;
  CallGraph graph_;
  absl::flat_hash_set<NameId> sleepers_;  // see IsSleepHelper()
  // Those that were seen to call the application through a library.
  absl::flat_hash_set<NameId> called_back_;
  ListSet own_paths_;
  ListSet libraries_;
  // Pairs: a step of the path that calls any library, and what it calls, in libraries_.
  ListSet library_calls_;
  absl::flat_hash_map<const StackTable*, std::vector<Reduced>> stacks_;
};

}  // namespace spanprof
