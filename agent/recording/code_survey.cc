#include "agent/recording/code_survey.h"

#include <algorithm>
#include <array>

#include "absl/hash/hash.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "agent/hotspot/java_methods.h"
#include "agent/hotspot/jvmti_util.h"
#include "agent/jfr/class_names.h"

namespace spanprof::agent {
namespace {

// Some 10,000 packages. Only an application that keeps making up new ones gets there.
constexpr size_t kMaxSurveyBytes = 1 << 20;

// Arrays have no code, and the JDK's is known by its name.
bool NeedsNoSurvey(std::string_view class_name) {
  constexpr auto kPrefixes =
      std::to_array<std::string_view>({"[", "java/", "javax/", "jdk/", "sun/"});
  return class_name.empty() || std::ranges::any_of(kPrefixes, [&](auto prefix) {
           return class_name.starts_with(prefix);
         });
}

std::string Dotted(std::string_view name) {
  return absl::StrReplaceAll(name, {{"/", "."}, {" ", "_"}});
}

}  // namespace

void CodeSurvey::Notice(std::string_view class_name) {
  if (!NeedsNoSurvey(class_name) && Remember(PackageOf(class_name))) outdated_ = true;
}

void CodeSurvey::UpdateIfAffordable() {
  if (outdated_ && duty_.IsDue()) Update();
}

void CodeSurvey::Update() {
  if (!std::exchange(outdated_, false)) return;
  ByLocation news;
  duty_.Run([&] {
    ForEachListed(jvmti_, env_, &jvmtiEnv::GetLoadedClasses,
                  [&](jclass type) { Examine(type, news); });
  });
  for (auto& [location, source] : news) {
    source.location = location;
    sources_.push_back(std::move(source));
  }
}

void CodeSurvey::Examine(jclass type, ByLocation& news) {
  const std::string name = ClassName(jvmti_, type);
  if (name == "sun/launcher/LauncherHelper" && !knows_main_) ExamineLauncher(type, news);
  if (NeedsNoSurvey(name)) return;
  const std::string_view package = PackageOf(name);
  Remember(package);
  const std::string location = locator_.Locate(type);
  const size_t placement = absl::HashOf(location, package);
  if (location.empty() || placements_.contains(placement) ||
      !Reserve(package.size() + (news.contains(location) ? 0 : location.size()))) {
    return;
  }
  placements_.insert(placement);
  std::string& list = news[location].packages;
  absl::StrAppend(&list, list.empty() ? "" : " ", package.empty() ? "." : Dotted(package));
}

void CodeSurvey::ExamineLauncher(jclass launcher, ByLocation& news) {
  const LocalFrame frame(env_);
  jclass main = locator_.MainClassOf(launcher);
  if (main == nullptr) return;
  knows_main_ = true;
  news[locator_.Locate(main)].main_class = Dotted(ClassName(jvmti_, main));
}

bool CodeSurvey::Remember(std::string_view package) {
  return !packages_.contains(package) && Reserve(package.size()) &&
         packages_.emplace(package).second;
}

bool CodeSurvey::Reserve(size_t bytes) {
  constexpr size_t kOverhead = 16;
  if (bytes_ + bytes > kMaxSurveyBytes) return false;
  bytes_ += bytes + kOverhead;
  return true;
}

}  // namespace spanprof::agent
