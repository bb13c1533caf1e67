#pragma once

#include <jvmti.h>

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "agent/hotspot/class_locator.h"
#include "agent/jfr/symbol_source.h"
#include "agent/os/duty_cycle.h"

namespace spanprof::agent {

// Finds which packages were loaded from where. It goes through the loaded classes only when a stack
// has shown a new package, so a warm application pays once. Belongs to the thread that owns `env`.
class CodeSurvey {
 public:
  CodeSurvey(jvmtiEnv* jvmti, JNIEnv* env, const VmStructs& structs)
      : jvmti_(jvmti), env_(env), locator_(jvmti, env, structs) {}

  // A class in a stack, with slashes.
  void Notice(std::string_view class_name);

  void UpdateIfAffordable();
  void Update();

  // It only grows.
  [[nodiscard]] std::span<const CodeSource> sources() const { return sources_; }

 private:
  using ByLocation = std::map<std::string, CodeSource>;

  void Examine(jclass type, ByLocation& news);
  void ExamineLauncher(jclass launcher, ByLocation& news);
  // False if it was known, or there is no more room.
  bool Remember(std::string_view package);
  bool Reserve(size_t bytes);

  jvmtiEnv* jvmti_;
  JNIEnv* env_;
  ClassLocator locator_;
  std::vector<CodeSource> sources_;
  absl::flat_hash_set<std::string> packages_;
  absl::flat_hash_set<size_t> placements_;  // hashes of a location and a package
  size_t bytes_ = 0;
  bool outdated_ = false;
  bool knows_main_ = false;
  DutyCycle duty_{{.rest_per_work = 500}};
};

}  // namespace spanprof::agent
